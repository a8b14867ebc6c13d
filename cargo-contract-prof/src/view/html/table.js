// The table of checks: which are listed, in what order, and which are open.

/**
 * @typedef {object} Column
 * @property {string} name
 * @property {"evaluations" | "time" | "share" | "solver" | "breakEven"} [figure]
 * @property {(check: Check) => string | number} [key] What it sorts by, unless that is its figure.
 */

/** @type {Column[]} */
const COLUMNS = [
  { name: "Check", key: title },
  { name: "Place", key: (check) => `${check.file}:${String(check.line).padStart(10, "0")}` },
  { name: "Evaluations", figure: "evaluations" },
  { name: "Time", figure: "time" },
  { name: "Share", figure: "share" },
  { name: page.extent },
  { name: "Solver", figure: "solver" },
  { name: "Break-even", figure: "breakEven" },
  { name: "Verdict", key: (check) => page.verdicts.findIndex((it) => it.name === check.finding.verdict) },
];
const NO_FILTER = { filter: "", verdict: "", package: "" };
const CHOICES = /** @type {const} */ (["verdict", "package", "group"]);

/** The rows that are drawn: for which choices, and how many of each group. */
const listed = { choices: "", counts: /** @type {Map<string, number>} */ (new Map()) };

function setUpTable() {
  for (const column of COLUMNS) {
    const sort = column.name.toLowerCase();
    const choose = () => {
      const view = currentView();
      const isDescending = view.sort === sort ? view.order !== "descending" : column.figure;
      go({ sort, order: isDescending ? "descending" : "ascending" });
    };
    const heading = column.key || column.figure ? button(column.name, choose) : column.name;
    byId("columns").append(h("th", { scope: "col", class: column.figure ? "figure" : column.key ? "" : "spread" }, heading));
  }
  for (const { name, count } of page.verdicts) byId("verdict").append(h("option", { value: name }, `${name} (${count})`));
  for (const { name } of page.packages) byId("package").append(h("option", { value: name }, name));
  byId("package").hidden = byId("group").hidden = page.packages.length < 2;
  for (const key of CHOICES) byId(key).addEventListener("change", () => go({ [key]: control(key).value }));
  // One stretch of typing is one step in the history.
  byId("filter").addEventListener("input", () => {
    go({ filter: control("filter").value }, history.state === "typing");
    history.replaceState("typing", "");
  });
}

/** @param {View} view */
function matcher(view) {
  const words = view.filter.toLowerCase().split(/\s+/).filter((word) => word);
  return (/** @type {Check} */ check) => {
    if (view.verdict && check.finding.verdict !== view.verdict) return false;
    if (view.package && check.package !== view.package) return false;
    if (words.length === 0) return true;
    const reasons = [check, ...check.sites].map(({ finding }) => finding.grounds);
    const names = [`${check.kind}!`, title(check), check.function, check.package, placeName(check), check.id];
    const text = [...names, check.finding.outcome, check.mode, ...reasons].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  };
}

/** Checks without the figure come last, whichever way it is sorted. @param {Check[]} checks @param {View} view */
function sorted(checks, view) {
  const { key, figure } = COLUMNS.find((it) => it.name.toLowerCase() === view.sort) ?? {};
  const sign = view.order === "descending" ? -1 : 1;
  return checks
    .map((check) => ({ check, by: key?.(check) ?? (figure ? check.measure[figure][0] : null) }))
    .sort(({ by: a }, { by: b }) =>
      a === null || b === null ? Number(a === null) - Number(b === null) : sign * (Number(a > b) - Number(a < b)),
    )
    .map(({ check }) => check);
}

/** @param {View} view */
function drawTable(view) {
  for (const key of /** @type {const} */ (["filter", ...CHOICES])) control(key).value = view[key];
  COLUMNS.forEach((column, at) => {
    byId("columns").children[at].ariaSort = column.name.toLowerCase() === view.sort ? view.order : null;
  });
  const open = new Set(openIds(view));
  const choices = addressOf({ ...view, check: "", at: "" });
  if (choices !== listed.choices) listed.counts.clear();
  if (choices !== listed.choices || [...open].some((id) => !byId(`open-${id}`))) drawRows(view);
  listed.choices = choices;
  openRows(open);
}

