// Describes elements as plain values, and brings the document in line with them. Elements are updated in place, so
// focus and scrolling survive. A string only ever becomes a text node.

/** @typedef {{tag: string, props: Props, children: Child[]}} View */
/** @typedef {View | Element | string | number | false | null | undefined} Child */
/**
 * Attributes, `on...` handlers, `style` as an object, and a `key` whose change replaces the element.
 * @typedef {Record<string, any>} Props
 */

const SVG = "http://www.w3.org/2000/svg";

/** @type {WeakMap<Node, View>} */
const shownViews = new WeakMap();

/**
 * @param {string} selector A tag and its classes: "div.card.wide".
 * @param {Props} props
 * @param {(Child | Child[])[]} children
 * @returns {View}
 */
export function h(selector, props = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const names = [...classes, props.class].filter(Boolean).join(" ");
  return { tag, props: { ...props, class: names || undefined }, children: children.flat() };
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function render(parent, children) {
  const nodes = [...parent.childNodes];
  nodes.slice(children.length).forEach((node) => node.remove());

  children.forEach((child, position) => {
    const old = nodes.at(position);
    const node = realise(child, old, parent);
    if (!old) {
      parent.append(node);
    } else if (node !== old) {
      old.replaceWith(node);
    }
  });
}

/**
 * @param {Child} child
 * @param {Node | undefined} old
 * @param {Element} parent
 * @returns {Node}
 */
function realise(child, old, parent) {
  if (child instanceof Element) {
    return child;
  }

  if (typeof child !== "object" || child === null) {
    const text = child === false ? "" : String(child ?? "");
    const node = old instanceof Text ? old : new Text();
    if (node.data !== text) {
      node.data = text;
    }
    return node;
  }

  const shown = old && shownViews.get(old);
  const reuse = shown !== undefined && shown.tag === child.tag && shown.props.key === child.props.key;
  const element = /** @type {HTMLElement} */ (reuse ? old : create(child.tag, parent));
  applyProps(element, reuse ? shown.props : {}, child.props);
  render(element, child.children);
  shownViews.set(element, child);
  return element;
}

/**
 * @param {string} tag
 * @param {Element} parent
 */
function create(tag, parent) {
  const inPicture = tag === "svg" || parent.namespaceURI === SVG;
  return inPicture ? document.createElementNS(SVG, tag) : document.createElement(tag);
}

/**
 * @param {HTMLElement} element
 * @param {Props} before
 * @param {Props} after
 */
function applyProps(element, before, after) {
  for (const name of Object.keys({ ...before, ...after })) {
    const value = after[name];
    if (value === before[name] || name === "key") {
      continue;
    }

    if (name === "style") {
      for (const property of Object.keys({ ...before.style, ...value })) {
        element.style.setProperty(property, value?.[property] ?? null);
      }
    } else if (name.startsWith("on") || name === "value" || name === "checked") {
      Reflect.set(element, name, value ?? null);
    } else if (value === undefined || (value === false && !name.startsWith("aria-"))) {
      element.removeAttribute(name);
    } else {
      element.setAttribute(name, String(value));
    }
  }
}

/** @param {Event} event */
export function inputOf(event) {
  return /** @type {HTMLInputElement} */ (event.target);
}
