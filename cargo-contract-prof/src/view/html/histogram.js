// The times of single evaluations: the size of a word in the table, and in full in an open row.

/** So many call sites, the costliest, get bars and a colour of their own. */
const OVERLAID_SITES = 4;
const FRAME = { width: 640, height: 290, left: 62, right: 622, top: 40, bottom: 244 };
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @typedef {{ticks: number[], y: (count: number) => number}} CountScale */

/** With the letters that the table uses. @param {number} count */
function brief(count) {
  return COMPACT.format(count).replace("K", "k").replace("B", "G");
}

/** @param {number[]} counts */
function sparkline(counts) {
  const [step, height, tallest] = [7, 18, Math.max(1, ...counts)];
  const bars = counts.map((count, bin) => {
    const bar = count ? Math.max(2, (height * count) / tallest) : 0;
    return `M${bin * step} ${height}v${-bar}h${step - 1}v${bar}z`;
  });
  const width = counts.length * step;
  return svg("svg", { class: "spark", width, height, "aria-hidden": "true" }, svg("path", { d: bars.join("") }));
}

/** The sites that a check's histogram shows. A lone one would only repeat the check. @param {Check} check */
function overlaidSites(check) {
  const sampled = check.sites.filter((site) => site.measure.percentiles);
  return sampled.length > 1 ? sampled.slice(0, OVERLAID_SITES) : [];
}

/** @param {Check} check @param {Site} site */
function swatch(check, site) {
  const at = overlaidSites(check).indexOf(site);
  return at >= 0 && h("span", { class: `swatch series${at}` });
}

/** Whether some of its times are too short for the clock. @param {Check} check */
function isCoarse(check) {
  return check.bins[0][0] <= page.resolution[0];
}

/** @param {Check} check */
function histogram(check) {
  if (!check.measure.percentiles) return null;
  const sites = overlaidSites(check);
  const chart = h("div", {}, histogramChart(check, linearCounts));
  const logarithmic = /** @type {HTMLInputElement} */ (h("input", { type: "checkbox" }));
  logarithmic.addEventListener("change", () => {
    chart.replaceChildren(histogramChart(check, logarithmic.checked ? logarithmicCounts : linearCounts));
  });
  const key = sites.map((site) => h("li", {}, swatch(check, site), placeName(site)));
  const caption = `From ${check.samples}: ${check.measure.percentiles}.`;
  return h(
    "figure",
    { class: `histogram ${sites.length > 0 ? "overlaid" : ""}` },
    h(
      "div",
      { class: "toolbar" },
      h("ul", { class: "key" }, h("li", {}, h("span", { class: "swatch whole" }), "all calls"), ...key),
      h("label", {}, logarithmic, " log counts"),
    ),
    chart,
    h("figcaption", { class: "muted" }, caption, isCoarse(check) && ` The clock is vague below ${page.resolution[1]} (shaded).`),
    h("details", {}, h("summary", {}, "Counts as a table"), countsTable(check, sites)),
  );
}

/** Round steps from zero. @param {number} tallest @returns {CountScale} */
function linearCounts(tallest) {
  const decade = 10 ** Math.floor(Math.log10(Math.max(1, tallest / 4)));
  const step = decade * ([1, 2, 5].find((it) => tallest <= 4 * it * decade) ?? 10);
  const ticks = Array.from({ length: Math.ceil(tallest / step) + 1 }, (_, at) => at * step);
  return { ticks, y: (count) => heightAt(count / ticks[ticks.length - 1]) };
}

/** Shows the slow tail. A count of one stands a little above the base. @param {number} tallest @returns {CountScale} */
function logarithmicCounts(tallest) {
  const decades = Math.max(1, Math.ceil(Math.log10(tallest)));
  const ticks = Array.from({ length: decades + 1 }, (_, power) => 10 ** power);
  return { ticks, y: (count) => heightAt((Math.log10(count) + 0.3) / (decades + 0.3)) };
}

/** @param {number} fraction */
function heightAt(fraction) {
  return FRAME.bottom - fraction * (FRAME.bottom - FRAME.top);
}

