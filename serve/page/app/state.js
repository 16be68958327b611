// All that the page knows. Views only read it, and `update` redraws them.

/** @import {Cache, Run, RunSummary, Workspace} from "./types.js" */

/** @typedef {{id: number, run?: RunSummary, error?: string}} Toast */

export const state = {
  /** @type {import("./route.js").Route} */
  route: {},
  /** @type {"connecting" | "live" | "offline" | "locked"} */
  connection: "connecting",

  /** @type {RunSummary[] | null} Newest first. */
  runs: null,
  /** @type {Run | null} The one that is shown. */
  run: null,
  /** @type {Workspace | null} */
  workspace: null,
  /** @type {Cache | null} */
  cache: null,
  /** @type {Partial<Record<"run" | "workspace" | "cache", string>>} Why something could not be loaded. */
  failures: {},
  /** @type {Map<string, string>} For a job's name, what running it now would do. */
  forecasts: new Map(),

  /** @type {Toast[]} */
  toasts: [],
  filter: "",
  criticalOnly: false,
  fitGraph: false,
  /** @type {string | null} The job under the pointer or the focus in the graph. */
  traced: null,
  notifyDesktop: false,
};

const changes = new EventTarget();

/** @param {Partial<typeof state>} change */
export function update(change) {
  Object.assign(state, change);
  changes.dispatchEvent(new Event("change"));
}

/** @param {() => void} listener */
export function onUpdate(listener) {
  changes.addEventListener("change", listener);
}
