// What a run found: the problems in its jobs' output, and why jobs missed the cache.

import { link } from "../app/route.js";
import { missOf } from "../app/words.js";
import { h } from "../lib/dom.js";
import { counted, duration } from "../lib/format.js";
import { emptyState, statusIcon, table } from "./parts.js";

/** @import {Job, Problem, Run} from "../app/types.js" */

const SEVERITIES = ["error", "warning", "info"];
const MOST_PROBLEMS_OF_A_JOB = 500;

/** @param {Run} run */
export function problemCount(run) {
  return run.jobs.reduce((sum, job) => sum + job.problems.length + job.omitted_problems, 0);
}

/**
 * @param {Run} run
 * @param {Job} job
 */
function jobLink(run, job) {
  return h("a.job-link", { href: link({ run: run.id, job: job.name }) }, statusIcon(job.state), job.name);
}

/** @param {Run} run */
export function problemsView(run) {
  const jobs = run.jobs.filter((job) => job.problems.length > 0);
  if (jobs.length === 0) {
    const advice = [
      "A job with ",
      h("code", {}, "problems: [gcc]"),
      " or another matcher has its errors and warnings listed here.",
    ];
    return emptyState("No problems found", h("p", {}, advice));
  }

  const worst = (/** @type {Job} */ job) => Math.min(...new Set(job.problems.map(rank)));
  const cards = jobs.toSorted((left, right) => worst(left) - worst(right)).map((job) => problemsOfJob(run, job));
  return h("div.sheet", {}, cards);
}

/** @param {Problem} problem */
function rank(problem) {
  return SEVERITIES.indexOf(problem.severity);
}

/**
 * @param {Run} run
 * @param {Job} job
 */
function problemsOfJob(run, job) {
  const total = job.problems.length + job.omitted_problems;
  const shown = job.problems.toSorted((left, right) => rank(left) - rank(right)).slice(0, MOST_PROBLEMS_OF_A_JOB);

  return h(
    "section.card",
    {},
    h("header", {}, h("h2", {}, jobLink(run, job)), h("span.muted", {}, counted(total, "problem"))),
    h("ul.problems", {}, shown.map(problemRow)),
    total > shown.length && h("p.muted", {}, `${counted(total - shown.length, "more is", "more are")} in the log.`),
  );
}

/** @param {Problem} problem */
function problemRow({ file, line, column, severity, message, code }) {
  const place = [file, line, column].filter(Boolean).join(":");
  return h(
    "li",
    {},
    h("span.badge", { class: severity }, severity),
    h("span.message", {}, message),
    h("span.place.muted", {}, [place, code].filter(Boolean).join("  ·  ")),
  );
}

/** @param {Run} run */
export function missesView(run) {
  const jobs = run.jobs.filter(missOf);
  if (jobs.length === 0) {
    const advice = ["A job with ", h("code", {}, "cache: true"), " that has to run is listed here, with what changed."];
    return emptyState("No job missed the cache", h("p", {}, advice));
  }

  const rows = jobs.map((job) => [
    jobLink(run, job),
    missOf(job)?.label,
    missOf(job)?.reason,
    duration(job.duration_ms),
  ]);
  return h("div.sheet", {}, h("div.card.misses", {}, table(["Job", "Outcome", "Why", "Took"], rows)));
}
