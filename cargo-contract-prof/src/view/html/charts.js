// The time split, the histograms and the break-even plot.

function splitBar() {
  const parts = page.split.filter((part) => part.ns > 0);
  const bars = parts.map((part) => h("span", { class: part.key, style: `flex-grow:${part.ns}` }));
  const legend = page.split.map((part) =>
    h("li", { class: part.key }, part.name, h("strong", {}, part.time), h("span", { class: "muted" }, part.share)),
  );
  return h("div", {}, h("div", { class: "split" }, ...bars), h("ul", { class: "legend" }, ...legend));
}

/** A histogram the size of a word. @param {number[]} counts */
function sparkline(counts) {
  const [step, height, tallest] = [7, 18, Math.max(1, ...counts)];
  const bars = counts.map((count, bin) => {
    const bar = count ? Math.max(2, (height * count) / tallest) : 0;
    return `M${bin * step} ${height}v${-bar}h${step - 1}v${bar}z`;
  });
  const width = counts.length * step;
  return svg("svg", { class: "spark", width, height, "aria-hidden": "true" }, svg("path", { d: bars.join("") }));
}

/** @param {string[]} bins @param {Measure} measure @param {number} height */
function histogram(bins, measure, height) {
  if (!measure.percentiles) return null;
  const [width, margin, base] = [480, 24, height - 18];
  const step = Math.min(56, (width - 2 * margin) / bins.length);
  const [tallest, labelEvery] = [Math.max(1, ...measure.counts), Math.ceil(52 / step)];
  const chart = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": measure.percentiles });
  measure.counts.forEach((count, bin) => {
    const [x, bar] = [margin + bin * step, count ? Math.max(2, ((base - 4) * count) / tallest) : 0];
    const tip = svg("title", {}, `Up to ${bins[bin]}: about ${count.toLocaleString("en")} evaluations`);
    chart.append(svg("rect", { class: "bar", x: x + 1, y: base - bar, width: step - 2, height: bar }, tip));
    if (bin % labelEvery === 0) chart.append(svg("text", { x: x + step, y: height - 3 }, bins[bin]));
  });
  chart.append(svg("path", { class: "axis", d: `M${margin} ${base}h${bins.length * step}` }));
  return h("figure", { class: "histogram" }, chart, h("figcaption", { class: "muted" }, measure.percentiles));
}

/** Maps powers of ten to pixels. @param {number[]} powers @param {number} from @param {number} to */
function logScale(powers, from, to) {
  const least = Math.floor(powers.reduce((a, b) => Math.min(a, b)) - 0.05);
  const most = Math.ceil(powers.reduce((a, b) => Math.max(a, b)) + 0.05);
  const every = Math.ceil((most - least) / 7);
  const ticks = page.decades.map((_, power) => power).filter((it) => it >= least && it <= most && it % every === 0);
  const at = (/** @type {number} */ power) => from + ((to - from) * (power - least)) / (most - least);
  return { least, most, ticks, at };
}

function breakEvenPlot() {
  const points = page.checks
    .filter(({ measure }) => measure.solver[0] > 0 && measure.time[0] > 0)
    .map((check) => ({
      check,
      cost: Math.log10(check.measure.solver[0]),
      stake: Math.log10(check.measure.time[0] * Math.max(1, page.horizon)),
    }));
  if (points.length === 0) return h("p", { class: "muted" }, "The solver worked on no check that this run evaluated.");

  const [left, right, top, bottom] = [74, 500, 10, 204];
  const x = logScale(points.map((point) => point.cost), left, right);
  const y = logScale(points.flatMap((point) => [point.stake, point.cost]), bottom, top);
  const label = "Each check's time over the horizon, against the solver's time on it";
  const plot = svg("svg", { viewBox: "0 0 530 242", role: "img", "aria-label": label });
  for (const power of x.ticks) {
    plot.append(svg("path", { class: "grid", d: `M${x.at(power)} ${top}V${bottom}` }));
    plot.append(svg("text", { x: x.at(power), y: bottom + 15 }, page.decades[power]));
  }
  for (const power of y.ticks) {
    plot.append(svg("path", { class: "grid", d: `M${left} ${y.at(power)}H${right}` }));
    plot.append(svg("text", { class: "end", x: left - 6, y: y.at(power) + 4 }, page.decades[power]));
  }
  const stakeAxis = `translate(11 ${(top + bottom) / 2}) rotate(-90)`;
  plot.append(
    svg("text", { x: (left + right) / 2, y: bottom + 34 }, "solver time"),
    svg("text", { transform: stakeAxis }, `check time in ${page.horizonText}`),
  );

  // Points come costliest first. One that would hide behind another of its kind is left out.
  const drawn = new Set();
  const radius = points.length > 200 ? 2.5 : 4.5;
  for (const { check, cost, stake } of points) {
    const [cx, cy] = [x.at(cost), y.at(stake)];
    const kind = ["pruned", "guarded"].includes(check.measure.verdict) ? "gone" : "kept";
    const cell = [Math.round(cx / radius), Math.round(cy / radius), kind].join();
    if (drawn.has(cell)) continue;
    drawn.add(cell);
    const tip = svg("title", {}, `${title(check)}\n${placeName(check)}: ${check.measure.outcome}`);
    plot.append(svg("a", { href: `#${check.id}`, tabindex: -1 }, svg("circle", { class: kind, cx, cy, r: radius }, tip)));
  }
  plot.append(svg("path", { class: "axis even", d: `M${left} ${y.at(x.least)}L${right} ${y.at(x.most)}` }));
  const key = "Above the dashed line, a proof pays. Filled: pruned or guarded. Hollow: kept.";
  return h("figure", {}, plot, h("figcaption", { class: "muted" }, key));
}
