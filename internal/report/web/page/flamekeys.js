/**
 * Lets the keyboard reach the boxes of a flame graph. One of them at a time is a stop for Tab.
 * @param {HTMLElement} host
 * @param {HTMLElement} readout
 * @param {(box: FlameBox) => void} zoomTo
 * @param {(box: FlameBox) => string} describe
 * @param {(text: string | null) => void} say
 */
function steerFlame(host, readout, zoomTo, describe, say) {
  const drawn = () => new Map([...host.querySelectorAll("g")].map((g) => [boxOf(g), g]));

  /** Makes a box the stop, after each drawing, which may have removed the last one. */
  const offer = (/** @type {FlameBox} */ box) => {
    const boxes = drawn();
    const stop = boxes.get(box);
    for (const g of boxes.values()) Object.assign(g, { role: "button", tabIndex: g === stop ? 0 : -1 });
    return stop;
  };

  host.addEventListener("focusin", ({ target }) => target instanceof SVGGElement && say(describe(boxOf(target))));
  host.addEventListener("focusout", () => say(null));
  onKey(host, (key) => {
    if (!(document.activeElement instanceof SVGGElement)) return false;
    const box = boxOf(document.activeElement);
    if (key === "Enter" || key === " ") zoomTo(box);
    else if (key === "Escape") zoomTo(boxOf(host));
    const next = boxForKey(box, key, [...drawn().keys()]);
    const stop = next && offer(next);
    if (stop) focusAbove(stop, readout);
    return Boolean(stop);
  });
  return { offer };
}

/**
 * Gives the box that is current after a key, or null for a key that means nothing here.
 * @param {FlameBox} box
 * @param {string} key
 * @param {FlameBox[]} drawn
 * @returns {FlameBox | null}
 */
function boxForKey(box, key, drawn) {
  const rowAt = (/** @type {number} */ depth) => drawn.filter((other) => other.depth === depth).sort((a, b) => a.x0 - b.x0);
  /** @type {Record<string, number | undefined>} */
  const moves = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };
  const move = moves[key];
  if (move !== undefined) return stepAmong(rowAt(box.depth), box, move);
  if (key === "ArrowUp") return box.parent ?? box;
  if (key === "ArrowDown") return rowAt(box.depth + 1).find(({ parent }) => parent === box) ?? box;
  if (!["Enter", " ", "Escape"].includes(key)) return null;
  return drawn.includes(box) ? box : rowAt(0)[0]; // zooming out can make it too narrow to draw
}
