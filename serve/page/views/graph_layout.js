// Places jobs in columns, each to the right of all that it needs, in an order that keeps edges short.

/** @import {Job} from "../app/types.js" */
/** @typedef {{job: Job, needs: Box[], dependents: Box[], column: number, x: number, y: number, width: number}} Box */

export const BOX_HEIGHT = 26;
export const LONGEST_LABEL = 32;

const ROW_PITCH = 34;
const COLUMN_GAP = 48;
const MARGIN = 20;
const LETTER_WIDTH = 7.25;
const BOX_PADDING = 38;
const SWEEPS = 4;
const ROWS_IN_VIEW = 20;
const LOOSE_COLUMNS = 4;

/** @param {Job[]} jobs Each after those that it needs. */
export function layOut(jobs) {
  const boxes = connect(jobs);
  const isLoose = (/** @type {Box} */ box) => box.needs.length + box.dependents.length === 0;

  /** @type {Box[][]} */
  const columns = [];
  boxes.filter((box) => !isLoose(box)).forEach((box) => (columns[box.column] ??= []).push(box));
  const rows = Math.max(0, ...columns.map((column) => column.length));
  untangle(columns, rows);

  // Jobs without any edge stand in a grid below the rest.
  const across = Math.max(columns.length, LOOSE_COLUMNS);
  boxes.filter(isLoose).forEach((box, position) => {
    box.y = MARGIN + ((rows > 0 ? rows + 1 : 0) + Math.floor(position / across)) * ROW_PITCH;
    (columns[position % across] ??= []).push(box);
  });

  const width = spread(columns);
  return { boxes: columns.flat(), width, height: Math.max(0, ...boxes.map((box) => box.y)) + BOX_HEIGHT + MARGIN };
}

/**
 * @param {Box[][]} columns
 * @param {number} rows In the longest.
 */
function untangle(columns, rows) {
  columns.forEach((column) => stack(column, rows));
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    columns.toReversed().forEach((column) => stack(sortBy(column, "dependents"), rows));
    columns.forEach((column) => stack(sortBy(column, "needs"), rows));
  }
}

/**
 * Makes each column as wide as its names, and returns the width of all.
 * @param {Box[][]} columns
 */
function spread(columns) {
  let x = MARGIN;
  for (const column of columns) {
    const letters = Math.min(Math.max(...column.map((box) => box.job.name.length)), LONGEST_LABEL);
    const width = letters * LETTER_WIDTH + BOX_PADDING;
    column.forEach((box) => Object.assign(box, { x, width }));
    x += width + COLUMN_GAP;
  }
  return Math.max(x - COLUMN_GAP, 0) + MARGIN;
}

/** @param {Job[]} jobs */
function connect(jobs) {
  /** @type {Map<string, Box>} */
  const boxes = new Map();
  for (const job of jobs) {
    const needs = job.needs.flatMap((name) => boxes.get(name) ?? []);
    const column = Math.max(-1, ...needs.map((need) => need.column)) + 1;
    const box = { job, needs, dependents: [], column, x: 0, y: 0, width: 0 };
    needs.forEach((need) => need.dependents.push(box));
    boxes.set(job.name, box);
  }
  return [...boxes.values()];
}

/**
 * By the mean height of each box's neighbours on one side.
 * @param {Box[]} column
 * @param {"needs" | "dependents"} side
 */
function sortBy(column, side) {
  const pull = (/** @type {Box} */ box) =>
    box[side].length > 0 ? box[side].reduce((sum, other) => sum + other.y, 0) / box[side].length : box.y;
  return column.sort((upper, lower) => pull(upper) - pull(lower));
}

/**
 * A short column is centred, but only within the first screenful, so that it is seen without scrolling.
 * @param {Box[]} column
 * @param {number} rows
 */
function stack(column, rows) {
  const first = Math.max(Math.min(rows, ROWS_IN_VIEW) - column.length, 0) / 2;
  column.forEach((box, row) => (box.y = MARGIN + (first + row) * ROW_PITCH));
}

/**
 * A box with all that it needs and all that need it.
 * @param {Box} box
 */
export function lineage(box) {
  const reach = (/** @type {"needs" | "dependents"} */ side) => {
    const found = new Set([box]);
    found.forEach((member) => member[side].forEach((next) => found.add(next)));
    return [...found];
  };
  return new Set([...reach("needs"), ...reach("dependents")]);
}
