// Source lines, annotated with their checks and with the pruned build's rewrite.

const CONTEXT = 3;

const sources = new Map(
  page.files.map((file) => {
    const checks = /** @type {Map<number, Check[]>} */ (new Map());
    return [file.path, { lines: file.lines, rewritten: new Map(file.rewritten), checks }];
  }),
);
for (const check of page.checks) {
  const checks = sources.get(check.file)?.checks;
  if (checks && !checks.get(check.line)?.push(check)) checks.set(check.line, [check]);
}

/** @typedef {NonNullable<ReturnType<typeof sources.get>>} Source */

/** The numbers of the lines near some others. @param {Source} source @param {Iterable<number>} centres */
function linesAround(source, centres, context = CONTEXT) {
  const near = /** @type {Set<number>} */ (new Set());
  for (const centre of centres) {
    for (let line = Math.max(1, centre - context); line <= centre + context; line++) {
      if (line <= source.lines.length || source.rewritten.has(line)) near.add(line);
    }
  }
  return [...near].sort((a, b) => a - b);
}

/** @param {Source} source @param {number} number @param {boolean} afterGap @param {boolean} [marked] */
function sourceLine(source, number, afterGap, marked) {
  const [original, rewritten] = [source.lines[number - 1], source.rewritten.get(number)];
  const notes = (source.checks.get(number) ?? []).map((check) =>
    h("a", { href: `#${check.id}`, title: title(check) }, check.measure.time[1], " ", badge(check.measure)),
  );
  const row = (/** @type {string} */ tag, /** @type {string} */ sign, /** @type {Child[]} */ ...content) =>
    h(tag, { class: "line" }, h("span", { class: "number" }, `${number} ${sign}`), ...content);
  const [tag, sign] = rewritten === undefined ? ["div", " "] : ["del", "-"];
  return h(
    "div",
    { class: `${afterGap ? "gap" : ""} ${marked ? "marked" : ""}` },
    original !== undefined && row(tag, sign, h("code", {}, original), h("span", { class: "notes" }, ...notes)),
    rewritten !== undefined && row("ins", "+", h("code", {}, rewritten)),
  );
}

/** The lines around a check or a call. @param {Place} place @param {number} context */
function snippet(place, context) {
  const source = sources.get(place.file);
  if (!source) return null;
  const lines = linesAround(source, [place.line], context);
  return h("div", { class: "code" }, ...lines.map((it) => sourceLine(source, it, false, context > 0 && it === place.line)));
}

function setUpSource() {
  byId("source").hidden = sources.size === 0;
  /** @type {Pager<number>} */
  const pager = new Pager(byId("lines"), byId("more-lines"), 300);
  const draw = () => {
    const source = sources.get(control("file").value);
    if (!source) return;
    const excerpt = control("excerpt").value;
    const centres = [...source.rewritten.keys()];
    if (excerpt === "checks") for (const line of source.checks.keys()) centres.push(line);
    if (excerpt === "all") source.lines.forEach((_, at) => centres.push(at + 1));
    const lines = linesAround(source, centres, excerpt === "checks" ? CONTEXT : 0);
    const shown = new Set(lines);
    pager.show(lines, (line) => sourceLine(source, line, line > lines[0] && !shown.has(line - 1)));
    if (lines.length === 0) pager.list.append(h("p", { class: "muted" }, "No such lines in this file."));
  };
  for (const path of sources.keys()) byId("file").append(h("option", { value: path }, path));
  const costliest = page.checks.find((check) => sources.has(check.file));
  if (costliest) control("file").value = costliest.file;
  for (const id of ["file", "excerpt"]) byId(id).addEventListener("change", draw);
  draw();
}
