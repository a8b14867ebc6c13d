// The split of the run's time, and the plot of what proofs cost against what they may save.

/** @typedef {{x: number, y: number, checks: Check[]}} Marker */

function splitBar() {
  const parts = page.split.filter((part) => part.ns > 0);
  const bars = parts.map((part) => h("span", { class: part.key, style: `flex-grow:${part.ns}` }));
  const legend = page.split.map((part) =>
    h("li", { class: part.key }, part.name, h("strong", {}, part.time), h("span", { class: "muted" }, part.share)),
  );
  return h("div", {}, h("div", { class: "split" }, ...bars), h("ul", { class: "legend" }, ...legend));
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
  const points = page.checks.flatMap((check) => {
    const [[solver], [time]] = [check.measure.solver, check.measure.time];
    const saving = time ? Math.log10(time * Math.max(1, page.horizon)) : null;
    return solver ? [{ check, cost: Math.log10(solver), saving }] : [];
  });
  if (points.length === 0) return h("p", { class: "muted" }, "The solver worked on no check.");

  const hasIdle = points.some((point) => point.saving === null);
  const [left, right, top, base] = [74, 500, 12, 214];
  const [bottom, idleRow] = [hasIdle ? base - 34 : base, base - 13];
  const x = logScale(points.map((point) => point.cost), left, right);
  const y = logScale(points.flatMap((point) => [point.saving ?? point.cost, point.cost]), bottom, top);
  const label = "Each check's time over the horizon, against the solver's time on it";
  const plot = svg("svg", { viewBox: "0 0 530 252", role: "group", "aria-label": label });
  if (hasIdle) {
    plot.append(svg("rect", { class: "vague", x: left, y: idleRow - 12, width: right - left, height: 24 }));
    plot.append(svg("text", { class: "end", x: left - 6, y: idleRow + 4 }, "no time"));
  }
  for (const power of x.ticks) {
    plot.append(svg("path", { class: "grid", d: `M${x.at(power)} ${top}V${base}` }));
    plot.append(svg("text", { x: x.at(power), y: base + 15 }, page.decades[power]));
  }
  for (const power of y.ticks) {
    plot.append(svg("path", { class: "grid", d: `M${left} ${y.at(power)}H${right}` }));
    plot.append(svg("text", { class: "end", x: left - 6, y: y.at(power) + 4 }, page.decades[power]));
  }
  plot.append(
    svg("text", { class: "title", x: (left + right) / 2, y: base + 34 }, "solver time"),
    svg("text", { class: "title", transform: `translate(11 ${(top + base) / 2}) rotate(-90)` }, `check time in ${page.horizonText}`),
    svg("path", { class: "axis even", d: `M${left} ${y.at(x.least)}L${right} ${y.at(x.most)}` }),
  );

  const readout = h("ul", { id: "readout", "aria-live": "polite" });
  const placed = points.map(({ check, cost, saving }) => ({
    x: x.at(cost),
    y: saving === null ? idleRow : y.at(saving),
    checks: [check],
  }));
  plot.append(...joinOverlapping(placed).map((it) => marker(it, readout)));
  const key = [
    "Above the dashed line, a proof pays. Filled: pruned or guarded. Hollow: kept. A number stands for so many checks.",
    hasIdle && " The shaded row has those that cost solver time and never ran, or took no time that could be measured.",
  ];
  return h("figure", {}, plot, h("figcaption", { class: "muted" }, ...key), readout);
}

/** A point joins the first marker that it would touch. @param {Marker[]} points */
function joinOverlapping(points) {
  /** @type {Marker[]} */
  const markers = [];
  for (const point of points) {
    const near = markers.find((it) => Math.hypot(it.x - point.x, it.y - point.y) < 19);
    if (near) near.checks.push(...point.checks);
    else markers.push(point);
  }
  return markers;
}

/** One check opens its row. Several are listed under the plot. @param {Marker} marker @param {HTMLElement} readout */
function marker({ x, y, checks }, readout) {
  const MOST_LISTED = 20;
  const [first, isAlone] = [checks[0], checks.length === 1];
  const gone = checks.filter((check) => ["pruned", "guarded"].includes(check.finding.verdict)).length;
  const kind = gone === checks.length ? "gone" : gone === 0 ? "kept" : "mixed";
  const name = isAlone ? `${title(first)}, ${placeName(first)}: ${first.finding.outcome}` : `${checks.length} checks`;
  const link = svg(
    "a",
    { class: `marker ${kind}`, tabindex: 0 },
    svg("title", {}, name),
    svg("circle", { cx: x, cy: y, r: isAlone ? 4.5 : 9 }),
    !isAlone && svg("text", { x, y: y + 3 }, checks.length > 99 ? "99+" : String(checks.length)),
  );
  const list = () => {
    const item = (/** @type {Check} */ check) =>
      h("li", {}, linkToCheck(h("a", {}, h("code", {}, title(check))), check), ` ${placeName(check)} `, badge(check.finding));
    readout.replaceChildren(...checks.slice(0, MOST_LISTED).map(item));
    if (checks.length > MOST_LISTED) readout.append(h("li", {}, `and ${exact(checks.length - MOST_LISTED)} cheaper ones`));
  };
  link.addEventListener("focus", list);
  if (isAlone) return linkToCheck(link, first);
  return asLink(link, { check: first.id }, () => {
    list();
    readout.querySelector("a")?.focus();
  });
}
