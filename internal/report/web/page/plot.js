/** The least time that a chart shows, in seconds. It has room for a few of the finest ticks. */
const narrowestView = 1e-5;

/**
 * Draws a chart over time, as the state has it, and keeps the state up to date.
 * @param {TimeChart} chart
 * @param {Timeline} timeline
 * @param {TimelineState} state
 */
function plot({ parent, height, series, scale, axis, columns }, timeline, state) {
  const font = `11px ${getComputedStyle(parent).fontFamily}`;
  const [muted, rule, alarm, inset] = ["muted", "rule", "alarm", "inset"].map((name) => themeColour(name));
  const shade = themeColour("sky", 0.13);
  /** @type {PlotAxis} */
  const plain = { font, stroke: muted, grid: { stroke: rule, width: 1 }, ticks: { show: false } };
  const isShown = (/** @type {string} */ label) => !state.hidden.get(`${parent.id} ${label}`);

  /** @type {PlotOptions} */
  const options = {
    width: parent.clientWidth,
    height,
    padding: [18, 24, 0, 0],
    scales: { x: { time: false, ...(state.zoom && { min: state.zoom[0], max: state.zoom[1] }) }, y: scale },
    cursor: { y: false, sync: { key: "time" } },
    legend: { markers: { width: 0, fill: (_plot, i) => String(series[i - 1]?.stroke ?? "none") } },
    series: [
      { label: "time", value: (drawn, seconds) => (seconds === null ? "" : formatSeconds(seconds, lengthOf(viewOf(drawn)) / 500)) },
      ...series.map((one) => ({ ...one, show: isShown(one.label) })),
    ],
    axes: [{ ...plain, ...timeAxis() }, { ...plain, size: 72, ...axis }],
    hooks: {
      setScale: [(drawn, key) => {
        if (key !== "x") return;
        const [from, to] = (state.zoom = viewOf(drawn));
        if (to - from < narrowestView / 2) queueMicrotask(() => drawn.setScale("x", { min: from, max: from + narrowestView }));
      }],
      setSeries: [(drawn, i, { show }) => {
        if (!i || show === undefined) return;
        state.hidden.set(`${parent.id} ${series[i - 1].label}`, !show);
        drawn.setData(columns(isShown), false);
        drawn.redraw();
      }],
      drawClear: [(drawn) => timeline.cycles.forEach((cycle) => fillStretch(drawn, cycle, shade))],
      draw: [(drawn) => {
        const { gaps, refusals, snapshot } = timeline;
        for (const gap of gaps) drawGap(drawn, gap, inset, muted);
        const marks = refusals.toSorted((a, b) => b.requested - a.requested)
          .map(({ time, requested }) => ({ time, label: `${formatBytes(requested)} refused`, colour: alarm }));
        drawMarks(drawn, snapshot === null ? marks : [...marks, { time: snapshot, label: "snapshot", colour: muted, isMinor: true }]);
      }],
    },
  };
  const drawn = new libraries.uPlot(options, columns(isShown), parent);
  steerLegend(drawn);
  return drawn;
}

/**
 * @param {Plot} drawn
 * @returns {Stretch}
 */
function viewOf({ scales: { x } }) {
  return [x.min ?? 0, x.max ?? 0];
}

/** @param {Stretch} stretch */
function lengthOf([from, to]) {
  return to - from;
}

/** @returns {PlotAxis} */
function timeAxis() {
  const incrs = [1e-6, 2e-6, 5e-6, 1e-5, 2e-5, 5e-5, 1e-4, 2e-4, 5e-4, 1e-3, 2e-3, 5e-3, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5];
  incrs.push(10, 15, 30, 60, 120, 300, 600, 900, 1800, ...Array.from({ length: 22 }, (_, power) => 3600 * 2 ** power));
  return {
    size: 28,
    incrs,
    // Labels grow with the depth of the zoom.
    space: (_plot, _axis, from, to) => Math.max(70, 20 + 6 * formatSeconds(to, (to - from) / 50).length),
    values: (_plot, ticks, _axis, _space, step) => ticks.map((tick) => formatSeconds(tick, step)),
  };
}

/**
 * Lets the keyboard hide and show series.
 * @param {Plot} drawn
 */
function steerLegend(drawn) {
  drawn.root.querySelectorAll("th").forEach((entry, i) => {
    if (i === 0) return;
    const describe = () => (entry.ariaPressed = String(drawn.series[i].show));
    Object.assign(entry, { role: "button", tabIndex: 0 });
    describe();
    drawn.hooks.setSeries?.push(describe);
    onKey(entry, (key) => {
      if (key !== "Enter" && key !== " ") return false;
      drawn.setSeries(i, { show: !drawn.series[i].show });
      return true;
    });
  });
}
