// What the steps of a browser test use to act as a reader would.

/** @param {string} selector */
function all(selector) {
  return /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
}

/** @param {string} selector */
function texts(selector) {
  return all(selector).map((element) => element.textContent);
}

/** Clicks the first match whose text holds something. @param {string} selector */
function click(selector, text = "") {
  const element = all(selector).find((it) => it.textContent?.includes(text));
  if (!element) throw new Error(`no ${selector} with ${text}`);
  element.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
}

/** Sets an input or a select. @param {string} id @param {string} value */
function choose(id, value) {
  control(id).value = value;
  control(id).dispatchEvent(new Event(control(id).tagName === "SELECT" ? "change" : "input"));
}

/** Presses Back or Forward. @param {number} steps */
function travel(steps) {
  history.go(steps);
  return new Promise((arrived) => addEventListener("hashchange", arrived, { once: true }));
}

/** Replaces the page by the outcome of the steps, as JSON. @param {() => Promise<unknown>} steps */
async function reportOn(steps) {
  // While a page loads, a change of its address adds nothing to the history.
  await new Promise((loaded) => addEventListener("load", () => setTimeout(loaded)));
  const seen = JSON.stringify(await steps().catch(String));
  document.documentElement.textContent = seen.replace(/[<>&]/g, (it) => `\\u00${it.charCodeAt(0).toString(16)}`);
}
