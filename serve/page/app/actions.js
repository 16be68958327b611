// What the buttons do.

import { messageOf, post } from "../lib/api.js";
import { toast } from "./notify.js";
import { link } from "./route.js";
import { state } from "./state.js";
import { loadRuns, loadView } from "./sync.js";
import { exactName } from "./words.js";

const THEME_KEY = "assay-theme";

/** @param {unknown} error */
function complain(error) {
  toast({ error: messageOf(error) });
}

/**
 * @param {string[]} jobs With none, the defaults.
 * @param {boolean} force
 */
export function startRun(jobs, force = false) {
  post("/tasks/run", { jobs: jobs.map(exactName), force }).then(({ id }) => {
    if (id === null) {
      toast({ error: "The run started, but cannot be shown: it could not write to the cache folder." });
    } else {
      location.hash = link({ tab: state.route.tab });
    }
  }, complain);
}

/** @param {string} id */
export function stopRun(id) {
  post(`/runs/${id}/stop`).catch(complain);
}

/** The runs go too, and the news of that may come after the user has turned to one. */
export function clearCache() {
  post("/tasks/cache/clear").then(loadRuns).then(loadView, complain);
}

export function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem(THEME_KEY) ?? "";
}

/** Switching back to the system's own theme follows the system again. */
export function toggleTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  if ((localStorage.getItem(THEME_KEY) ?? system) === system) {
    localStorage.setItem(THEME_KEY, system === "dark" ? "light" : "dark");
  } else {
    localStorage.removeItem(THEME_KEY);
  }
  applyTheme();
}
