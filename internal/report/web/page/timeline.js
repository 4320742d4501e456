/** @type {Record<string, string>} */
const operationColours = {
  nursery: "amber", aging: "teal", "to-tenured": "violet", full: "indigo", compact: "rose", grow: "slate", slice: "sky",
};

/**
 * Draws the charts of sizes and of pauses, which zoom together.
 * @param {Timeline} timeline
 * @returns {() => void} what draws them again in the current theme
 */
function showTimeline(timeline) {
  /** @type {Plot[]} */
  let plots = [];
  const draw = () => {
    plots.forEach((plot) => plot.destroy());
    plots = [plotMemory(timeline)];
    if (timeline.pauseTimes.length > 0) plots.push(plotPauses(timeline));
  };
  draw();
  onWidth(byId("memory-chart"), (width) => plots.forEach((plot) => plot.setSize({ width, height: plot.height })));
  return draw;
}

/** @param {Timeline} timeline */
function plotMemory(timeline) {
  const { times, committed, limit, generations: [nursery, aging, old] } = timeline;
  /** @type {(label: string, colour: string, sizes: number[]) => PlotSeries} */
  const series = (label, colour, sizes) => ({
    label,
    stroke: themeColour(colour),
    points: { show: false },
    value: (_plot, _stacked, _series, i) => (i === null ? "" : formatBytes(sizes[i])),
  });
  /** @type {typeof series} */
  const area = (label, colour, sizes) => ({ ...series(label, colour, sizes), fill: themeColour(colour, 0.4) });
  // A far limit would flatten everything else. A click on the legend shows it.
  const isNear = Math.min(...limit.filter((bytes) => bytes > 0)) <= 8 * Math.max(...committed);
  const sizeSteps = Array.from({ length: 62 }, (_, power) => 2 ** power);

  return plot(byId("memory-chart"), timeline, {
    height: 250,
    // The tallest area comes first, so that the others are painted over it.
    series: [
      area("nursery", "amber", nursery),
      area("aging", "teal", aging),
      area("old", "indigo", old),
      { ...series("committed", "slate", committed), width: 1.5 },
      { ...series("limit", "alarm", limit), width: 1.5, dash: [6, 4], show: isNear },
    ],
    scale: { range: (_plot, _least, most) => [0, 1.06 * most || 1] },
    axis: { incrs: sizeSteps, values: (_plot, ticks) => ticks.map((tick) => formatBytes(tick).replace(".0 ", " ")) },
    columns: [
      times,
      old.map((bytes, i) => bytes + aging[i] + nursery[i]),
      old.map((bytes, i) => bytes + aging[i]),
      old,
      committed,
      limit.map((bytes) => bytes || null),
    ],
  });
}

/** @param {Timeline} timeline */
function plotPauses(timeline) {
  const { times, pauseTimes, pauses } = timeline;
  const powers = pauses.flatMap(({ longest }) => longest.filter((seconds) => seconds > 0).map(Math.log10));
  return plot(byId("pause-chart"), timeline, {
    height: 190,
    series: pauses.map(({ operation, isWholeHeap }) => {
      const colour = themeColour(operationColours[operation]);
      return {
        label: operation,
        stroke: colour,
        paths: () => null,
        points: { show: true, size: isWholeHeap ? 10 : 4, fill: colour },
        value: (_plot, seconds) => (seconds === null ? "" : formatSeconds(seconds)),
      };
    }),
    // Pauses differ a thousandfold, so the scale is logarithmic.
    scale: { distr: 3, range: () => [10 ** Math.floor(Math.min(...powers)), 10 ** (Math.floor(Math.max(...powers)) + 1)] },
    axis: {
      splits: (_plot, _axis, least, most) => Array.from({ length: Math.round(Math.log10(most / least)) + 1 }, (_, i) => least * 10 ** i),
      filter: (_plot, ticks) => ticks,
      values: (_plot, ticks) => ticks.map(formatSeconds),
    },
    // Empty ends give both charts the same span of time.
    columns: [
      [times[0], ...pauseTimes, times[times.length - 1]],
      ...pauses.map(({ longest }) => [null, ...longest.map((seconds) => seconds || null), null]),
    ],
  });
}

/**
 * @param {HTMLElement} parent
 * @param {Timeline} timeline
 * @param {{height: number, series: PlotSeries[], scale: PlotScale, axis: PlotAxis, columns: PlotData}} chart
 */
function plot(parent, timeline, { height, series, scale, axis, columns }) {
  const font = `11px ${getComputedStyle(parent).fontFamily}`;
  const [muted, rule, alarm, inset] = ["muted", "rule", "alarm", "inset"].map((name) => themeColour(name));
  const shade = themeColour("sky", 0.13);
  /** @type {PlotAxis} */
  const plain = { font, stroke: muted, grid: { stroke: rule, width: 1 }, ticks: { show: false } };
  const timeSteps = [1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 1].flatMap((step) => [step, 2 * step, 5 * step]);
  timeSteps.push(10, 15, 30, 60, 120, 300, 600, 900, 1800, ...Array.from({ length: 22 }, (_, power) => 3600 * 2 ** power));

  /** @type {PlotOptions} */
  const options = {
    width: parent.clientWidth,
    height,
    padding: [18, 24, 0, 0],
    scales: { x: { time: false }, y: scale },
    cursor: { y: false, sync: { key: "time" } },
    legend: { markers: { width: 0, fill: (_plot, i) => String(series[i - 1]?.stroke ?? "none") } },
    series: [{ label: "time", value: (_plot, seconds) => (seconds === null ? "" : formatSeconds(seconds)) }, ...series],
    axes: [
      { ...plain, size: 28, space: 90, incrs: timeSteps, values: (_plot, ticks) => ticks.map(formatSeconds) },
      { ...plain, size: 64, ...axis },
    ],
    hooks: {
      drawClear: [(drawn) => timeline.cycles.forEach((cycle) => fillStretch(drawn, cycle, shade))],
      draw: [(drawn) => {
        const { refusals, snapshot } = timeline;
        const pixel = (/** @type {number} */ time) => drawn.valToPos(time, "x");
        const isCrowded = snapshot !== null && refusals.length > 0 && Math.abs(pixel(snapshot) - pixel(refusals[0])) < 60;
        for (const gap of timeline.gaps) drawGap(drawn, gap, inset, muted);
        refusals.forEach((time, i) => drawMark(drawn, time, i === 0 ? "refused" : "", alarm));
        if (snapshot !== null && !isCrowded) drawMark(drawn, snapshot, "snapshot", muted);
      }],
    },
  };
  return new libraries.uPlot(options, columns, parent);
}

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
 * Marks a moment with a line and a label.
 * @param {Plot} drawn
 * @param {number} time
 * @param {string} label
 * @param {string} colour
 */
function drawMark(drawn, time, label, colour) {
  const { ctx, bbox } = drawn;
  const x = Math.round(drawn.valToPos(time, "x", true));
  if (x < bbox.left - 1 || x > bbox.left + bbox.width + 1) return;
  ctx.save();
  ctx.fillStyle = colour;
  ctx.textAlign = "center";
  ctx.textBaseline = "bottom";
  ctx.fillRect(x, bbox.top, devicePixelRatio, bbox.height);
  ctx.fillText(label, x, bbox.top - 3 * devicePixelRatio);
  ctx.restore();
}
