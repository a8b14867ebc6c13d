// What an open row shows.

/** Why a check goes or stays, and what to do about it. @param {Check} check */
function explanation(check) {
  const fact = (/** @type {Fact} */ { text, file, line }) =>
    h("li", {}, ...withCode(text), " ", file !== undefined && line !== undefined && linkToLine({ file, line }));
  const invariant = (/** @type {string} */ text) => h("li", {}, "Invariant: ", h("code", {}, text));
  return [
    ...check.explanations.flatMap(({ text, invariants, facts }) => [
      prose(text),
      invariants.length + facts.length > 0 && h("ul", { class: "facts" }, ...invariants.map(invariant), ...facts.map(fact)),
    ]),
    prose(check.advice),
    ...check.warnings.map((warning) => prose(`Warning: ${warning}`, "warning")),
  ];
}

/** @param {Check} check */
function details(check) {
  const heading = h("h3", {}, "In ", h("code", {}, check.function), " at ", linkToLine(check));
  const cost = prose(`${check.overhead} ${check.payoff}`);
  const panels = [
    h("div", {}, heading, ...explanation(check), snippet(check)),
    cost && h("div", {}, h("h3", {}, "Cost"), cost, histogram(check)),
  ];
  return h(
    "div",
    {},
    h("div", { class: "panels" }, ...panels),
    check.sites.length > 0 && h("h3", {}, "Call sites ", h("span", { class: "muted" }, "estimated from the samples")),
    ...check.sites.map((site) => siteDetails(check, site)),
    check.unplaced && siteRow(["Callers that the samples do not show"], check.unplaced),
  );
}

/** @param {Check} check @param {Site} site */
function siteDetails(check, site) {
  const grounds = site.finding.grounds !== check.finding.grounds && prose(site.finding.grounds);
  const name = [swatch(check, site), linkToLine(site), " ", badge(site.finding)];
  return fill(siteRow(name, site.measure), {}, [grounds, callLine(site)]);
}

/** A figure that a site lacks is left out. @param {Child[]} name @param {Measure} measure */
function siteRow(name, measure) {
  const figures = COLUMNS.flatMap((column) => {
    const [number, text] = column.figure ? measure[column.figure] : [null];
    return number === null ? [] : [h("span", { "data-label": column.name }, text)];
  });
  return h("div", { class: "site" }, h("div", { class: "toolbar" }, h("p", {}, ...name), ...figures));
}
