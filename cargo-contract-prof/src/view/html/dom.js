// Building elements. Strings only ever become text nodes or attribute values.

/** @typedef {Node | string | null | false} Child */

/** @type {Page} */
const page = JSON.parse(byId("data").textContent ?? "");

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** The value of an input or a select. @param {string} id */
function control(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {Child[]} children */
function h(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {Child[]} children */
function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** A paragraph in which backticks set off code. @param {string | null} text */
function prose(text, style = "") {
  if (!text) return null;
  const pieces = text.split("`");
  if (pieces.length % 2 === 0) return h("p", { class: style }, text);
  return h("p", { class: style }, ...pieces.map((it, at) => (at % 2 ? h("code", {}, it) : it)));
}

/** @param {Measure} measure */
function badge(measure) {
  return h("span", { class: `badge ${measure.verdict}` }, measure.outcome);
}

/** @param {Place} place */
function placeName(place) {
  return `${place.file}:${place.line}`;
}

/** @param {Check} check */
function title(check) {
  return `${check.kind} ${check.condition}`;
}

/** Draws a long list a page at a time, with a button for the next page. @template T */
class Pager {
  /** @param {HTMLElement} list @param {HTMLElement} more @param {number} size */
  constructor(list, more, size) {
    this.list = list;
    this.more = more;
    this.size = size;
    /** @type {T[]} */
    this.waiting = [];
    /** @type {(item: T) => Node} */
    this.draw = () => new Text();
    more.addEventListener("click", () => this.next());
  }

  /** @param {T[]} items @param {(item: T) => Node} draw */
  show(items, draw) {
    this.waiting = [...items];
    this.draw = draw;
    this.list.replaceChildren();
    this.next();
  }

  next() {
    this.list.append(...this.waiting.splice(0, this.size).map(this.draw));
    this.more.hidden = this.waiting.length === 0;
  }
}
