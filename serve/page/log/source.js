// A log on the server, of which the browser holds only the pages around what is shown.

import { ApiError, get, messageOf } from "../lib/api.js";
import { paint } from "./ansi.js";

/** @typedef {{strokes: import("./ansi.js").Stroke[], at_ms: number}} Line */
/** @typedef {{lines: Line[], whole: boolean, bytes: number}} Page */

const PAGE_LINES = 400;
const MOST_PAGES = 32;
const MOST_REQUESTS = 2;

/** Lines before a page that are read for the colour that they leave on. */
const LEAD_IN = 100;

export class LogSource {
  /** @type {import("../app/types.js").LogOutline | null} */
  outline = null;
  failure = "";

  /** @type {Map<number, Page>} */
  #pages = new Map();
  /** @type {Set<number>} */
  #loading = new Set();
  /** Where the lines that came last begin and end. */
  #newest = { first: 0, end: 0 };

  /**
   * @param {string} run
   * @param {string} job
   * @param {() => void} onChange
   */
  constructor(run, job, onChange) {
    this.run = run;
    this.job = job;
    this.onChange = onChange;
  }

  /**
   * @param {string} part
   * @param {Record<string, string | number>} query
   */
  ask(part, query = {}) {
    return get(`/runs/${this.run}/log/${part}`, { job: this.job, ...query });
  }

  /** Learns how long the log is by now. Returns whether it may still change. */
  async refresh() {
    try {
      const outline = await this.ask("outline");
      if (outline.restarts !== this.outline?.restarts) {
        this.#pages = new Map();
        this.#newest = { first: 0, end: 0 };
      }
      this.outline = outline;
      this.failure = "";
      return !outline.finished;
    } catch (error) {
      this.failure = messageOf(error);
      return !(error instanceof ApiError);
    } finally {
      this.onChange();
    }
  }

  /**
   * Nothing if the line has yet to be fetched.
   * @param {number} number
   * @returns {Line | undefined}
   */
  line(number) {
    const index = Math.floor(number / PAGE_LINES);
    const page = this.#pages.get(index);
    const stale = !page || (!page.whole && page.bytes !== this.outline?.bytes);
    if (stale && !this.failure && !this.#loading.has(index) && this.#loading.size < MOST_REQUESTS) {
      this.#load(index);
    }
    return page?.lines[number % PAGE_LINES];
  }

  /**
   * The `wanted` lines or, while those are on their way, as many of the last that came. A view that moves faster than
   * the server answers then trails behind, and is never blank.
   * @param {number[]} wanted
   */
  standIns(wanted) {
    const { first, end } = this.#newest;
    const missing = wanted.filter((number) => !this.line(number)).length;
    const trails = missing > wanted.length / 2 && end - first >= wanted.length && !this.failure;
    return trails ? wanted.map((_, row) => end - wanted.length + row) : wanted;
  }

  /** @param {number} index */
  async #load(index) {
    const pages = this.#pages;
    const { bytes = 0, lines: total = 0 } = this.outline ?? {};
    const lead = index > 0 ? LEAD_IN : 0;
    this.#loading.add(index);

    try {
      /** @type {{lines: {text: string, at_ms: number}[]}} */
      const { lines } = await this.ask("lines", { from: index * PAGE_LINES - lead, count: PAGE_LINES + lead });
      const painted = paint(lines.map(({ text }) => text)).map((strokes, at) => ({ strokes, at_ms: lines[at].at_ms }));
      pages.set(index, { lines: painted.slice(lead), whole: (index + 1) * PAGE_LINES < total, bytes });
      if (lines.length - lead > PAGE_LINES / 2) {
        this.#newest = { first: index * PAGE_LINES, end: index * PAGE_LINES + lines.length - lead };
      }
      [...pages.keys()].slice(0, -MOST_PAGES).forEach((old) => pages.delete(old));
    } catch (error) {
      this.failure = messageOf(error);
    }

    this.#loading.delete(index);
    this.onChange();
  }
}
