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
  document.querySelectorAll("a").forEach((link) => link.dataset.seconds && countDownOnClick(link, Number(link.dataset.seconds)));
}

function listContents() {
  for (const section of document.querySelectorAll("section")) {
    const link = element("a", section.matches(".absent") ? "idle" : "", section.querySelector("h2")?.textContent ?? "");
    link.href = `#${section.id}`;
    byId("contents").append(link);
  }
}

/**
 * Shows that a link whose answer takes some time is at work.
 * @param {HTMLAnchorElement} link
 * @param {number} seconds
 */
function countDownOnClick(link, seconds) {
  const label = link.textContent;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  const show = (/** @type {number} */ left) => {
    clearTimeout(timer);
    link.textContent = left > 0 ? `Sampling… ${left} s` : label;
    if (left > 0) timer = setTimeout(show, 1000, left - 1);
  };
  link.addEventListener("click", () => show(seconds));
}
