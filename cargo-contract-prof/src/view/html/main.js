// Draws the page from its address.

function drawOverview() {
  document.title = `Contract profile: ${page.command}`;
  byId("command").append(h("code", {}, page.command), " · built with ", h("code", {}, page.build));
  byId("headline").textContent = page.headline;
  const notes = page.notes.map((note) => prose(`Note: ${note}`, "warning"));
  fill(byId("overview"), {}, [splitBar(), prose(page.details.join(" "), "muted"), ...notes]);
  const left = checksById.get(page.costliestLeft ?? "");
  if (left) {
    const link = linkToCheck(h("a", {}, h("code", {}, title(left))), left);
    fill(byId("overview"), {}, [h("h3", {}, "Costliest left: ", link), ...explanation(left)]);
  }
  byId("plot").append(breakEvenPlot());
}

function draw() {
  const view = currentView();
  const unknown = openIds(view).filter((id) => !checksById.has(id));
  byId("message").hidden = unknown.length === 0;
  byId("message").textContent = `This report has no check with the id ${unknown.join(" or ")}. An id changes when its check is edited or moved.`;
  drawTable(view);
  drawSource(view);
}

/** Draws an address that came from outside the page, and goes to what it names. */
function arrive() {
  draw();
  const view = currentView();
  const check = currentCheck(view);
  if (view.at) revealSource();
  else if (check) revealRow(check);
}

drawOverview();
drawHardened();
setUpTable();
setUpSource();
arrive();

addEventListener("hashchange", arrive);
byId("clear").addEventListener("click", () => {
  go(NO_FILTER);
  byId("filter").focus();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  byId("filter").focus();
});
