// What the page says about runs and jobs.

import { counted, duration } from "../lib/format.js";

/** @import {Job, RunSummary, Status} from "./types.js" */

export const RESTORED = "restored from cache";

/**
 * What selects this job alone: a bare name would also select its namesakes in every package.
 * @param {string} name
 */
export function exactName(name) {
  return name.includes("#") ? name : `//#${name}`;
}

/** @param {Status} status */
export function statusWord(status) {
  return status.replace("_", " ");
}

/** @param {{state: Status}} job */
export function hasFailed(job) {
  return job.state === "failed" || job.state === "timed_out" || job.state === "error";
}

/** @param {{state: Status}} job */
export function isActive(job) {
  return job.state === "running" || job.state === "ready";
}

/** @param {RunSummary} run */
export function runDuration(run) {
  return run.state === "running" ? Math.max(Date.now() - Date.parse(run.started_at), run.duration_ms) : run.duration_ms;
}

/**
 * @param {RunSummary} run
 * @param {Job} job
 */
export function jobDuration(run, job) {
  return isActive(job) ? Math.max(runDuration(run) - (job.started_ms ?? 0), 0) : job.duration_ms;
}

/** @param {RunSummary} run */
export function runVerdict(run) {
  const { jobs, failed } = run.counts;
  if (run.state === "cancelled" || run.state === "lost") {
    return `${run.state === "lost" ? "Lost" : "Cancelled"} after ${duration(run.duration_ms)}`;
  }
  const what = failed > 0 ? `${failed} of ${counted(jobs, "job")}` : counted(jobs, "job");
  return `${what} ${statusWord(run.state)} after ${duration(run.duration_ms)}`;
}

/**
 * Why a job was not restored, or not stored.
 * @param {Job} job
 * @returns {{label: string, reason: string} | null}
 */
export function missOf({ cache, state }) {
  if (cache?.status !== "miss" && cache?.status !== "refused") {
    return null;
  }
  const unstored = cache.status === "refused" || (state === "passed" && !cache.stored);
  return { label: unstored ? "Not stored" : "Cache miss", reason: cache.reason ?? "" };
}
