// The small pieces that several views share.

import { state, update } from "../app/state.js";
import { RESTORED, statusWord } from "../app/words.js";
import { h, inputOf } from "../lib/dom.js";
import { icon, PATHS } from "../lib/icons.js";

/** @import {Job, Status} from "../app/types.js" */
/** @import {Child, Props} from "../lib/dom.js" */
/** @import {IconName} from "../lib/icons.js" */

/** @type {Record<Status, [IconName, string]>} */
const LOOKS = {
  waiting: ["waiting", "idle"],
  running: ["running", "busy"],
  ready: ["play", "busy"],
  passed: ["passed", "good"],
  failed: ["failed", "bad"],
  timed_out: ["clock", "bad"],
  error: ["alert", "bad"],
  lost: ["alert", "warn"],
  cancelled: ["cancelled", "idle"],
  skipped: ["skipped", "idle"],
  not_selected: ["skipped", "idle"],
};

/**
 * The class that sets `--tone`.
 * @param {Pick<Job, "state" | "restored">} job
 */
export function toneOf(job) {
  return job.restored ? "cached" : LOOKS[job.state][1];
}

/**
 * The path of a job's icon, for use inside a picture.
 * @param {Job} job
 */
export function statusGlyph(job) {
  return PATHS[job.restored ? "restored" : LOOKS[job.state][0]];
}

/** @param {Status} status */
export function statusIcon(status) {
  const [name, tone] = LOOKS[status];
  const word = statusWord(status);
  return h("span.status", { class: `${tone} ${status}`, role: "img", "aria-label": word, title: word }, icon(name));
}

/** @param {number} [count] */
export function restoredBadge(count) {
  return h("span.badge.cached", {}, icon("restored"), count === undefined ? RESTORED : `${count} ${RESTORED}`);
}

/**
 * @param {IconName | null} name
 * @param {string} label
 * @param {(event: Event) => void} onclick
 * @param {Props} props
 */
export function button(name, label, onclick, props = {}) {
  return h("button", { type: "button", onclick, ...props }, name && icon(name), label);
}

/**
 * @param {IconName} name
 * @param {string} label
 * @param {(event: Event) => void} onclick
 * @param {Props} props
 */
export function iconButton(name, label, onclick, props = {}) {
  return button(name, "", onclick, { class: "plain", "aria-label": label, title: label, ...props });
}

/**
 * @param {string} label
 * @param {"criticalOnly" | "fitGraph"} setting
 */
export function checkbox(label, setting) {
  const onchange = () => update({ [setting]: !state[setting] });
  return h("label.choice", {}, h("input", { type: "checkbox", checked: state[setting], onchange }), label);
}

export function filterField() {
  const oninput = (/** @type {Event} */ event) => update({ filter: inputOf(event).value });
  return h("input", {
    type: "search",
    placeholder: "Filter jobs",
    "aria-label": "Filter jobs",
    value: state.filter,
    oninput,
  });
}

/** @param {string} text */
export function passesFilter(text) {
  return text.toLowerCase().includes(state.filter.trim().toLowerCase());
}

/**
 * @param {string} title
 * @param {Child[]} advice
 */
export function emptyState(title, ...advice) {
  return h("div.empty", {}, h("h2", {}, title), advice);
}

/** @param {string | undefined} message */
export function failureState(message) {
  return message ? emptyState("This cannot be shown", h("pre", { role: "alert" }, message)) : null;
}

/**
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const head = h("tr", {}, ...headings.map((heading) => h("th", { scope: "col" }, heading)));
  const body = rows.map((cells) => h("tr", {}, ...cells.map((cell) => h("td", {}, cell))));
  return h("table", {}, h("thead", {}, head), h("tbody", {}, body));
}

export function legend() {
  const keys = { good: "passed", cached: RESTORED, bad: "failed", critical: "critical path" };
  return h("span.legend", {}, ...Object.entries(keys).map(([tone, label]) => h("span", { class: tone }, label)));
}
