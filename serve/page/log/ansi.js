// Turns lines with terminal colours (SGR) into runs of styled text. Other escape sequences are dropped.

/** @typedef {{colour?: string, background?: string, bold?: boolean, faint?: boolean, italic?: boolean, underline?: boolean, inverse?: boolean, struck?: boolean}} Pen */
/** @typedef {{text: string, pen: Pen}} Stroke */

// eslint-disable-next-line no-control-regex -- escape sequences are made of control characters
const CONTROL = /\x1b\[([\d;:]*)([mKG])|\x1b\].*?(?:\x07|\x1b\\)|[\x00-\x08\x0b-\x1f\x7f]/g;

/** @type {Record<number, Pen>} */
const SWITCHES = {
  1: { bold: true },
  2: { faint: true },
  3: { italic: true },
  4: { underline: true },
  7: { inverse: true },
  9: { struck: true },
  22: { bold: false, faint: false },
  23: { italic: false },
  24: { underline: false },
  27: { inverse: false },
  29: { struck: false },
  39: { colour: undefined },
  49: { background: undefined },
};

/**
 * A colour that is left on carries into the following lines.
 * @param {string[]} lines
 * @returns {Stroke[][]}
 */
export function paint(lines) {
  /** @type {Pen} */
  let pen = {};

  return lines.map((line) => {
    const strokes = [];
    let from = 0;
    for (const match of line.matchAll(CONTROL)) {
      strokes.push({ text: line.slice(from, match.index), pen });
      from = match.index + match[0].length;
      pen = match[2] === "m" ? restyle(pen, match[1]) : pen;
    }
    return [...strokes, { text: line.slice(from), pen }].filter(({ text }) => text);
  });
}

/**
 * @param {Pen} before
 * @param {string} parameters
 */
function restyle(before, parameters) {
  const queue = parameters.split(";");
  let pen = { ...before };

  while (queue.length > 0) {
    const [first, ...own] = (queue.shift() ?? "").split(":");
    const code = Number(first);
    const target = Math.floor(code / 10) % 2 === 1 ? "colour" : "background";

    if (code === 0) {
      pen = {};
    } else if (code === 38 || code === 48 || code === 58) {
      const colour = extendedColour(own.length > 0 ? own.filter(Boolean) : queue);
      pen = code === 58 ? pen : { ...pen, [target]: colour };
    } else if (code % 10 < 8 && [3, 4, 9, 10].includes(Math.floor(code / 10))) {
      pen[target] = paletteColour((code % 10) + (code >= 90 ? 8 : 0));
    } else {
      Object.assign(pen, SWITCHES[code === 4 && own[0] === "0" ? 24 : code]);
    }
  }
  return pen;
}

/** @param {string[]} queue Loses what the colour takes. */
function extendedColour(queue) {
  return queue.shift() === "5" ? paletteColour(Number(queue.shift())) : `rgb(${queue.splice(0, 3).map(Number)})`;
}

/** @param {number} index */
function paletteColour(index) {
  if (index < 16) {
    return `var(--ansi-${index})`;
  }
  if (index >= 232) {
    return `rgb(${Array(3).fill(8 + 10 * (index - 232))})`;
  }
  const levels = [36, 6, 1].map((weight) => Math.floor((index - 16) / weight) % 6);
  return `rgb(${levels.map((level) => (level ? 55 + 40 * level : 0))})`;
}

/**
 * The basic colours are light ones, so text that lies on them is dark.
 * @param {Pen} pen
 */
export function styleOf(pen) {
  const lines = [pen.underline && "underline", pen.struck && "line-through"].filter(Boolean).join(" ");
  const onBright = /^var\(--ansi-(?![08]\))/.test(pen.background ?? "");
  const colour = onBright ? "var(--log-background)" : pen.colour;
  return {
    color: pen.inverse ? (pen.background ?? "var(--log-background)") : colour,
    background: pen.inverse ? (pen.colour ?? "var(--log-text)") : pen.background,
    "font-weight": pen.bold ? "700" : undefined,
    "font-style": pen.italic ? "italic" : undefined,
    "text-decoration": lines || undefined,
    opacity: pen.faint ? "0.65" : undefined,
  };
}
