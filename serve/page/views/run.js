// One run: its verdict, its buttons, and a tab for each way of looking at it.

import { startRun, stopRun } from "../app/actions.js";
import { link } from "../app/route.js";
import { state } from "../app/state.js";
import { missOf, runDuration, statusWord } from "../app/words.js";
import { h } from "../lib/dom.js";
import { counted, duration, number, percent } from "../lib/format.js";
import { missesView, problemCount, problemsView } from "./findings.js";
import { graphView } from "./graph.js";
import { jobsView } from "./job_list.js";
import { button, restoredBadge, statusIcon } from "./parts.js";
import { timelineView } from "./timeline.js";

/** @import {Run, RunSummary} from "../app/types.js" */

/** @type {{tab?: string, label: string, draw: (run: Run) => import("../lib/dom.js").View, count?: (run: Run) => number}[]} */
const TABS = [
  { label: "Jobs", draw: jobsView, count: (run) => run.counts.jobs },
  { tab: "timeline", label: "Timeline", draw: timelineView },
  { tab: "graph", label: "Graph", draw: graphView },
  { tab: "problems", label: "Problems", draw: problemsView, count: problemCount },
  { tab: "misses", label: "Misses", draw: missesView, count: (run) => run.jobs.filter(missOf).length },
];

/** @param {Run} run */
export function runView(run) {
  const shown = TABS.find(({ tab }) => tab === state.route.tab) ?? TABS[0];
  const tabs = TABS.map((entry) => {
    const count = entry.count?.(run) ?? 0;
    const href = link({ ...state.route, tab: entry.tab });
    const props = { href, "aria-current": entry === shown ? "page" : undefined };
    return h("a", props, entry.label, count > 0 && h("span.count", {}, number(count)));
  });

  return h(
    "section.run",
    { "data-run": run.id },
    heading(run),
    h("nav.tabs", { "aria-label": "Parts of the run" }, tabs),
    h("div.tab", { key: shown.label }, shown.draw(run)),
  );
}

/** @param {RunSummary} run */
export function runProgress({ counts }) {
  const parts = { cached: counts.restored, good: counts.passed - counts.restored, bad: counts.failed };
  const bars = Object.entries(parts).map(
    ([tone, count]) => count > 0 && h("i", { class: tone, style: { width: percent(count, counts.jobs) } }),
  );
  return h("span.progress", { "aria-hidden": true }, bars);
}

/** @param {Run} run */
function heading(run) {
  const { counts } = run;
  const facts = [
    h("span.verdict", {}, `${statusWord(run.state)} · ${duration(runDuration(run))}`),
    h(
      "time",
      { datetime: run.started_at },
      new Date(run.started_at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
    ),
    h("span", {}, `${counts.passed} of ${counted(counts.jobs, "job")} passed`),
    counts.failed > 0 && h("span.badge.bad", {}, `${counts.failed} failed`),
    counts.restored > 0 && restoredBadge(counts.restored),
    run.saved_ms > 0 && h("span", {}, `${duration(run.saved_ms)} saved`),
  ];
  const lost =
    run.state === "lost" ? [{ severity: "warning", text: "This run was killed, or could not record its end." }] : [];

  return h(
    "header",
    {},
    h("h1", {}, statusIcon(run.state), h("span.clip", {}, run.title)),
    h("div.row", {}, buttons(run)),
    h("p.facts", {}, facts),
    h(
      "div.notices",
      {},
      [...lost, ...run.notices].map(({ severity, text }) => h("p.note", { class: severity }, text)),
    ),
  );
}

/** @param {Run} run */
function buttons(run) {
  if (run.state === "running") {
    return [button("stop", "Stop", () => stopRun(run.id), { class: "danger" })];
  }

  const names = run.jobs.filter((job) => job.requested).map((job) => job.name);
  return [
    button("again", "Run again", () => startRun(names)),
    button(null, "Force", () => startRun(names, true), { title: "Run again without restoring, and refresh the cache" }),
  ];
}
