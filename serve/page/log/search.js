// Steps through the lines that hold a text. The server searches, and hands over the hits in batches.

import { messageOf } from "../lib/api.js";
import { oneAtATime } from "../lib/pacing.js";

/** @import {Stroke} from "./ansi.js" */

const BATCH = 1000;
const TYPING_MS = 200;

export class LogSearch {
  text = "";
  /** The position among the hits. */
  current = 0;

  /** @type {{text: string, bytes: number, skip: number, count: number, lines: number[]} | null} */
  #found = null;
  #typing = 0;

  /**
   * @param {import("./source.js").LogSource} source
   * @param {() => void} onHit
   */
  constructor(source, onHit) {
    this.source = source;
    this.onHit = onHit;
  }

  /** Nothing while the server is searching. */
  get count() {
    return this.#found?.text === this.text ? this.#found.count : undefined;
  }

  get line() {
    return this.#found?.text === this.text ? this.#found.lines[this.current - this.#found.skip] : undefined;
  }

  /** @param {string} text */
  lookFor(text) {
    this.text = text;
    this.current = 0;
    clearTimeout(this.#typing);
    this.#typing = setTimeout(this.#fetch, TYPING_MS);
  }

  /** @param {1 | -1} direction */
  step(direction) {
    this.current = this.count ? (this.current + direction + this.count) % this.count : 0;
    this.#fetch();
  }

  #fetch = oneAtATime(async () => {
    const { text } = this;
    const bytes = this.source.outline?.bytes ?? 0;
    const skip = this.current - (this.current % BATCH);

    if (text && (this.#found?.text !== text || this.#found.skip !== skip || this.#found.bytes !== bytes)) {
      try {
        const { count, lines } = await this.source.ask("search", { text, skip });
        this.#found = { text, bytes, skip, count, lines };
      } catch (error) {
        this.source.failure = messageOf(error);
      }
    }
    this.onHit();
  });
}

/**
 * As the server compares: only ASCII letters match in either case.
 * @param {string} text
 */
function fold(text) {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

/**
 * Cuts a line's strokes where `text` starts and ends in it, even across a change of colour.
 * @param {Stroke[]} strokes
 * @param {string} text
 * @returns {(Stroke & {hit?: boolean})[]}
 */
export function markHits(strokes, text) {
  const gaps = text ? fold(strokes.map((stroke) => stroke.text).join("")).split(fold(text)) : [];
  if (gaps.length < 2) {
    return strokes;
  }

  const mask = gaps.map((gap) => "-".repeat(gap.length)).join("x".repeat(text.length));
  let start = 0;
  return strokes.flatMap((stroke) => {
    const own = mask.slice(start, (start += stroke.text.length));
    return [...own.matchAll(/-+|x+/g)].map(({ 0: part, index }) => ({
      text: stroke.text.slice(index, index + part.length),
      pen: stroke.pen,
      hit: part.startsWith("x"),
    }));
  });
}
