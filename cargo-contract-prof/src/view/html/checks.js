// The table of checks, and the details that a row opens.

/** @typedef {{name: string, figure?: boolean, key?: (check: Check) => string | number}} Column */

/** @type {Column[]} */
const COLUMNS = [
  { name: "Check", key: (check) => title(check) },
  { name: "Place", key: (check) => `${check.file}:${String(check.line).padStart(10, "0")}` },
  { name: "Evaluations", figure: true, key: (check) => check.measure.evaluations[0] },
  { name: "Time", figure: true, key: (check) => check.measure.time[0] },
  { name: "Share", figure: true },
  { name: page.extent },
  { name: "Solver", figure: true, key: (check) => check.measure.solver[0] },
  { name: "Break-even", figure: true, key: (check) => check.measure.breakEven[0] },
  { name: "Verdict", key: (check) => page.verdicts.findIndex((it) => it.name === check.measure.verdict) },
];

/** @type {Pager<Check>} */
const rows = new Pager(byId("rows"), byId("more-rows"), 100);
let order = { column: COLUMNS[3], descending: true };

function setUpChecks() {
  for (const column of COLUMNS) {
    const button = column.key && h("button", { type: "button" }, column.name);
    button?.addEventListener("click", () => {
      order = { column, descending: order.column === column ? !order.descending : !!column.figure };
      drawRows();
    });
    byId("columns").append(h("th", { scope: "col", class: column.figure ? "figure" : "" }, button ?? column.name));
  }
  for (const { name, count } of page.verdicts) byId("verdict").append(h("option", { value: name }, `${name} (${count})`));
  for (const id of ["filter", "verdict"]) byId(id).addEventListener("input", drawRows);
  drawRows();
}

function drawRows() {
  const [words, verdict] = [control("filter").value.toLowerCase().split(" "), control("verdict").value];
  const sign = order.descending ? -1 : 1;
  const matches = page.checks
    .filter((check) => {
      const text = `${title(check)} ${check.function} ${placeName(check)} ${check.measure.outcome} ${check.id}`.toLowerCase();
      return (!verdict || check.measure.verdict === verdict) && words.every((word) => text.includes(word));
    })
    .map((check) => ({ check, key: order.column.key?.(check) ?? 0 }))
    .sort((a, b) => sign * (Number(a.key > b.key) - Number(a.key < b.key)))
    .map(({ check }) => check);
  rows.show(matches, checkRow);
  byId("matches").textContent = `${matches.length.toLocaleString("en")} of ${page.checks.length.toLocaleString("en")}`;
  COLUMNS.forEach((column, at) => {
    const direction = order.descending ? "descending" : "ascending";
    byId("columns").children[at].ariaSort = column === order.column ? direction : null;
  });
}

/** @param {Check} check */
function checkRow(check) {
  const { measure } = check;
  const figure = (/** @type {string} */ text) => h("td", { class: "figure" }, text);
  const name = [h("span", { class: "muted" }, check.kind), " ", h("code", {}, check.condition)];
  const button = h("button", { type: "button", id: `open-${check.id}`, "aria-expanded": "false" }, ...name);
  const row = h(
    "tr",
    { class: "check" },
    h("td", { class: "name" }, button),
    h("td", { class: "place muted" }, placeName(check)),
    figure(measure.evaluations[1]),
    figure(measure.time[1]),
    figure(measure.share),
    h("td", {}, sparkline(check.spread)),
    figure(measure.solver[1]),
    figure(measure.breakEven[1]),
    h("td", {}, badge(measure)),
  );
  row.addEventListener("click", () => {
    const open = button.ariaExpanded === "true";
    button.ariaExpanded = String(!open);
    if (open) row.nextElementSibling?.remove();
    else row.after(h("tr", { class: "details" }, h("td", { colspan: COLUMNS.length }, details(check))));
  });
  return row;
}

/** Why a check goes or stays, and what to do about it. @param {Check} check */
function explanation(check) {
  return [
    ...check.explanations.flatMap(({ text, invariants }) => [
      prose(text),
      ...invariants.map((it) => h("p", { class: "invariant" }, "Invariant: ", h("code", {}, it))),
    ]),
    prose(check.advice),
    ...check.warnings.map((warning) => prose(`Warning: ${warning}`, "warning")),
  ];
}

/** @param {Check} check */
function details(check) {
  const heading = h("h3", {}, "In ", h("code", {}, check.function));
  const cost = [prose(`${check.overhead} ${check.payoff}`), histogram(check.bins, check.measure, 130)];
  return h(
    "div",
    {},
    h("div", { class: "panels" }, h("div", {}, heading, ...explanation(check)), h("div", {}, h("h3", {}, "Cost"), ...cost)),
    snippet(check, CONTEXT),
    check.sites.length > 0 && h("h3", {}, "Call sites ", h("span", { class: "muted" }, "estimated from the samples")),
    ...check.sites.map((site) => siteDetails(check, site)),
  );
}

/** @param {Check} check @param {Site} site */
function siteDetails(check, site) {
  const { evaluations, time, solver, breakEven } = site.measure;
  const figures = `Evaluations ${evaluations[1]}, time ${time[1]}, solver ${solver[1]}, break-even ${breakEven[1]}`;
  const words = [h("p", {}, placeName(site), " ", badge(site.measure)), prose(figures, "muted"), prose(site.grounds)];
  const chart = histogram(check.bins, site.measure, 70);
  return h("div", { class: "panels site" }, h("div", {}, ...words, snippet(site, 0)), chart);
}

/** Opens a check's row, and filters the table down to it if it is not on the page. @param {string} id */
function reveal(id) {
  const check = page.checks.find((it) => it.id === id);
  if (!check) return;
  if (!byId(`open-${id}`)) {
    [control("filter").value, control("verdict").value] = [id, ""];
    drawRows();
  }
  const button = byId(`open-${id}`);
  if (button.ariaExpanded !== "true") button.click();
  button.focus({ preventScroll: true });
  button.scrollIntoView();
}
