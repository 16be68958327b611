// Plays a finished log back along its original timing.

/** @import {LogOutline} from "../app/types.js" */

const SPEEDS = [1, 4, 16, 64];

export class Replay {
  speed = 1;

  /** @type {number | null} Where playing began or stopped. Nothing while the whole log is shown. */
  #position = null;
  /** @type {number | null} When playing began. */
  #since = null;

  get playing() {
    return this.#since !== null;
  }

  /**
   * The moment that is shown and the lines printed by then. A replay that reaches the end is over.
   * @param {LogOutline} outline
   */
  advance({ duration_ms, lines, pace }) {
    const at = this.#now();
    if (at === null || at >= duration_ms) {
      this.finish();
      return { at: duration_ms, lines };
    }
    return { at, lines: pace.findLast((point) => point.at_ms <= at)?.lines ?? 0 };
  }

  toggle() {
    this.#position = this.#now() ?? 0;
    this.#since = this.playing ? null : performance.now();
  }

  /** @param {number} position */
  seek(position) {
    this.#position = position;
    this.#since = this.playing ? performance.now() : null;
  }

  faster() {
    const at = this.#now();
    if (at !== null) {
      this.seek(at);
    }
    this.speed = SPEEDS[(SPEEDS.indexOf(this.speed) + 1) % SPEEDS.length];
  }

  finish() {
    this.#position = null;
    this.#since = null;
  }

  #now() {
    return this.#since === null
      ? this.#position
      : (this.#position ?? 0) + (performance.now() - this.#since) * this.speed;
  }
}
