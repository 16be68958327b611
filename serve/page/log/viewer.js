// The log viewer: a toolbar for search and replay above the lines in view.

import { h, inputOf, render } from "../lib/dom.js";
import { counted, duration, number, size } from "../lib/format.js";
import { oncePerFrame, pause } from "../lib/pacing.js";
import { button, iconButton } from "../views/parts.js";
import { styleOf } from "./ansi.js";
import { Replay } from "./replay.js";
import { Scroller } from "./scroller.js";
import { LogSearch, markHits } from "./search.js";
import { LogSource } from "./source.js";

const POLL_MS = 150;

/** @type {LogViewer | undefined} */
let shown;

/**
 * The same element for as long as the same log is asked for, so that it keeps its place.
 * @param {string} run
 * @param {string} job
 */
export function logViewerFor(run, job) {
  if (shown?.source.run !== run || shown.source.job !== job) {
    shown = new LogViewer(run, job);
    shown.follow();
  }
  return shown.element;
}

class LogViewer {
  element = document.createElement("div");

  #redraw = oncePerFrame(() => this.#draw());
  #scroller = new Scroller(this.#redraw);
  #replay = new Replay();
  #search;
  #revealHit = false;

  /** @type {Map<number, HTMLElement>} Each line keeps its element while in view, and with it the user's selection. */
  #rows = new Map();
  /** @type {WeakMap<HTMLElement, {line: unknown, sought: string}>} */
  #drawn = new WeakMap();

  /**
   * @param {string} run
   * @param {string} job
   */
  constructor(run, job) {
    this.element.className = "log";
    this.source = new LogSource(run, job, this.#redraw);
    this.#search = new LogSearch(this.source, () => this.#showHit());
  }

  async follow() {
    while (shown === this && (await this.source.refresh())) {
      await pause(POLL_MS);
    }
  }

  #showHit() {
    if (this.#search.line !== undefined) {
      this.#replay.finish();
      this.#scroller.centreOn(this.#search.line);
      this.#revealHit = true;
    }
    this.#redraw();
  }

  #draw() {
    const { outline } = this.source;
    const { at, lines } = outline ? this.#replay.advance(outline) : { at: 0, lines: 0 };
    const remark = this.#remark();

    const toolbar = h("div.log-toolbar", {}, this.#searchControls(), this.#replayControls(at));
    render(this.element, [toolbar, remark && h("p.log-remark", {}, remark), this.#scroller.element]);
    this.element.style.setProperty("--digits", `${Math.max(String(outline?.lines).length, 3)}ch`);
    this.#drawRows(this.source.standIns(this.#scroller.layOut(lines)));

    const hit = this.#revealHit && this.element.querySelector(".current mark");
    if (hit) {
      hit.scrollIntoView({ block: "nearest", inline: "center" });
      this.#revealHit = false;
    }
    if (this.#replay.playing) {
      this.#redraw();
    }
  }

  #remark() {
    const { outline, failure } = this.source;
    if (failure || !outline) {
      return failure;
    }
    if (outline.cut) {
      return "The history had no room for the rest of this log. The command assay logs prints the job's latest one.";
    }
    return outline.bytes > 0 ? "" : outline.finished ? "This job printed nothing." : "No output yet.";
  }

  /** @param {number[]} numbers */
  #drawRows(numbers) {
    const before = this.#rows;
    this.#rows = new Map(numbers.map((line) => [line, before.get(line) ?? document.createElement("div")]));
    before.forEach((row, line) => this.#rows.has(line) || row.remove());

    let next = this.#scroller.rows.firstChild;
    for (const [line, row] of this.#rows) {
      if (row === next) {
        next = row.nextSibling;
      } else {
        this.#scroller.rows.insertBefore(row, next);
      }
      this.#drawRow(row, line);
    }
  }

  /**
   * @param {HTMLElement} row
   * @param {number} position
   */
  #drawRow(row, position) {
    const line = this.source.line(position);
    row.classList.toggle("current", position === this.#search.line);

    const drawn = this.#drawn.get(row);
    if (drawn && drawn.line === line && drawn.sought === this.#search.text) {
      return;
    }
    this.#drawn.set(row, { line, sought: this.#search.text });

    const strokes = markHits(line?.strokes ?? [], this.#search.text);
    const gutter = h("span.gutter", { "data-line": position + 1, title: line && `at ${duration(line.at_ms)}` });
    render(row, [
      gutter,
      ...strokes.map(({ text, pen, hit }) => h(hit ? "mark" : "span", { style: hit ? {} : styleOf(pen) }, text)),
    ]);
  }

  #searchControls() {
    const search = this.#search;
    const field = h("input", {
      type: "search",
      placeholder: "Search log",
      "aria-label": "Search log",
      oninput: (/** @type {Event} */ event) => {
        search.lookFor(inputOf(event).value);
        this.#redraw();
      },
      onkeydown: (/** @type {KeyboardEvent} */ event) => event.key !== "Enter" || search.step(event.shiftKey ? -1 : 1),
    });

    return h(
      "div.row",
      {},
      field,
      iconButton("up", "Previous match", () => search.step(-1), { disabled: !search.count }),
      iconButton("down", "Next match", () => search.step(1), { disabled: !search.count }),
      h("span.figure", { "aria-live": search.text ? "polite" : "off" }, this.#tally()),
    );
  }

  #tally() {
    const { text, count, current } = this.#search;
    const { outline, failure } = this.source;
    if (!text || failure) {
      return outline && `${counted(outline.lines, "line")} · ${size(outline.bytes)}`;
    }
    return count === undefined ? "searching…" : count > 0 ? `${number(current + 1)} of ${number(count)}` : "no match";
  }

  /** @param {number} at */
  #replayControls(at) {
    const { outline } = this.source;
    if (!outline?.finished || outline.duration_ms === 0) {
      return null;
    }

    const replay = this.#replay;
    const act = (/** @type {(event: Event) => void} */ change) => (/** @type {Event} */ event) => {
      change(event);
      this.#scroller.following = true;
      this.#redraw();
    };
    const oninput = act((event) => replay.seek(inputOf(event).valueAsNumber));

    return h(
      "div.row",
      {},
      iconButton(
        replay.playing ? "pause" : "play",
        replay.playing ? "Pause" : "Replay",
        act(() => replay.toggle()),
      ),
      h("input", { type: "range", max: outline.duration_ms, step: "any", value: at, "aria-label": "Moment", oninput }),
      h("span.figure.clock", {}, duration(at)),
      button(
        null,
        `${replay.speed}×`,
        act(() => replay.faster()),
        { class: "plain", title: "Speed of the replay" },
      ),
      iconButton(
        "end",
        "Skip to the end",
        act(() => replay.finish()),
      ),
    );
  }
}
