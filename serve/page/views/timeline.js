// When each job ran, and the chain of jobs that decided how long the run took.

import { link } from "../app/route.js";
import { state } from "../app/state.js";
import { jobDuration, RESTORED, runDuration, statusWord } from "../app/words.js";
import { h } from "../lib/dom.js";
import { counted, duration, percent } from "../lib/format.js";
import { focusWithArrows } from "./keyboard.js";
import { checkbox, emptyState, legend, statusIcon, toneOf } from "./parts.js";

/** @import {Job, Run} from "../app/types.js" */
/** @typedef {{job: Job, start: number, length: number, critical: boolean}} Span */

const TICK_STEPS = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 15e3, 3e4, 6e4, 12e4, 3e5, 6e5, 18e5];
const MOST_TICKS = 7;

/** @param {Run} run */
export function timelineView(run) {
  const spans = spansOf(run);
  if (spans.length === 0) {
    return emptyState("No job has started");
  }

  const total = Math.max(runDuration(run), ...spans.map((span) => span.start + span.length), 1);
  const step =
    TICK_STEPS.find((candidate) => total / candidate <= MOST_TICKS) ?? 36e5 * Math.ceil(total / 36e5 / MOST_TICKS);
  const critical = spans.filter((span) => span.critical);
  const isMinor = (/** @type {Span} */ span) => Number(span.job.restored && !span.critical);
  const all = spans.toSorted((left, right) => isMinor(left) - isMinor(right));
  const rows = (state.criticalOnly && critical.length > 0 ? critical : all).map((span, position) =>
    spanRow(run, span, total, position),
  );

  return h(
    "div.chart",
    {},
    h("div.toolbar", {}, criticalSummary(critical), legend(), checkbox("Critical path only", "criticalOnly")),
    h(
      "div.timeline",
      { style: { "--tick": percent(step, total) } },
      h("div.overview", {}, h("span.muted", {}, "Side by side"), h("div", {}, axis(total, step), lanes(spans, total))),
      h("div", { onkeydown: focusWithArrows }, rows),
    ),
  );
}

/**
 * @param {Run} run
 * @returns {Span[]}
 */
function spansOf(run) {
  const critical = new Set(run.critical_path);
  return run.jobs
    .filter((job) => job.started_ms !== null)
    .map((job) => ({
      job,
      start: job.started_ms ?? 0,
      length: jobDuration(run, job),
      critical: critical.has(job.name),
    }))
    .sort((left, right) => left.start - right.start);
}

/** @param {Span[]} critical */
function criticalSummary(critical) {
  const length = critical.reduce((sum, span) => sum + span.length, 0);
  const text =
    critical.length > 0 ? `${counted(critical.length, "job")}, ${duration(length)}` : "known when the run ends";
  return h("span", {}, h("strong", {}, "Critical path"), " ", h("span.muted", {}, text));
}

/**
 * @param {number} total
 * @param {number} step
 */
function axis(total, step) {
  const ticks = Array.from({ length: Math.ceil(total / step) }, (_, count) => count * step);
  return h(
    "div.axis",
    {},
    ...ticks.map((at) => h("span", { style: { left: percent(at, total) } }, at ? duration(at) : "0")),
  );
}

/**
 * Each job in the first lane that is free, which shows how many ran at once. Restored jobs take no slot, and share one.
 * @param {Span[]} spans
 * @param {number} total
 */
function lanes(spans, total) {
  const ends = spans.some((span) => span.job.restored) ? [Infinity] : [];
  const bars = spans.map((span) => {
    if (span.job.restored) {
      return bar(span, total, { "--lane": 0 });
    }
    const free = ends.findIndex((end) => end <= span.start + 1);
    const lane = free < 0 ? ends.length : free;
    ends[lane] = span.start + span.length;
    return bar(span, total, { "--lane": lane });
  });
  return h("div.lanes.track", { style: { "--lanes": ends.length }, "aria-hidden": true }, bars);
}

/**
 * @param {Span} span
 * @param {number} total
 * @param {object} style
 */
function bar({ job, start, length, critical }, total, style = {}) {
  const outcome = job.restored ? RESTORED : statusWord(job.state);
  return h("i.bar", {
    class: `${toneOf(job)} ${critical ? "critical" : ""}`,
    style: { left: percent(start, total), width: percent(length, total), ...style },
    title: `${job.name}: ${outcome}, ${duration(length)} from ${duration(start)}`,
  });
}

/**
 * @param {Run} run
 * @param {Span} span
 * @param {number} total
 * @param {number} position
 */
function spanRow(run, span, total, position) {
  const { job, critical } = span;
  return h(
    "a.span",
    { href: link({ run: run.id, job: job.name }), class: critical && "critical", tabindex: position === 0 ? 0 : -1 },
    h(
      "span.name",
      {},
      statusIcon(job.state),
      h("span.clip", {}, job.name),
      h("span.figure", {}, duration(span.length)),
    ),
    h("span.track", {}, bar(span, total)),
  );
}
