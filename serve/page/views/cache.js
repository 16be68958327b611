// The cache: how large it is, what it has saved lately, and what is in it.

import { clearCache } from "../app/actions.js";
import { link } from "../app/route.js";
import { state } from "../app/state.js";
import { RESTORED } from "../app/words.js";
import { h } from "../lib/dom.js";
import { ago, counted, duration, number, percent, size } from "../lib/format.js";
import { focusWithArrows } from "./keyboard.js";
import { button, failureState, table } from "./parts.js";

/** @import {Cache, Entry, RunSummary} from "../app/types.js" */

const MOST_COLUMNS = 40;
const MOST_ENTRIES = 100;

export function cacheView() {
  if (!state.cache) {
    return failureState(state.failures.cache);
  }

  const runs = (state.runs ?? []).filter((run) => run.state !== "running");
  const ask = () => document.querySelector("dialog")?.showModal();
  return h(
    "div.sheet",
    {},
    h(
      "header",
      {},
      h(
        "div",
        {},
        h("h1", {}, "Cache"),
        h("p.muted", {}, `Hit rate and time saved cover the last ${counted(runs.length, "run")}.`),
      ),
      button("trash", "Clear cache", ask, { class: "danger" }),
    ),
    h("div.figures", {}, figures(state.cache, runs)),
    runs.length > 0 && history(runs.slice(0, MOST_COLUMNS).reverse()),
    entries(state.cache.entries),
    clearDialog(state.cache),
  );
}

/**
 * @param {Cache} cache
 * @param {RunSummary[]} runs
 */
function figures({ stats }, runs) {
  const sum = (/** @type {(run: RunSummary) => number} */ of) => runs.reduce((total, run) => total + of(run), 0);
  const hits = sum((run) => run.counts.restored);
  const lookups = hits + sum((run) => run.counts.missed);
  const rate = lookups > 0 ? `${Math.round((100 * hits) / lookups)}%` : "–";

  return [
    ["Size", size(stats.bytes), `${counted(stats.entries, "entry", "entries")}, limit ${size(stats.max_size)}`],
    ["Hit rate", rate, `${number(hits)} of ${counted(lookups, "cached job")} restored`],
    ["Time saved", duration(sum((run) => run.saved_ms)), "that restored jobs would have taken"],
  ].map(([label, value, note]) =>
    h("div.card", {}, h("h2", {}, label), h("strong", {}, value), h("p.muted", {}, note)),
  );
}

/** @param {RunSummary[]} runs Oldest first. */
function history(runs) {
  const most = Math.max(...runs.map((run) => run.executed_ms + run.saved_ms));
  const columns = runs.map((run, position) => {
    const title = `${run.title}: ran ${duration(run.executed_ms)}, saved ${duration(run.saved_ms)}, ${run.counts.restored} of ${run.counts.jobs} ${RESTORED}`;
    return h(
      "a",
      { href: link({ run: run.id }), title, "aria-label": title, tabindex: position === 0 ? 0 : -1 },
      run.saved_ms > 0 && h("i.cached", { style: { height: percent(run.saved_ms, most) } }),
      run.executed_ms > 0 && h("i.good", { style: { height: percent(run.executed_ms, most) } }),
    );
  });

  const keys = h("span.legend", {}, h("span.good", {}, "ran"), h("span.cached", {}, "saved"));
  const scale = h("div.scale.figure", {}, ...[most, most / 2, 0].map((ms) => h("span", {}, ms ? duration(ms) : "0")));
  return h(
    "section.card",
    {},
    h("header", {}, h("h2", {}, "Job time in recent runs"), keys),
    h("div.history", {}, scale, h("div.columns", { onkeydown: focusWithArrows }, columns)),
  );
}

/** @param {Entry[]} all */
function entries(all) {
  const rows = all
    .toSorted((left, right) => right.size_bytes - left.size_bytes)
    .slice(0, MOST_ENTRIES)
    .map((entry) => [
      entry.label,
      h("span.command.muted", {}, entry.key.slice(0, 12)),
      ago(entry.created_at),
      entry.last_hit_at ? ago(entry.last_hit_at) : "never",
      size(entry.size_bytes),
    ]);

  const note = all.length > rows.length && h("span.muted", {}, `the largest ${rows.length} of ${number(all.length)}`);
  return h(
    "section.card.entries",
    {},
    h("header", {}, h("h2", {}, "Entries"), note),
    rows.length > 0
      ? table(["Job", "Key", "Stored", "Last hit", "Size"], rows)
      : h("p.muted", {}, "The cache is empty. A cached job is stored when it passes."),
  );
}

/** @param {Cache} cache */
function clearDialog({ stats }) {
  const close = () => document.querySelector("dialog")?.close();
  const clear = () => {
    close();
    clearCache();
  };

  return h(
    "dialog",
    { "aria-labelledby": "clear-title" },
    h("h2", { id: "clear-title" }, "Clear the cache?"),
    h(
      "p.muted",
      {},
      `This removes ${counted(stats.entries, "entry", "entries")} (${size(stats.bytes)}) and the history of runs. Every job will have to run again. Your files stay as they are.`,
    ),
    h(
      "div.row",
      {},
      button(null, "Cancel", close, { autofocus: true }),
      button(null, "Clear", clear, { class: "primary danger" }),
    ),
  );
}
