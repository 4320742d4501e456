// The data that charts.go encodes, and the libraries that bundle.mjs exports.

interface Charts {
  timeline: Timeline | null;
  live: Flame | null;
  allocated: Flame | null;
  time: Flame | null;
  /** Whether the flame graph opens on it. */
  showsTime: boolean;
  tree: Branch | null;
  /** Why each view of the flame graph would be empty. */
  absences: Record<"live" | "allocated" | "retained" | "time", string>;
}

/** Columns of equal length. Times and pauses are in seconds, sizes in bytes. */
interface Timeline {
  times: number[];
  generations: [number[], number[], number[]];
  committed: number[];
  limit: number[];
  pauseTimes: number[];
  pauses: { operation: string; isWholeHeap: boolean; longest: number[] }[];
  cycles: Stretch[];
  refusals: { time: number; requested: number }[];
  gaps: Stretch[];
  snapshot: number | null;
}

type Stretch = [from: number, to: number];

interface Flame {
  name: string;
  kind: "call" | "foreign" | "type" | "rest" | "holder";
  /** Bytes or nanoseconds, with those of the children. */
  value: number;
  objects?: number;
  children?: Flame[];
}

interface Branch {
  type: string;
  name: string;
  path: string;
  location?: string;
  bytes: number;
  retained_bytes: number;
  children?: Branch[];
  rest: { objects: number; bytes: number };
}

type Plot = import("uplot");
type PlotOptions = import("uplot").Options;
type PlotSeries = import("uplot").Series;
type PlotScale = import("uplot").Scale;
type PlotAxis = import("uplot").Axis;
type PlotData = import("uplot").AlignedData;

/** A Flame as d3-flame-graph lays it out. */
interface FlameBox {
  data: Flame;
  depth: number;
  x0: number;
  parent: FlameBox | null;
  children?: FlameBox[];
  highlight?: boolean;
}

/** One thing that the widths of the flame graph can show. */
interface FlameView {
  host: HTMLElement;
  /** Draws it at its host's width, with the same zoom. */
  draw(term: string): void;
}

/** What the user has done to the charts of time. It outlasts their drawing. */
interface TimelineState {
  zoom: Stretch | null;
  hidden: Map<string, boolean>;
}

interface TimeChart {
  parent: HTMLElement;
  height: number;
  series: (PlotSeries & { label: string })[];
  scale: PlotScale;
  axis: PlotAxis;
  /** The data, given which series are shown. */
  columns(isShown: (label: string) => boolean): PlotData;
}

/** The part of d3-flame-graph that the page uses. The package has no declarations of its own. */
interface FlameChart {
  (selection: import("d3-selection").Selection<HTMLDivElement, Flame, null, undefined>): void;
  width(pixels: number): this;
  cellHeight(pixels: number): this;
  inverted(rootOnTop: boolean): this;
  minFrameSize(pixels: number): this;
  transitionDuration(milliseconds: number): this;
  setColorMapper(colour: (box: FlameBox) => string): this;
  setLabelHandler(label: (box: FlameBox) => string): this;
  setDetailsHandler(show: (label: string | null) => void): this;
  setSearchMatch(matches: (box: FlameBox, term: string) => boolean): this;
  onClick(zoomed: (box: FlameBox) => void): this;
  zoomTo(box: FlameBox): void;
  resetHeightOnZoom(reset: boolean): this;
  search(term: string): void;
}

declare const libraries: {
  uPlot: typeof import("uplot");
  flamegraph(): FlameChart;
  select: typeof import("d3-selection").select;
};
