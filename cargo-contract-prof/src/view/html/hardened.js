// What `harden` has switched on, and what other limits on its overhead would.

const MODES = ["proved", "on", "sampled", "off"];

function drawHardened() {
  if (!page.hardened) return;
  const panel = (/** @type {string} */ heading, /** @type {Tally[]} */ tallies) =>
    h("div", {}, h("h3", {}, heading), ...tallies.map(tallyBar));
  const panels = [
    panel("Debug checks, by package", page.hardened.packages),
    panel("Those that the run reached, by the limit on overhead", page.hardened.limits),
  ];
  byId("hardened").append(h("div", { class: "panels" }, ...panels));
  byId("hardened").hidden = false;
}

/** @param {Tally} tally */
function tallyBar({ name, modes }) {
  const present = MODES.filter((mode) => modes[mode]);
  const counts = present.map((mode) => `${modes[mode]} ${mode}`).join(", ");
  const parts = present.map((mode) => h("span", { class: `mode-${mode}`, style: `flex-grow:${modes[mode]}` }));
  return h("div", { class: "tally" }, h("p", {}, `${name}: `, h("span", { class: "muted" }, counts)), h("div", { class: "split" }, ...parts));
}
