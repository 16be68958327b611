// Keeps the state in step with the server.

import { ApiError, events, get, messageOf } from "../lib/api.js";
import { oneAtATime, pause } from "../lib/pacing.js";
import { announce } from "./notify.js";
import { state, update } from "./state.js";
import { exactName, RESTORED } from "./words.js";

const RETRY_MS = 1500;

/**
 * A function that loads one part of the state, or else notes why it could not.
 * @param {"run" | "workspace" | "cache"} part
 * @param {() => Promise<unknown>} fetchPart
 */
function loader(part, fetchPart) {
  return oneAtATime(async () => {
    try {
      const value = await fetchPart();
      update({ [part]: value, failures: { ...state.failures, [part]: undefined } });
    } catch (error) {
      if (error instanceof ApiError) {
        update({ [part]: null, failures: { ...state.failures, [part]: error.message } });
      }
    }
  });
}

/** With no run in the URL, the page follows the latest. */
export function shownRunId() {
  return state.route.run ?? state.runs?.at(0)?.id;
}

const loadRun = loader("run", async () => {
  const id = shownRunId();
  return id ? get(`/runs/${encodeURIComponent(id)}`) : null;
});

const loadWorkspace = loader("workspace", () => get("/tasks"));

const loadCache = loader("cache", async () => {
  const [stats, { entries }] = await Promise.all([get("/tasks/cache/stats"), get("/tasks/cache/entries")]);
  return { stats, entries };
});

export function loadView() {
  if (state.route.view === "cache") {
    loadCache();
  } else if (state.route.view === "workspace") {
    loadWorkspace();
  } else {
    loadRun();
  }
}

/** @param {import("./types.js").RunSummary} run */
function takeRun(run) {
  const others = (state.runs ?? []).filter(({ id }) => id !== run.id);
  update({ runs: [run, ...others].sort((left, right) => (left.id < right.id ? 1 : -1)) });
  if (run.id === shownRunId() && !state.route.view) {
    loadRun();
  }
}

export async function loadRuns() {
  update({ runs: (await get("/runs")).runs, connection: "live" });
}

/** @param {AbortSignal} signal */
async function listen(signal) {
  for await (const { name, data } of events("/notifications", signal)) {
    if (name === "open") {
      await loadRuns();
      loadWorkspace();
      loadView();
    } else if (name === "run_finished") {
      announce(data);
      update({ forecasts: new Map() });
      await loadRuns();
      loadView();
    } else if (name === "run_removed") {
      update({ runs: state.runs?.filter((run) => run.id !== data.id) });
      loadView();
    } else {
      takeRun(data);
    }
  }
}

let listening = new AbortController();

/** A browser allows six connections to one server, so a hidden tab gives up its own unless it has to notify. */
export async function connect() {
  listening.abort();
  listening = new AbortController();
  const { signal } = listening;

  while (!signal.aborted && (!document.hidden || state.notifyDesktop)) {
    const failure = await listen(signal).catch((error) => error);
    if (signal.aborted) {
      return;
    }

    const locked = failure instanceof ApiError && failure.code === "unauthorized";
    update({ connection: locked ? "locked" : "offline" });
    if (locked) {
      return;
    }
    await pause(RETRY_MS);
  }
}

/** @param {string} job */
export async function forecast(job) {
  const say = (/** @type {string} */ text) => update({ forecasts: state.forecasts.set(job, text) });
  say("Looking…");
  try {
    /** @type {{jobs: {name: string, restored: boolean, reason: string | null}[]}} */
    const { jobs } = await get("/tasks/why", { job: exactName(job) });
    const answer = jobs.find(({ name }) => name === job);
    say(answer?.restored ? `Would be ${RESTORED}.` : `Would run: ${answer?.reason}`);
  } catch (error) {
    say(messageOf(error));
  }
}
