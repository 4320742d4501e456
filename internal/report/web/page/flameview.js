/**
 * Makes one view of the flame graph, which keeps its zoom for as long as the page lasts.
 * @param {Flame} root
 * @param {(value: number) => string} format
 * @returns {FlameView}
 */
function flameView(root, format) {
  const host = element("div", "");
  let term = "";
  /** @type {FlameBox | undefined} */
  let zoomed;

  const matches = (/** @type {Flame} */ flame) => term !== "" && flame.name.toLowerCase().includes(term);
  const describe = (/** @type {FlameBox} */ { data }) =>
    `${data.name}: ${format(data.value)} (${formatShare(data.value, root.value)})${data.objects ? `, ${formatQuantity(data.objects, "object")}` : ""}`;
  const total = () => {
    if (term === "" || !zoomed) return "";
    const amount = amountMatching(zoomed, matches);
    const whole = zoomed.parent ? ` of the ${format(zoomed.data.value)} in view` : "";
    return amount === 0 ? "No box in view matches." : `Highlighted: ${format(amount)} (${formatShare(amount, zoomed.data.value)}${whole})`;
  };
  const say = (/** @type {string | null} */ text) => {
    byId("flame-box").textContent = text ?? "Click a box to zoom in, and the top one to zoom out; or use the arrow keys, Enter and Esc.";
    byId("flame-total").textContent = total();
  };

  const chart = libraries.flamegraph()
    .cellHeight(24)
    .inverted(true)
    .minFrameSize(2)
    .transitionDuration(0)
    .resetHeightOnZoom(true)
    .setColorMapper(flameColour)
    .setLabelHandler(describe)
    .setDetailsHandler(say)
    .setSearchMatch(({ data }) => matches(data))
    .onClick((box) => {
      zoomed = box;
      keys.offer(box);
      say(null);
    });
  const keys = steerFlame(host, byId("flame-readout"), (box) => chart.zoomTo(box), describe, say);

  return {
    host,
    draw(wanted) {
      term = wanted.toLowerCase();
      chart.width(host.clientWidth);
      if (!zoomed) {
        chart(libraries.select(host).datum(root));
        zoomed = boxOf(host); // the library has put its layout in place of the data
      }
      chart.search(term);
      keys.offer(zoomed);
      say(null);
    },
  };
}

/**
 * Adds up what is highlighted in a box, or under a highlighted box above it. No amount counts twice.
 * @param {FlameBox} box
 * @param {(flame: Flame) => boolean} matches
 */
function amountMatching(box, matches) {
  for (let above = box.parent; above; above = above.parent) if (matches(above.data)) return box.data.value;
  /** @type {(flame: Flame) => number} */
  const within = (flame) => (matches(flame) ? flame.value : (flame.children ?? []).reduce((sum, child) => sum + within(child), 0));
  return within(box.data);
}

/** @param {Element} drawn */
function boxOf(drawn) {
  return /** @type {FlameBox} */ (libraries.select(drawn).datum());
}

/**
 * Gives a name the same shade wherever it occurs.
 * @param {FlameBox} box
 */
function flameColour({ data, highlight }) {
  const colour = highlight ? "rose" : { call: "amber", foreign: "sky", type: "teal", holder: "indigo", rest: "slate" }[data.kind];
  const hash = [...data.name].reduce((sum, letter) => (31 * sum + letter.charCodeAt(0)) % 1009, 0);
  return `color-mix(in srgb, var(--${colour}) ${highlight ? 58 : 26 + (hash % 18)}%, var(--card))`;
}
