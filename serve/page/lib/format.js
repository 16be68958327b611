// Values as people read them, in the terminal's own spelling.

/** @param {number} ms */
export function duration(ms) {
  const seconds = Math.round(ms / 1000);
  const pad = (/** @type {number} */ value) => String(Math.floor(value) % 60).padStart(2, "0");

  if (ms < 999.5) {
    return `${Math.round(ms)}ms`;
  }
  if (ms < 59_950) {
    return `${(ms / 1000).toFixed(1)}s`;
  }
  if (seconds < 3600) {
    return `${Math.floor(seconds / 60)}m${pad(seconds)}s`;
  }
  return `${Math.floor(seconds / 3600)}h${pad(seconds / 60)}m`;
}

/** @param {number} bytes */
export function size(bytes) {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1);
  return `${(bytes / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${units[power]}`;
}

/** @param {number} value */
export function number(value) {
  return value.toLocaleString("en");
}

/**
 * @param {number} count
 * @param {string} one
 * @param {string} many
 */
export function counted(count, one, many = `${one}s`) {
  return `${number(count)} ${count === 1 ? one : many}`;
}

/** @param {string} timestamp */
export function ago(timestamp) {
  const minutes = Math.floor((Date.now() - Date.parse(timestamp)) / 60_000);
  if (minutes < 1) {
    return "just now";
  }
  if (minutes < 60) {
    return `${minutes} min ago`;
  }
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)} h ago` : `${counted(Math.floor(minutes / 1440), "day")} ago`;
}

/**
 * For CSS.
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  return `${whole > 0 ? (100 * part) / whole : 0}%`;
}
