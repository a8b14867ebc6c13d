// Source lines, annotated with their checks and with the pruned build's rewrite.

const CONTEXT = 3;
/** The source view draws so many lines each way at a time. */
const SOURCE_STEP = 300;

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

/** @param {Source} source @param {number[]} lines @param {number} marked */
function sourceLines(source, lines, marked) {
  return lines.map((number, at) => {
    const [original, rewritten] = [source.lines[number - 1], source.rewritten.get(number)];
    const notes = (source.checks.get(number) ?? []).map((check) =>
      linkToCheck(h("a", { title: title(check) }, check.measure.time[1], " ", badge(check.finding)), check),
    );
    const row = (/** @type {string} */ tag, /** @type {string} */ sign, /** @type {Child[]} */ ...content) =>
      h(tag, { class: "line" }, h("span", { class: "number" }, `${number} ${sign}`), ...content);
    const [tag, sign] = rewritten === undefined ? ["div", " "] : ["del", "-"];
    return h(
      "div",
      { class: `${at > 0 && lines[at - 1] < number - 1 ? "gap" : ""} ${number === marked ? "marked" : ""}`, tabindex: -1 },
      original !== undefined && row(tag, sign, h("code", {}, original), h("span", { class: "notes" }, ...notes)),
      rewritten !== undefined && row("ins", "+", h("code", {}, rewritten)),
    );
  });
}

/** Says what a rewrite's comments stand for, if some of these lines have one. @param {Source} source @param {number[]} lines */
function diffKey(source, lines) {
  return lines.some((line) => source.rewritten.has(line)) && prose(page.diffKey, "muted diff-key");
}

/** The lines around a check. @param {Place} place */
function snippet(place) {
  const source = sources.get(place.file);
  if (!source) return null;
  const lines = linesAround(source, [place.line]);
  return h("div", {}, h("div", { class: "code" }, ...sourceLines(source, lines, place.line)), diffKey(source, lines));
}

/** The line of a call. @param {Place} place */
function callLine(place) {
  const source = sources.get(place.file);
  return source && h("div", { class: "code" }, ...sourceLines(source, linesAround(source, [place.line], 0), 0));
}

function setUpSource() {
  byId("source").hidden = sources.size === 0;
  for (const path of sources.keys()) byId("file").append(h("option", { value: path }, path));
  byId("file").addEventListener("change", () => go({ at: `${control("file").value}:0` }));
  byId("excerpt").addEventListener("change", () => drawSource(currentView()));
}

/** The line that the address names, or else that of the open check. @param {View} view @returns {Place} */
function placeInSource(view) {
  const [, file = "", line = 0] = view.at.match(/^(.*):(\d+)$/) ?? [];
  const costliest = { file: page.checks.find((check) => sources.has(check.file))?.file ?? "", line: 0 };
  return [{ file, line: Number(line) }, currentCheck(view)].find((it) => it && sources.has(it.file)) ?? costliest;
}

/** @param {View} view */
function drawSource(view) {
  const place = placeInSource(view);
  const source = sources.get(place.file);
  if (!source) return;
  control("file").value = place.file;
  const excerpt = control("excerpt").value;
  const centres = excerpt === "all" ? source.lines.map((_, at) => at + 1) : [...source.rewritten.keys()];
  const marked = place.line > 0 ? [place.line] : [];
  const checks = excerpt === "checks" ? [...source.checks.keys()] : [];
  const lines = linesAround(source, [...centres, ...checks, ...marked], excerpt === "checks" ? CONTEXT : 0);
  const box = byId("lines");
  /** Draws a stretch of the lines, and returns their elements. @type {(from: number, to: number) => HTMLElement[]} */
  const show = (from, to) => {
    const drawn = sourceLines(source, lines.slice(from, to), place.line);
    const earlier = Math.max(0, from - SOURCE_STEP);
    box.replaceChildren();
    fill(box, {}, [
      from > 0 && button("Show earlier lines", () => show(earlier, to)[from - 1 - earlier].focus()),
      ...drawn,
      to < lines.length && button("Show more lines", () => show(from, to + SOURCE_STEP)[to - from].focus()),
      lines.length === 0 && h("p", { class: "muted" }, "No such lines in this file."),
    ]);
    return drawn;
  };
  const from = Math.max(0, lines.indexOf(place.line) - SOURCE_STEP / 2);
  const line = show(from, from + SOURCE_STEP).find((it) => it.classList.contains("marked"));
  box.scrollTop = line ? line.offsetTop - box.clientHeight / 3 : 0;
  byId("source-key").replaceChildren(diffKey(source, lines) || "");
}

function revealSource() {
  byId("source").scrollIntoView();
  /** @type {HTMLElement | null} */ (byId("lines").querySelector(".marked"))?.focus({ preventScroll: true });
}
