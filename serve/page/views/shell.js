// The frame around every view: the top bar, the notifications and the question for the token.

import { startRun, toggleTheme } from "../app/actions.js";
import { dismiss, toggleDesktopNotifications } from "../app/notify.js";
import { link } from "../app/route.js";
import { state } from "../app/state.js";
import { connect } from "../app/sync.js";
import { runVerdict } from "../app/words.js";
import { useToken } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { cacheView } from "./cache.js";
import { button, emptyState, iconButton, restoredBadge, statusIcon } from "./parts.js";
import { runsView } from "./runs.js";
import { workspaceView } from "./workspace.js";

const VIEWS = [
  { view: undefined, label: "Runs", draw: runsView },
  { view: "workspace", label: "Workspace", draw: workspaceView },
  { view: "cache", label: "Cache", draw: cacheView },
];

function workspaceName() {
  return state.workspace?.root.split("/").at(-1);
}

export function pageTitle() {
  return [workspaceName(), "Assay"].filter(Boolean).join(" · ");
}

export function shell() {
  if (state.connection === "locked") {
    return [tokenForm()];
  }

  const shown = VIEWS.find(({ view }) => view === state.route.view) ?? VIEWS[0];
  return [
    topBar(shown),
    state.connection === "offline" &&
      h("p.offline", { role: "alert" }, "The server does not answer. Is assay serve still running? Trying again…"),
    h("main", { key: shown.label }, state.runs && shown.draw()),
    h("div.toasts", { role: "status" }, state.toasts.map(toastView)),
  ];
}

/** @param {(typeof VIEWS)[number]} shown */
function topBar(shown) {
  const places = VIEWS.map((place) =>
    h("a", { href: link({ view: place.view }), "aria-current": place === shown ? "page" : undefined }, place.label),
  );

  return h(
    "header.top",
    {},
    h("img", { src: "/icon.svg", alt: "Assay", width: 26, height: 26 }),
    h("strong.clip", { title: state.workspace?.root }, workspaceName() ?? "Assay"),
    h("nav", { "aria-label": "Views" }, places),
    iconButton("bell", "Notify on the desktop", toggleDesktopNotifications, { "aria-pressed": state.notifyDesktop }),
    iconButton("theme", "Switch between light and dark", toggleTheme),
    button("play", "Run", () => startRun([]), { class: "primary", title: "Run the default jobs" }),
  );
}

/** @param {import("../app/state.js").Toast} toast */
function toastView({ id, run, error }) {
  const content = run
    ? [
        h("a.clip", { href: link({ run: run.id }) }, run.title),
        h("span.muted", {}, runVerdict(run)),
        run.counts.restored > 0 && restoredBadge(run.counts.jobs > 1 ? run.counts.restored : undefined),
      ]
    : [h("pre", {}, error)];

  const close = iconButton("close", "Dismiss", () => dismiss(id));
  return h("div.toast", {}, statusIcon(run?.state ?? "error"), h("div", {}, content), close);
}

function tokenForm() {
  /** @param {SubmitEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const form = /** @type {HTMLFormElement} */ (event.target);
    useToken(String(new FormData(form).get("token")));
    form.reset();
    connect();
  };

  const field = h("input", {
    name: "token",
    type: "password",
    "aria-label": "Token",
    required: true,
    autocomplete: "off",
  });
  return emptyState(
    "This page needs the server's token",
    h(
      "p",
      {},
      "Open the URL that ",
      h("code", {}, "assay serve"),
      " printed, or enter ",
      h("code", {}, "ASSAY_SERVE_TOKEN"),
      ".",
    ),
    h("form.row", { onsubmit }, field, h("button.primary", {}, "Open")),
  );
}
