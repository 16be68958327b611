// Scrolls through any number of rows while only those in view exist.
//
// Browsers cap an element's height at some millions of pixels. So `top` is the truth, the scroll bar only shows it in
// proportion, and past the cap the wheel and the keys move it directly.

export const ROW_HEIGHT = 19;

const TALLEST = 8_000_000;

export class Scroller {
  element = document.createElement("div");
  rows = document.createElement("div");

  /** The row at the upper edge, with a fraction. */
  top = 0;
  /** Whether to stay at the end as rows are added. */
  following = true;

  #track = document.createElement("div");
  #count = 0;
  #shownOffset = 0;

  /** @param {() => void} onMove */
  constructor(onMove) {
    this.onMove = onMove;
    this.rows.className = "log-rows";
    this.#track.className = "log-track";
    this.#track.append(this.rows);
    this.element.append(this.#track);
    Object.assign(this.element, { className: "log-scroller", tabIndex: 0, role: "region", ariaLabel: "Log" });

    this.element.addEventListener("scroll", () => this.#onScroll());
    this.element.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    this.element.addEventListener("keydown", (event) => this.#onKey(event));
    new ResizeObserver(onMove).observe(this.element);
  }

  get #visible() {
    return this.element.clientHeight / ROW_HEIGHT;
  }

  get #lastTop() {
    return Math.max(this.#count - this.#visible, 0);
  }

  get #lastOffset() {
    return this.element.scrollHeight - this.element.clientHeight;
  }

  /**
   * Returns the numbers of the rows to draw into `rows`.
   * @param {number} count
   */
  layOut(count) {
    this.#count = count;
    this.top = this.following ? this.#lastTop : Math.min(this.top, this.#lastTop);
    this.#track.style.height = `${Math.min(count * ROW_HEIGHT, TALLEST)}px`;

    const offset = this.#lastTop > 0 ? (this.top / this.#lastTop) * this.#lastOffset : 0;
    if (Math.abs(offset - this.element.scrollTop) >= 1) {
      this.element.scrollTop = offset;
    }
    this.#shownOffset = this.element.scrollTop;

    const spare = Math.ceil(this.#visible / 2);
    const first = Math.max(Math.floor(this.top) - spare, 0);
    const end = Math.min(Math.ceil(this.top + this.#visible) + spare, count);
    this.rows.style.top = `${Math.round(this.#shownOffset - (this.top - first) * ROW_HEIGHT)}px`;
    return Array.from({ length: end - first }, (_, row) => first + row);
  }

  /** @param {number} top */
  moveTo(top) {
    this.top = Math.min(Math.max(top, 0), this.#lastTop);
    this.following = this.top > this.#lastTop - 0.5;
    this.onMove();
  }

  /** @param {number} row */
  centreOn(row) {
    this.top = Math.max(row - this.#visible / 2, 0);
    this.following = false;
    this.onMove();
  }

  #onScroll() {
    if (this.element.scrollTop !== this.#shownOffset && this.#lastOffset > 0) {
      this.moveTo((this.element.scrollTop / this.#lastOffset) * this.#lastTop);
    }
  }

  /** @param {WheelEvent} event */
  #onWheel(event) {
    if (this.#count * ROW_HEIGHT > TALLEST && !event.ctrlKey && !event.shiftKey) {
      event.preventDefault();
      this.element.scrollLeft += event.deltaX;
      this.moveTo(this.top + event.deltaY * [1 / ROW_HEIGHT, 1, this.#visible][event.deltaMode]);
    }
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const page = this.#visible - 1;

    /** @type {Record<string, number>} */
    const steps = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -page,
      PageDown: page,
      " ": page,
      Home: -Infinity,
      End: Infinity,
    };
    if (event.key in steps) {
      event.preventDefault();
      this.moveTo(this.top + steps[event.key]);
    }
  }
}
