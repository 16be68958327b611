// Tells the user that a run has ended, or that something went wrong.

import { state, update } from "./state.js";
import { RESTORED, runVerdict } from "./words.js";

const TOAST_MS = 8000;
const MOST_TOASTS = 3;

let toastCount = 0;

/** @param {number} id */
export function dismiss(id) {
  update({ toasts: state.toasts.filter((toast) => toast.id !== id) });
}

/**
 * An error stays until it is dismissed.
 * @param {Omit<import("./state.js").Toast, "id">} content
 */
export function toast(content) {
  const id = ++toastCount;
  update({ toasts: [...state.toasts, { id, ...content }].slice(-MOST_TOASTS) });
  if (!content.error) {
    setTimeout(() => dismiss(id), TOAST_MS);
  }
}

/** @param {import("./types.js").RunSummary} run */
export function announce(run) {
  toast({ run });

  if (state.notifyDesktop && !document.hasFocus()) {
    const restored = run.counts.restored > 0 ? `, ${run.counts.restored} ${RESTORED}` : "";
    new Notification(run.title, { body: runVerdict(run) + restored, icon: "/icon.svg", tag: run.id });
  }
}

export async function toggleDesktopNotifications() {
  const wanted = !state.notifyDesktop;
  const allowed = wanted && "Notification" in window && (await Notification.requestPermission()) === "granted";
  if (wanted && !allowed) {
    toast({ error: "The browser does not allow notifications from this page." });
  }
  update({ notifyDesktop: allowed });
}
