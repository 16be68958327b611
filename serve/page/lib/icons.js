// Line icons on a grid of 16.

import { h } from "./dom.js";

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 1 0 0-12.5";

export const PATHS = {
  passed: `${RING}M5.4 8.2l1.8 1.8l3.4-3.8`,
  failed: `${RING}M6 6l4 4M10 6l-4 4`,
  clock: `${RING}M8 4.8V8l2 1.4`,
  alert: `${RING}M8 5v3.4M8 10.9v.1`,
  skipped: `${RING}M5.5 8h5`,
  cancelled: `${RING}M3.7 12.3l8.6-8.6`,
  waiting: RING,
  running: "M8 1.75A6.25 6.25 0 1 1 1.75 8",
  restored: "M9 1.5L3.2 9H7.6L7 14.5L12.8 7H8.4z",
  play: "M4.5 2.8v10.4L13 8z",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  stop: "M4 4h8v8H4z",
  end: "M3.5 3.5v9L10 8zM12.5 3.5v9",
  again: "M2.5 8a5.5 5.5 0 1 0 1.7-4L2.5 5.6M2.5 2.5v3.1h3.1",
  up: "M4 10l4-4l4 4",
  down: "M4 6l4 4l4-4",
  close: "M4 4l8 8M12 4l-8 8",
  theme: `${RING}M8 1.75v12.5M8 5.5l3-2.8M8 9l5-4.6M8 12.4l6.1-5.6`,
  bell: "M4 7a4 4 0 0 1 8 0c0 3.5 1.5 4.5 1.5 4.5h-11S4 10.5 4 7M6.7 13.8h2.6",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  return h("svg.icon", { viewBox: "0 0 16 16", "aria-hidden": true }, h("path", { d: PATHS[name] }));
}
