// The data that charts.go encodes, and the libraries that bundle.mjs exports.

interface Charts {
  timeline: Timeline | null;
  live: Flame | null;
  allocated: Flame | null;
  tree: Branch | null;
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
  refusals: number[];
  gaps: Stretch[];
  snapshot: number | null;
}

type Stretch = [from: number, to: number];

interface Flame {
  name: string;
  kind: "call" | "type" | "rest" | "holder";
  /** Bytes, with those of the children. */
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

interface FlameBox {
  data: Flame;
  highlight?: boolean;
}

/** The part of d3-flame-graph that the page uses. The package has no declarations of its own. */
interface FlameChart {
  (selection: import("d3-selection").Selection<HTMLElement, Flame, null, undefined>): void;
  width(pixels: number): this;
  cellHeight(pixels: number): this;
  inverted(rootOnTop: boolean): this;
  minFrameSize(pixels: number): this;
  transitionDuration(milliseconds: number): this;
  setColorMapper(colour: (box: FlameBox) => string): this;
  setLabelHandler(label: (box: FlameBox) => string): this;
  setDetailsHandler(show: (label: string | null) => void): this;
  setSearchMatch(matches: (box: FlameBox, term: string) => boolean): this;
  setSearchHandler(found: (boxes: FlameBox[], bytes: number) => void): this;
  resetHeightOnZoom(reset: boolean): this;
  search(term: string): void;
}

declare const libraries: {
  uPlot: typeof import("uplot");
  flamegraph(): FlameChart;
  select: typeof import("d3-selection").select;
};
