/**
 * Draws the flame graph, with a button for each thing that its widths can show.
 * @param {Charts} charts
 */
function showFlames({ live, allocated, tree }) {
  const measures = [
    { label: "Live", root: live, note: "The calls that allocated what is still live, down to its type." },
    { label: "Allocated", root: allocated, note: "The calls that allocated anything, live or dead, down to its type." },
    { label: "Retained", root: tree && flameOfTree(tree), note: "The dominator tree: what each object alone keeps alive." },
  ].flatMap(({ root, ...rest }) => (root && root.value > 0 ? [{ root, button: element("button", "", rest.label), ...rest }] : []));
  if (measures.length === 0) return byId("flames").remove();

  const search = /** @type {HTMLInputElement} */ (byId("search"));
  let chosen = measures[0];
  /** @type {FlameChart} */
  let chart;
  const draw = () => {
    for (const measure of measures) measure.button.setAttribute("aria-pressed", String(measure === chosen));
    byId("flame-note").textContent = chosen.note;
    chart = drawFlame(chosen.root);
    if (search.value) chart.search(search.value);
  };
  for (const measure of measures) {
    byId("measures").append(measure.button);
    measure.button.addEventListener("click", () => {
      chosen = measure;
      draw();
    });
  }
  search.addEventListener("input", () => chart.search(search.value));
  draw();
  onWidth(byId("flame"), draw);
}

/**
 * @param {Branch} branch
 * @returns {Flame}
 */
function flameOfTree(branch, isRoot = true) {
  const children = (branch.children ?? []).map((child) => flameOfTree(child, false));
  if (branch.rest.objects > 0) {
    children.push({ name: `(${formatCount(branch.rest.objects)} more)`, kind: "rest", value: branch.rest.bytes });
  }
  const name = isRoot ? "all" : branch.name ? `${branch.name}: ${branch.type}` : branch.type;
  return { name, kind: isRoot ? "rest" : "holder", value: branch.retained_bytes, children };
}

/** @param {Flame} root */
function drawFlame(root) {
  const parent = byId("flame");
  const hint = "Click a box to zoom in, and the top one to zoom out.";
  let resting = hint;
  const say = (/** @type {string | null} */ text) => void (byId("flame-readout").textContent = text ?? resting);
  const amount = (/** @type {number} */ bytes) => `${formatBytes(bytes)} (${formatShare(bytes, root.value)})`;

  const chart = libraries.flamegraph()
    .width(parent.clientWidth)
    .cellHeight(24)
    .inverted(true)
    .minFrameSize(2)
    .transitionDuration(0)
    .resetHeightOnZoom(true)
    .setColorMapper(flameColour)
    .setLabelHandler(({ data }) => `${data.name}: ${amount(data.value)}${data.objects ? `, ${formatCount(data.objects)} objects` : ""}`)
    .setDetailsHandler(say)
    .setSearchMatch(({ data }, term) => term !== "" && data.name.toLowerCase().includes(term.toLowerCase()))
    .setSearchHandler((boxes, bytes) => {
      resting = boxes.length > 0 ? `Highlighted: ${amount(bytes)}` : hint;
      say(null);
    });
  parent.replaceChildren();
  say(null);
  // The library keeps its zoom in the data.
  chart(libraries.select(parent).datum(structuredClone(root)));
  return chart;
}

/**
 * Gives a name the same shade wherever it occurs.
 * @param {FlameBox} box
 */
function flameColour({ data, highlight }) {
  const colour = highlight ? "rose" : { call: "amber", type: "teal", holder: "indigo", rest: "slate" }[data.kind];
  const hash = [...data.name].reduce((sum, letter) => (31 * sum + letter.charCodeAt(0)) % 1009, 0);
  return `color-mix(in srgb, var(--${colour}) ${highlight ? 58 : 26 + (hash % 18)}%, var(--card))`;
}
