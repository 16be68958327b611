// Which job needs which. Pointing at one traces all that it needs and all that need it.

import { link } from "../app/route.js";
import { state, update } from "../app/state.js";
import { RESTORED, statusWord } from "../app/words.js";
import { h } from "../lib/dom.js";
import { BOX_HEIGHT, layOut, lineage, LONGEST_LABEL } from "./graph_layout.js";
import { focusWithArrows } from "./keyboard.js";
import { checkbox, legend, statusGlyph, toneOf } from "./parts.js";

/** @import {Run} from "../app/types.js" */
/** @import {Box} from "./graph_layout.js" */

/** @param {Run} run */
export function graphView(run) {
  const { boxes, width, height } = layOut(run.jobs);
  const traced = boxes.find((box) => box.job.name === state.traced);
  const lit = traced && lineage(traced);
  const steps = new Map(run.critical_path.map((name, step) => [name, step]));

  const edges = boxes.flatMap((box) =>
    box.needs.map((need) => {
      const critical = steps.get(box.job.name) === (steps.get(need.job.name) ?? NaN) + 1;
      const look = lit ? (lit.has(box) && lit.has(need) ? "lit" : "dim") : critical && "critical";
      return h("path.edge", { d: curve(need, box), class: look });
    }),
  );
  edges.sort(
    (lower, upper) => Number(/lit|critical/.test(lower.props.class)) - Number(/lit|critical/.test(upper.props.class)),
  );
  const nodes = boxes.map((box, position) =>
    node(run, box, lit && !lit.has(box) ? "dim" : steps.has(box.job.name) ? "critical" : "", position),
  );

  const picture = { viewBox: `0 0 ${width} ${height}`, width, height, role: "group", "aria-label": "Job graph" };
  return h(
    "div.chart",
    {},
    h("div.toolbar", {}, h("span.muted", {}, "Jobs need those to their left."), legend(), checkbox("Fit", "fitGraph")),
    h("div.graph", { class: state.fitGraph && "fit", onkeydown: focusWithArrows }, h("svg", picture, edges, nodes)),
  );
}

/**
 * @param {Box} from
 * @param {Box} to
 */
function curve(from, to) {
  const [left, right] = [from.x + from.width, to.x];
  const [start, end] = [from.y + BOX_HEIGHT / 2, to.y + BOX_HEIGHT / 2];
  const middle = (left + right) / 2;
  return `M${left} ${start}C${middle} ${start} ${middle} ${end} ${right} ${end}`;
}

/**
 * @param {Run} run
 * @param {Box} box
 * @param {string} look
 * @param {number} position
 */
function node(run, { job, x, y, width }, look, position) {
  const trace = () => update({ traced: job.name });
  const untrace = () => update({ traced: null });
  const label = job.name.length > LONGEST_LABEL ? `…${job.name.slice(1 - LONGEST_LABEL)}` : job.name;

  return h(
    "a.node",
    {
      href: link({ run: run.id, job: job.name }),
      class: `${toneOf(job)} ${look}`,
      transform: `translate(${x} ${y})`,
      tabindex: position === 0 ? 0 : -1,
      onpointerenter: trace,
      onpointerleave: untrace,
      onfocus: trace,
      onblur: untrace,
    },
    h("title", {}, `${job.name}: ${job.restored ? RESTORED : statusWord(job.state)}`),
    h("rect", { width, height: BOX_HEIGHT, rx: 6 }),
    h("path.glyph", { d: statusGlyph(job), transform: "translate(7 6) scale(0.875)" }),
    h("text", { x: 27, y: 17 }, label),
  );
}