/** @param {Check} check @param {(tallest: number) => CountScale} scaleFor */
function histogramChart(check, scaleFor) {
  const { left, right, top, bottom } = FRAME;
  const sites = overlaidSites(check);
  const scale = scaleFor(Math.max(1, ...[check, ...sites].flatMap((it) => it.measure.counts)));
  const step = Math.min(70, (right - left) / check.bins.length);
  const start = (left + right - step * check.bins.length) / 2;
  const x = (/** @type {number} */ ns) => start + step * binPosition(check.bins, ns);
  /** No bin that holds anything looks empty. @type {(style: string, count: number, x: number, width: number) => Child} */
  const bar = (style, count, x, width) => {
    const y = Math.min(scale.y(count), bottom - 1.5);
    return count > 0 && svg("rect", { class: style, x, y, width, height: bottom - y });
  };

  const label = `Evaluations by their time: ${check.measure.percentiles}`;
  const chart = svg("svg", { viewBox: `0 0 ${FRAME.width} ${FRAME.height}`, role: "img", "aria-label": label });
  if (isCoarse(check)) {
    chart.append(svg("rect", { class: "vague", x: left, y: top, width: x(page.resolution[0]) - left, height: bottom - top }));
  }
  for (const tick of scale.ticks) {
    const y = scale.y(tick);
    chart.append(svg("path", { class: "grid", d: `M${left} ${y}H${right}` }));
    chart.append(svg("text", { class: "end count-tick", x: left - 6, y: y + 4 }, brief(tick)));
  }
  chart.append(...landmarkLines(check, x));
  check.bins.forEach(([, name], bin) => {
    const [from, count, inner] = [start + bin * step, check.measure.counts[bin], (step - 6) / sites.length];
    fill(chart, {}, [
      bar("bar whole", count, from + 1, step - 2),
      ...sites.map((site, at) => bar(`bar series${at}`, site.measure.counts[bin], from + 3 + at * inner, inner - 0.5)),
      count > 0 && svg("text", { class: "count", x: from + step / 2, y: scale.y(count) - 5 }, brief(count)),
      svg("path", { class: "axis", d: `M${from + step} ${bottom}v4` }),
      (check.bins.length - 1 - bin) % Math.ceil(54 / step) === 0 && svg("text", { x: from + step, y: bottom + 17 }, name),
    ]);
  });
  return fill(chart, {}, [
    svg("path", { class: "axis", d: `M${left} ${top}V${bottom}H${right}` }),
    svg("text", { class: "title", x: (left + right) / 2, y: bottom + 39 }, "time of one evaluation (log scale)"),
    svg("text", { class: "title", transform: `translate(12 ${(top + bottom) / 2}) rotate(-90)` }, "evaluations"),
  ]);
}

/** Where a time lies on the axis, in bins. @param {Time[]} bins @param {number} ns */
function binPosition(bins, ns) {
  const bin = bins.findIndex(([edge]) => ns <= edge);
  if (bin <= 0) return bin < 0 ? bins.length : ns / bins[0][0];
  const [lower, upper] = [bins[bin - 1][0], bins[bin][0]];
  return bin + Math.log(ns / lower) / Math.log(upper / lower);
}

/** Marks the percentiles. Those that fall together share a label. @param {Check} check @param {(ns: number) => number} x */
function landmarkLines(check, x) {
  /** @type {{names: string[], at: number}[]} */
  const labels = [];
  const lines = check.landmarks.slice(0, -1).map(([name, ns]) => {
    const last = labels.at(-1);
    if (last && x(ns) - last.at < 32 * last.names.length) last.names.push(name);
    else labels.push({ names: [name], at: x(ns) });
    return svg("path", { class: "landmark", d: `M${x(ns)} 16V${FRAME.bottom}` });
  });
  return [...lines, ...labels.map(({ names, at }) => svg("text", { x: at, y: 11 }, names.join(", ")))];
}

/** @param {Check} check @param {Site[]} sites */
function countsTable(check, sites) {
  const cell = (/** @type {string} */ tag, /** @type {string} */ text) => h(tag, { class: "figure" }, text);
  const names = ["Up to", "All calls", ...sites.map(placeName)];
  const rows = check.bins.map(([, name], bin) =>
    h("tr", {}, cell("th", name), ...[check, ...sites].map((it) => cell("td", exact(it.measure.counts[bin])))),
  );
  return h("table", { class: "counts" }, h("tr", {}, ...names.map((name) => cell("th", name))), ...rows);
}
