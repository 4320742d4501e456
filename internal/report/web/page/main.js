/** Brings the page to life. assets.go calls it, after all the scripts. */
function main() {
  /** @type {Charts} */
  const charts = JSON.parse(byId("charts").textContent ?? "");
  if (charts.tree) showTree(charts.tree);
  if (document.getElementById("flames")) showFlames(charts);
  watchTheme(charts.timeline ? showTimeline(charts.timeline) : () => {});
  listContents();
}

function listContents() {
  for (const section of document.querySelectorAll("section")) {
    const link = element("a", "", section.querySelector("h2")?.textContent ?? "");
    link.href = `#${section.id}`;
    byId("contents").append(link);
  }
}
