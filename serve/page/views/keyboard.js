// A long list of links is one stop for Tab, and the arrow keys move within it.

/**
 * Focuses the neighbouring link, and returns it.
 * @param {KeyboardEvent} event
 */
export function focusWithArrows(event) {
  const links = [.../** @type {Element} */ (event.currentTarget).querySelectorAll("a")];
  const at = links.findIndex((link) => link === event.target);

  /** @type {Record<string, number>} */
  const targets = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: links.length - 1 };
  const next = links[targets[event.key]];
  if (next) {
    event.preventDefault();
    next.focus();
  }
  return next;
}

/**
 * Also follows it, without filling the browser's history.
 * @param {KeyboardEvent} event
 */
export function moveWithArrows(event) {
  const next = focusWithArrows(event);
  if (next) {
    location.replace(next.href);
  }
}
