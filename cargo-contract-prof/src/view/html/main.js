// Draws the page, and follows its links.

function drawOverview() {
  document.title = `Contract profile: ${page.command}`;
  byId("command").append(h("code", {}, page.command), " · built with ", h("code", {}, page.build));
  byId("headline").textContent = page.headline;
  const notes = page.notes.map((note) => prose(`Note: ${note}`, "warning"));
  fill(byId("overview"), {}, [splitBar(), prose(page.details.join(" "), "muted"), ...notes]);
  const left = page.checks.find((check) => check.id === page.costliestLeft);
  if (left) {
    const link = h("a", { href: `#${left.id}` }, h("code", {}, title(left)));
    fill(byId("overview"), {}, [h("h3", {}, "Costliest left: ", link), ...explanation(left)]);
  }
  byId("plot").append(breakEvenPlot());
}

drawOverview();
setUpChecks();
setUpSource();
reveal(location.hash.slice(1));

addEventListener("hashchange", () => reveal(location.hash.slice(1)));
// Following the same link twice changes no hash.
addEventListener("click", ({ target }) => {
  const link = target instanceof Element && target.closest("a")?.getAttribute("href");
  if (link === location.hash) reveal(link.slice(1));
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  byId("filter").focus();
});
