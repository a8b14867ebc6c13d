// What the reader has chosen to see. It lives in the address alone: a control only changes the
// address, and the page is drawn from that, so links, Back and Forward cannot disagree with it.

const DEFAULT_VIEW = {
  /** The ids of the open checks, with commas between them. The last was opened last. */
  check: "",
  filter: "",
  verdict: "",
  package: "",
  group: page.packages.length > 1 ? "package" : "none",
  sort: "time",
  order: "descending",
  /** A line of source to show, as `file:line`. */
  at: "",
};

/** @typedef {typeof DEFAULT_VIEW} View */

const VIEW_KEYS = /** @type {(keyof View)[]} */ (Object.keys(DEFAULT_VIEW));

/** A check's id alone is an address too. @param {string} hash @returns {View} */
function viewAt(hash) {
  const text = hash.replace(/^#/, "");
  const given = new URLSearchParams(text.includes("=") ? text : `check=${text}`);
  const view = { ...DEFAULT_VIEW };
  for (const key of VIEW_KEYS) view[key] = given.get(key) ?? view[key];
  return view;
}

/** @param {View} view */
function addressOf(view) {
  const chosen = VIEW_KEYS.filter((key) => view[key] !== DEFAULT_VIEW[key]);
  return `#${new URLSearchParams(chosen.map((key) => [key, view[key]]))}`;
}

function currentView() {
  return viewAt(location.hash);
}

/** @param {View} view */
function openIds(view) {
  return view.check.split(",").filter((id) => id);
}

/** The check that was opened last. @param {View} view */
function currentCheck(view) {
  return checksById.get(openIds(view).at(-1) ?? "");
}

/** Changes the view. `amend` adds no step to the history. @param {Partial<View>} change */
function go(change, amend = false) {
  const address = addressOf({ ...currentView(), ...change });
  if (amend) history.replaceState(null, "", address);
  else if (address !== addressOf(currentView())) history.pushState(null, "", address);
  draw();
}

/**
 * A link that can be copied or opened elsewhere, and that here acts without losing the view.
 * @template {Element} E
 * @param {E} element @param {Partial<View>} target @param {() => void} follow
 */
function asLink(element, target, follow) {
  element.setAttribute("href", addressOf({ ...DEFAULT_VIEW, ...target }));
  element.addEventListener("click", (event) => {
    const { ctrlKey, metaKey, shiftKey } = /** @type {MouseEvent} */ (event);
    if (ctrlKey || metaKey || shiftKey) return;
    event.preventDefault();
    follow();
  });
  return element;
}

/** @template {Element} E @param {E} element @param {Check} check */
function linkToCheck(element, check) {
  return asLink(element, { check: check.id }, () => {
    const isListed = matcher(currentView())(check);
    go({ check: check.id, at: "", ...(isListed ? {} : NO_FILTER) });
    revealRow(check);
  });
}

/** A line's name, as a link if the page quotes its file. @param {Place} place */
function linkToLine(place) {
  const at = placeName(place);
  if (!sources.has(place.file)) return h("span", { class: "muted" }, at);
  return asLink(h("a", {}, at), { at }, () => {
    go({ at });
    revealSource();
  });
}
