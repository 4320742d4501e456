/**
 * Shows the flame graph, with a button for each thing that its widths can show.
 * @param {Charts} charts
 */
function showFlames({ live, allocated, tree, time, showsTime, absences }) {
  const measures = [
    { label: "Live", root: live, absence: absences.live, note: "The calls that allocated what is still live, down to its type." },
    { label: "Allocated", root: allocated, absence: absences.allocated, note: "The calls that allocated anything, live or dead, down to its type." },
    { label: "Retained", root: tree && flameOfTree(tree), absence: absences.retained, note: "The dominator tree: what each object alone keeps alive." },
    {
      label: "Time", root: time, absence: absences.time, format: (/** @type {number} */ nanoseconds) => formatSeconds(nanoseconds / 1e9),
      note: "Processor time by call. Library functions, the host's and collections are in another colour.",
    },
  ].map(({ root, format = formatBytes, ...measure }) => {
    const view = root && root.value > 0 ? flameView(root, format) : null;
    return { ...measure, view, button: element("button", view ? "" : "idle", measure.label) };
  });

  const search = /** @type {HTMLInputElement} */ (byId("search"));
  let chosen = measures.find(({ label, view }) => (showsTime ? label === "Time" : view)) ?? measures[0];
  const draw = () => chosen.view?.draw(search.value);
  const choose = (/** @type {typeof chosen} */ measure) => {
    const { view, note, absence } = (chosen = measure);
    for (const { button } of measures) button.ariaPressed = String(button === chosen.button);
    byId("flame-note").textContent = note;
    Object.assign(byId("flame-absence"), { textContent: view ? "" : absence, hidden: Boolean(view) });
    byId("flame-readout").hidden = !view;
    byId("flame").replaceChildren(...(view ? [view.host] : []));
    draw();
  };
  for (const measure of measures) {
    byId("measures").append(measure.button);
    measure.button.addEventListener("click", () => choose(measure));
  }
  search.addEventListener("input", draw);
  choose(chosen);
  onWidth(byId("flame"), draw);
  if (showsTime) requestAnimationFrame(() => byId("flames").scrollIntoView());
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
