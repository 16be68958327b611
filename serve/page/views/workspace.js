// The configured jobs: run one, or ask whether it would be restored.

import { startRun } from "../app/actions.js";
import { link } from "../app/route.js";
import { state } from "../app/state.js";
import { forecast } from "../app/sync.js";
import { statusWord } from "../app/words.js";
import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { button, failureState, filterField, passesFilter, restoredBadge, statusIcon, table } from "./parts.js";

/** @import {Task} from "../app/types.js" */

export function workspaceView() {
  if (!state.workspace) {
    return failureState(state.failures.workspace);
  }

  const { root, jobs } = state.workspace;
  const rows = jobs
    .filter((task) => passesFilter(task.name))
    .map((task) => [description(task), latest(task), actions(task)]);
  return h(
    "div.sheet",
    {},
    h(
      "header",
      {},
      h("div", {}, h("h1", {}, "Workspace"), h("p.muted", {}, `${counted(jobs.length, "job")} in ${root}`)),
      filterField(),
    ),
    h(
      "div.card.tasks",
      {},
      rows.length > 0 ? table(["Job", "Latest result", "Actions"], rows) : h("p.muted", {}, "No job matches."),
    ),
  );
}

/** @param {Task} task */
function description(task) {
  const command = (task.argv[0] === "/bin/sh" && task.argv[1] === "-c" ? task.argv.slice(2) : task.argv).join(" ");
  const text = command || `needs ${task.needs.join(", ")}`;
  const tags = [task.default && "default", task.cached && "cached", task.kind !== "command" && task.kind];

  return h(
    "div",
    {},
    h("div.row", {}, h("strong", {}, task.name), ...tags.map((tag) => tag && h("span.badge.idle", {}, tag))),
    task.description && h("p", {}, task.description),
    h("div.command.clip.muted", { title: text }, text),
    state.forecasts.has(task.name) && h("p.note.info", { role: "status" }, state.forecasts.get(task.name)),
  );
}

/** @param {Task} task */
function latest({ name, latest: result, restored }) {
  if (!result) {
    return h("span.muted", {}, "none yet");
  }
  const href = link({ run: result.run, job: name });
  return h("a.job-link", { href }, statusIcon(result.state), restored ? restoredBadge() : statusWord(result.state));
}

/** @param {Task} task */
function actions({ name, cached }) {
  return h(
    "div.row",
    {},
    cached && button(null, "Why?", () => forecast(name), { title: "Would it be restored now, and if not, why?" }),
    button("play", "Run", () => startRun([name]), { "aria-label": `Run ${name}` }),
  );
}
