// Building elements. Strings only ever become text nodes or attribute values.

/** @typedef {Node | string | null | undefined | false} Child */

/** @type {Page} */
const page = JSON.parse(byId("data").textContent ?? "");
const checksById = new Map(page.checks.map((check) => [check.id, check]));

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** An input or a select. @param {string} id */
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

/** Text in which backticks set off code. @param {string} text @returns {Child[]} */
function withCode(text) {
  const pieces = text.split("`");
  return pieces.length % 2 === 0 ? [text] : pieces.map((it, at) => (at % 2 ? h("code", {}, it) : it));
}

/** The same as a paragraph. @param {string | null} text */
function prose(text, style = "") {
  return text?.trim() ? h("p", { class: style }, ...withCode(text)) : null;
}

/** @param {string} label @param {() => void} action @param {Record<string, string>} attributes */
function button(label, action, attributes = {}) {
  const element = h("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", action);
  return element;
}

/** @param {number} count */
function exact(count) {
  return count.toLocaleString("en");
}

/** @param {Finding} finding */
function badge(finding) {
  return h("span", { class: `badge ${finding.verdict}` }, finding.outcome);
}

/** @param {Place} place */
function placeName(place) {
  return `${place.file}:${place.line}`;
}

/** @param {Check} check */
function title(check) {
  return `${check.kind} ${check.condition}`;
}
