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
  const { times, committed, limit, pauseTimes } = timeline;
  // A far limit would flatten everything else. A click on the legend shows it.
  const isNear = Math.min(...limit.filter((bytes) => bytes > 0)) <= 8 * Math.max(...committed);
  /** @type {TimelineState} */
  const state = { zoom: null, hidden: new Map([["memory-chart limit", !isNear]]) };
  const charts = () => (pauseTimes.length > 0 ? [memoryChart(timeline), pauseChart(timeline)] : [memoryChart(timeline)]);
  /** @type {Plot[]} */
  let plots = [];
  const draw = () => {
    plots.forEach((plot) => plot.destroy());
    plots = charts().map((chart) => plot(chart, timeline, state));
  };
  draw();
  onWidth(byId("memory-chart"), (width) => plots.forEach((plot) => plot.setSize({ width, height: plot.height })));

  /** @type {Stretch} */
  const whole = [times[0], times[times.length - 1]];
  for (const { parent } of charts()) {
    onKey(parent, (key) => {
      const next = zoomForKey(state.zoom ?? whole, whole, key);
      if (next) plots.forEach((plot) => plot.setScale("x", { min: next[0], max: next[1] }));
      return next !== null;
    });
  }
  return draw;
}

/**
 * Gives the stretch that is in view after a key, or null for a key that means nothing here.
 * @param {Stretch} view
 * @param {Stretch} whole
 * @param {string} key
 * @returns {Stretch | null}
 */
function zoomForKey([from, to], [first, last], key) {
  /** @type {Record<string, [growth: number, shift: number] | undefined>} */
  const changes = { "+": [0.5, 0], "=": [0.5, 0], "-": [2, 0], ArrowLeft: [1, -0.25], ArrowRight: [1, 0.25], Escape: [Infinity, 0] };
  const change = changes[key];
  if (!change) return null;
  const length = Math.min(Math.max((to - from) * change[0], narrowestView), last - first);
  const start = Math.max(Math.min((from + to - length) / 2 + change[1] * length, last - length), first);
  return [start, start + length];
}

/**
 * @param {Timeline} timeline
 * @returns {TimeChart}
 */
function memoryChart({ times, committed, limit, generations: [nursery, aging, old] }) {
  /** @type {(label: string, colour: string, sizes: number[]) => TimeChart["series"][0]} */
  const series = (label, colour, sizes) => ({
    label,
    stroke: themeColour(colour),
    points: { show: false },
    value: (_plot, _stacked, _series, i) => (i === null ? "" : formatBytes(sizes[i])),
  });
  // The tallest area comes first, so that the others are painted over it.
  const layers = [
    { label: "nursery", colour: "amber", sizes: nursery },
    { label: "aging", colour: "teal", sizes: aging },
    { label: "old", colour: "indigo", sizes: old },
  ];
  return {
    parent: byId("memory-chart"),
    height: 250,
    series: [
      ...layers.map(({ label, colour, sizes }) => ({ ...series(label, colour, sizes), fill: themeColour(colour, 0.4) })),
      { ...series("committed", "slate", committed), width: 1.5 },
      { ...series("limit", "alarm", limit), width: 1.5, dash: [6, 4] },
    ],
    scale: { range: (_plot, _least, most) => [0, 1.06 * most || 1] },
    axis: {
      incrs: Array.from({ length: 62 }, (_, power) => 2 ** power),
      values: (_plot, ticks) => ticks.map((tick) => scaleBytes(tick).join(" ")),
    },
    columns: (isShown) => [
      times,
      ...layers.map((_, top) => {
        const stack = layers.slice(top).filter(({ label }) => isShown(label));
        return times.map((_, i) => stack.reduce((sum, { sizes }) => sum + sizes[i], 0));
      }),
      committed,
      limit.map((bytes) => bytes || null),
    ],
  };
}

/**
 * @param {Timeline} timeline
 * @returns {TimeChart}
 */
function pauseChart({ times, pauseTimes, pauses }) {
  const powers = pauses.flatMap(({ longest }) => longest.filter((seconds) => seconds > 0).map(Math.log10));
  return {
    parent: byId("pause-chart"),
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
      values: (_plot, ticks) => ticks.map((tick) => formatSeconds(tick)),
    },
    // Empty ends give both charts the same span of time.
    columns: () => [
      [times[0], ...pauseTimes, times[times.length - 1]],
      ...pauses.map(({ longest }) => [null, ...longest.map((seconds) => seconds || null), null]),
    ],
  };
}
