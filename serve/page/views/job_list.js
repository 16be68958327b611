// A run's jobs, beside the log of the chosen one.

import { startRun } from "../app/actions.js";
import { link } from "../app/route.js";
import { state } from "../app/state.js";
import { hasFailed, isActive, jobDuration, missOf, RESTORED, statusWord } from "../app/words.js";
import { h } from "../lib/dom.js";
import { counted, duration } from "../lib/format.js";
import { logViewerFor } from "../log/viewer.js";
import { moveWithArrows } from "./keyboard.js";
import { button, emptyState, filterField, passesFilter, restoredBadge, statusIcon } from "./parts.js";

/** @import {Job, Run} from "../app/types.js" */

/** A job must have run for this long before the page turns to it by itself. */
const SETTLE_MS = 1000;

/** @type {Job | undefined} */
let lastChosen;

/** @type {Element | null} */
let lastRevealed = null;

/** @param {Run} run */
export function jobsView(run) {
  const chosen = chooseJob(run);
  const jobs = run.jobs
    .filter((job) => passesFilter(`${job.name} ${statusWord(job.state)} ${job.restored ? RESTORED : ""}`))
    .toSorted((left, right) => Number(hasFailed(right)) - Number(hasFailed(left)));
  const stop = jobs.find((job) => job === chosen) ?? jobs.at(0);

  const rows = jobs.map((job) => jobRow(run, job, { "aria-current": job === chosen, tabindex: job === stop ? 0 : -1 }));
  const list = h("nav.job-list", { "aria-label": "Jobs", onkeydown: moveWithArrows }, rows);
  return h(
    "div.jobs",
    {},
    h("div.job-picker", {}, filterField(), jobs.length > 0 ? list : h("p.muted", {}, "No job matches.")),
    chosen && jobDetail(run, chosen),
  );
}

/** Scrolls the list to the job that the user chose, once for each choice. */
export function revealChosenJob() {
  const row = state.route.job ? document.querySelector(".job-list [aria-current=true]") : null;
  if (row !== lastRevealed) {
    row?.scrollIntoView({ block: "nearest" });
  }
  lastRevealed = row;
}

/**
 * Until the user chooses: a failure, else a job that runs, staying with one for as long as it does.
 * @param {Run} run
 */
function chooseJob(run) {
  const { jobs } = run;
  const last = jobs.find((job) => job.name === lastChosen?.name && job.started_ms !== null);
  lastChosen =
    jobs.find((job) => job.name === state.route.job) ??
    jobs.find(hasFailed) ??
    [last, ...jobs].find((job) => job?.state === "running" && (job === last || jobDuration(run, job) > SETTLE_MS)) ??
    last ??
    jobs.find(isActive) ??
    jobs.find((job) => job.kind !== "group" && job.state !== "not_selected") ??
    jobs.at(0);
  return lastChosen;
}

/**
 * @param {Run} run
 * @param {Job} job
 */
function timing(run, job) {
  return job.started_ms === null
    ? job.state === "passed"
      ? job.kind
      : statusWord(job.state)
    : duration(jobDuration(run, job));
}

/**
 * @param {Run} run
 * @param {Job} job
 * @param {import("../lib/dom.js").Props} props
 */
function jobRow(run, job, props) {
  return h(
    "a",
    { href: link({ run: run.id, job: job.name }), ...props },
    statusIcon(job.state),
    h("span.clip", { title: job.name }, job.name),
    job.restored && restoredBadge(),
    h("span.figure", {}, timing(run, job)),
  );
}

/**
 * @param {Run} run
 * @param {Job} job
 */
function jobDetail(run, job) {
  const miss = missOf(job);
  const facts = [
    statusWord(job.state),
    job.exit_code ? `exit status ${job.exit_code}` : "",
    job.started_ms === null ? "" : duration(jobDuration(run, job)),
    job.attempts > 1 ? counted(job.attempts, "attempt") : "",
    job.saved_ms > 0 ? `${duration(job.saved_ms)} saved` : "",
    job.detail,
  ];

  const header = h(
    "header",
    {},
    h("h2", {}, statusIcon(job.state), h("span.clip", { title: job.name }, job.name), job.restored && restoredBadge()),
    button("play", "Run job", () => startRun([job.name]), { disabled: isActive(job) }),
    h("p.muted", {}, facts.filter(Boolean).join(" · ")),
    miss && h("p.miss", {}, h("strong", {}, miss.label), " ", miss.reason),
  );
  return h("section.job", {}, header, job.started_ms === null ? noLog(job) : logViewerFor(run.id, job.name));
}

/** @param {Job} job */
function noLog(job) {
  if (job.kind === "group") {
    return emptyState("A group has no log", h("p", {}, `It stands for ${counted(job.needs.length, "job")}.`));
  }
  return emptyState(job.state === "waiting" ? "Waiting for its turn" : "This job did not run");
}
