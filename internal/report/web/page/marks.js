/**
 * Fills the part of a stretch that is in view.
 * @param {Plot} drawn
 * @param {Stretch} stretch
 * @param {string} fill
 * @returns {{left: number, width: number}} in the canvas's pixels
 */
function fillStretch(drawn, [from, to], fill) {
  const { ctx, bbox } = drawn;
  const left = Math.max(drawn.valToPos(from, "x", true), bbox.left);
  const width = Math.max(Math.min(drawn.valToPos(to, "x", true), bbox.left + bbox.width) - left, 0);
  ctx.save();
  ctx.fillStyle = fill;
  ctx.fillRect(left, bbox.top, width, bbox.height + devicePixelRatio);
  ctx.restore();
  return { left, width };
}

/**
 * Covers a stretch of which nothing is known, so that the lines across it suggest nothing.
 * @param {Plot} drawn
 * @param {Stretch} gap
 * @param {string} fill
 * @param {string} ink
 */
function drawGap(drawn, gap, fill, ink) {
  const { ctx, bbox } = drawn;
  const { left, width } = fillStretch(drawn, gap, fill);
  const label = "dropped by the ring";
  ctx.save();
  ctx.fillStyle = ink;
  ctx.textAlign = "center";
  if (ctx.measureText(label).width < width) ctx.fillText(label, left + width / 2, bbox.top + bbox.height / 2);
  ctx.restore();
}

/**
 * Marks moments with lines and labels. Where an earlier label is in the way, a mark is only a tick, so that
 * a crowd of them hides nothing, and a minor one is left out.
 * @param {Plot} drawn
 * @param {{time: number, label: string, colour: string, isMinor?: boolean}[]} marks
 */
function drawMarks(drawn, marks) {
  const { ctx, bbox } = drawn;
  /** @type {Stretch[]} */
  const taken = [];
  ctx.save();
  ctx.textAlign = "left";
  ctx.textBaseline = "bottom";
  for (const { time, label, colour, isMinor } of marks) {
    const x = Math.round(drawn.valToPos(time, "x", true));
    if (x < bbox.left - 1 || x > bbox.left + bbox.width + 1) continue;
    const { width } = ctx.measureText(label);
    const left = Math.min(x - width / 2, ctx.canvas.width - width);
    const hasRoom = !taken.some(([from, to]) => left < to && from < left + width);
    ctx.fillStyle = colour;
    if (hasRoom || !isMinor) ctx.fillRect(x, bbox.top, devicePixelRatio, hasRoom ? bbox.height : 8 * devicePixelRatio);
    if (!hasRoom) continue;
    taken.push([left - 8, left + width + 8]);
    ctx.fillText(label, left, bbox.top - 3 * devicePixelRatio);
  }
  ctx.restore();
}
