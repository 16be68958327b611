// The list of recent runs, beside the one that is shown.

import { startRun } from "../app/actions.js";
import { link } from "../app/route.js";
import { state } from "../app/state.js";
import { shownRunId } from "../app/sync.js";
import { runDuration } from "../app/words.js";
import { h } from "../lib/dom.js";
import { ago, duration } from "../lib/format.js";
import { moveWithArrows } from "./keyboard.js";
import { button, emptyState, failureState, statusIcon } from "./parts.js";
import { runProgress, runView } from "./run.js";

export function runsView() {
  const runs = state.runs ?? [];
  if (runs.length === 0) {
    return failureState(state.failures.workspace) ?? noRuns();
  }

  const list = h("nav.run-list", { "aria-label": "Recent runs", onkeydown: moveWithArrows }, runs.map(runRow));
  return h("div.runs", {}, list, state.run ? runView(state.run) : failureState(state.failures.run));
}

function noRuns() {
  return emptyState(
    "No runs yet",
    h(
      "p",
      {},
      "Start one here, or type ",
      h("code", {}, "assay run"),
      " in a terminal. Either way it appears on this page as it happens.",
    ),
    h("p", {}, "Run it a second time to see what is restored from cache."),
    h(
      "div.row",
      {},
      button("play", "Run the default jobs", () => startRun([]), { class: "primary" }),
      h("a.button", { href: link({ view: "workspace" }) }, "Choose a job"),
    ),
  );
}

/**
 * @param {import("../app/types.js").RunSummary} run
 * @param {number} position
 */
function runRow(run, position) {
  const shown = run.id === shownRunId();
  const href = link({ run: run.id, tab: state.route.tab });

  return h(
    "a",
    { href, "aria-current": shown, tabindex: shown || position === 0 ? 0 : -1 },
    statusIcon(run.state),
    h("strong.clip", {}, run.title),
    h("time.figure", { datetime: run.started_at }, `${ago(run.started_at)} · ${duration(runDuration(run))}`),
    runProgress(run),
  );
}
