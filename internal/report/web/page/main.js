/** assets.go calls this after all the scripts, in the page's head, so that the first paint has the chosen theme. */
function start() {
  restoreTheme();
  document.addEventListener("DOMContentLoaded", main);
}

function main() {
  /** @type {Charts} */
  const charts = JSON.parse(byId("charts").textContent ?? "");
  if (charts.tree) showTree(charts.tree);
  if (document.getElementById("flame")) showFlames(charts);
  watchTheme(charts.timeline ? showTimeline(charts.timeline) : () => {});
  listContents();
}

function listContents() {
  for (const section of document.querySelectorAll("section")) {
    const link = element("a", section.matches(".absent") ? "idle" : "", section.querySelector("h2")?.textContent ?? "");
    link.href = `#${section.id}`;
    byId("contents").append(link);
  }
}