/** @param {View} view */
function drawRows(view) {
  const matches = sorted(page.checks.filter(matcher(view)), view);
  const groups = view.group === "package" ? page.packages : [{ name: "", summary: "" }];
  const members = Map.groupBy(matches, (check) => (view.group === "package" ? check.package : ""));
  const bodies = groups.flatMap((group) => {
    const checks = members.get(group.name);
    return checks ? [groupRows(group, checks, new Set(openIds(view)))] : [];
  });
  byId("checks").replaceChildren(byId("heading"), ...bodies);
  byId("matches").textContent = `${exact(matches.length)} of ${exact(page.checks.length)}`;
  byId("no-matches").hidden = matches.length > 0 || page.checks.length === 0;
}

/** The first of a group's checks, and any later one that is open. @param {Page["packages"][0]} group @param {Check[]} checks @param {Set<string>} open */
function groupRows({ name, summary }, checks, open) {
  const count = listed.counts.get(name) ?? (name ? 15 : 100);
  const shown = checks.filter((check, at) => at < count || open.has(check.id));
  const wide = (/** @type {string} */ tag, /** @type {Child[]} */ ...content) =>
    h("tr", { class: "wide" }, h(tag, { colspan: COLUMNS.length }, ...content));
  const more = () => {
    listed.counts.set(name, count + 100);
    drawRows(currentView());
    openRows(new Set(openIds(currentView())));
    byId(`open-${checks[count].id}`).focus();
  };
  return h(
    "tbody",
    {},
    name && wide("th", h("strong", { class: "package" }, name), ` ${summary}`),
    ...shown.map(checkRow),
    shown.length < checks.length && wide("td", button(`Show more checks (${exact(checks.length - shown.length)} left)`, more, { class: "more" })),
  );
}

/** @param {Check} check */
function checkRow(check) {
  const name = [h("span", { class: "muted" }, check.kind), " ", h("code", {}, check.condition)];
  const link = linkToCheck(h("a", { class: "link", "aria-label": `Link to ${title(check)}` }, "#"), check);
  const figures = COLUMNS.slice(2, -1).map((column) => {
    if (!column.figure) return h("td", { class: "spread" }, sparkline(check.spread));
    const [number, text] = check.measure[column.figure];
    return h("td", { class: number === null ? "figure none" : "figure", "data-label": column.name }, text);
  });
  const row = h(
    "tr",
    { class: "check" },
    h("td", { class: "name" }, h("div", {}, h("button", { type: "button", id: `open-${check.id}`, value: check.id }, ...name), link)),
    h("td", { class: "place muted" }, h("span", { title: placeName(check) }, placeName(check))),
    ...figures,
    h("td", { class: "verdict" }, badge(check.finding), check.mode && h("span", { class: "badge" }, check.mode)),
  );
  row.addEventListener("click", ({ target }) => {
    if (target === link) return;
    const open = openIds(currentView());
    const others = open.filter((id) => id !== check.id && checksById.has(id));
    go({ check: (open.includes(check.id) ? others : [...others, check.id]).join(","), at: "" });
  });
  return row;
}

/** Opens these rows and closes the others. @param {Set<string>} open */
function openRows(open) {
  for (const toggle of byId("checks").querySelectorAll("button[value]")) {
    const [row, check] = [toggle.closest("tr"), checksById.get(toggle.getAttribute("value") ?? "")];
    if (!row || !check) continue;
    const [wasOpen, isOpen] = [toggle.ariaExpanded === "true", open.has(check.id)];
    toggle.ariaExpanded = String(isOpen);
    if (wasOpen && !isOpen) row.nextElementSibling?.remove();
    if (isOpen && !wasOpen) row.after(h("tr", { class: "wide details" }, h("td", { colspan: COLUMNS.length }, details(check))));
  }
}

/** @param {Check} check */
function revealRow(check) {
  const toggle = document.getElementById(`open-${check.id}`);
  toggle?.focus({ preventScroll: true });
  toggle?.scrollIntoView();
}
