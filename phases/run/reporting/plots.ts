/**
 * Line plots, dot plots, histograms and bar charts. Series differ in dash or symbol as well as in
 * colour. A plot with no data is no plot: it shows nothing, not even its title.
 */
import type { Markish } from "@observablehq/plot";
import { type Figure, finite, formatFigure } from "../judging/figures.ts";
import type { Titled } from "./blocks.ts";
import { type Library, plotFigure } from "./draw.ts";
import { type Content, type Html, html, NOTHING } from "./html.ts";

/** A labelled line across the plot, such as a threshold. */
interface Mark {
  at: number;
  label: string;
}

interface Labels extends Titled {
  xLabel: string;
  yLabel: string;
  xMarks?: Mark[];
  yMarks?: Mark[];
}

/** One line of a `linePlot`, or one kind of dot in a `dotPlot`. */
export interface Series {
  name: string;
  /** `low` and `high` draw an interval. */
  points: readonly { x: number; y: number; low?: number; high?: number }[];
}

/** style.css gives `.s0` to `.s6` their colours and dashes. */
const SYMBOLS = ["circle", "triangle", "times", "square", "diamond", "plus", "star"] as const;
const SIGNS = ["○", "△", "×", "□", "◇", "+", "☆"];
const styleOf = (index: number) => `s${index % SYMBOLS.length}`;

/** Where a point has its coordinates. */
const XY = { x: "x", y: "y" };

const NOTE = { text: "label", className: "note" };

const LINE_HEIGHT = 16;

/** Room for half of the number at an axis's end. */
const OVERHANG = 28;

/** An axis that covers the values. Its numbers are the same in every locale. */
function axis(values: readonly number[], label: string | null) {
  for (const value of values) finite(value, "a plotted value");
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  const isWhole = values.every(Number.isInteger) && high > 1;
  const domain = [low, high > low ? high : low + Math.max(Math.abs(low), 1)];
  const size = Math.max(...domain.map(Math.abs));
  const tickFormat = (tick: number) => {
    if (isWhole && !Number.isInteger(tick)) return "";
    const round = Number(tick.toPrecision(12));
    return round !== 0 && (size < 1e-3 || size >= 1e6) ? round.toExponential() : String(round);
  };
  const look = { labelAnchor: "center", labelArrow: "none", tickSize: 0, tickPadding: 7 } as const;
  return { type: "linear", domain, nice: 5, ticks: 5, tickFormat, label, ...look } as const;
}

/**
 * Each mark's label is a line below the last, on the side of its rule that has more room. With
 * `rows`, the heights of some bars, the rule crosses only those, and not the words between them.
 */
function uprightMarks(
  Plot: Library,
  marks: readonly Mark[],
  [low, high]: readonly number[],
  rows?: readonly number[],
) {
  return marks.flatMap(({ at, label }, i) => {
    const side = at > (low + high) / 2 ? { dx: -5, anchor: "end" } : { dx: 5, anchor: "start" };
    const place = { x: at, frameAnchor: "top", dx: side.dx, dy: LINE_HEIGHT * i } as const;
    const pieces = { x: at, y1: (y: number) => y - 9, y2: (y: number) => y + 9, className: "mark" };
    return [
      rows
        ? Plot.ruleX([LINE_HEIGHT * i + 9, ...rows], pieces)
        : Plot.ruleX([at], { insetTop: LINE_HEIGHT * i, className: "mark" }),
      Plot.text([label], { ...place, textAnchor: side.anchor as "end", className: "note" }),
    ];
  });
}

/** Axes that cover `xs`, `ys` and the marks, around what `draw` puts inside them. */
function framed(
  labels: Labels,
  { xs, ys }: { xs: readonly number[]; ys: readonly number[] },
  draw: (Plot: Library) => Markish,
  legend?: Content,
): Html {
  const { xLabel, yLabel, xMarks = [], yMarks = [] } = labels;
  const x = axis([...xs, ...xMarks.map(({ at }) => at)], xLabel);
  const y = axis([...ys, ...yMarks.map(({ at }) => at)], yLabel);
  const options = (Plot: Library) => ({
    height: 280,
    marginLeft: 62,
    marginRight: OVERHANG,
    marginTop: 20,
    marginBottom: 44,
    x,
    // The labels of the upright marks get a strip of their own, where they hide no data.
    y: { ...y, grid: true, insetTop: (LINE_HEIGHT + 4) * xMarks.length },
    marks: [
      draw(Plot),
      uprightMarks(Plot, xMarks, x.domain),
      Plot.ruleY(yMarks, { y: "at", className: "mark" }),
      Plot.text(yMarks, { ...NOTE, y: "at", frameAnchor: "right", dy: -9 }),
    ],
  });
  return plotFigure(labels, options, legend);
}

type SeriesPlot = Labels & { series: readonly Series[] };
type Draw = (Plot: Library, points: Series["points"], index: number) => Markish;

function seriesPlot(plot: SeriesPlot, draw: Draw, key: (index: number) => Html): Html {
  const points = plot.series.flatMap((series) => series.points);
  if (points.length === 0) return NOTHING;
  const xs = points.map(({ x }) => x);
  const ys = points.flatMap(({ y, low = y, high = y }) => [y, low, high]);
  const marks = (Plot: Library) =>
    plot.series.flatMap(({ points }, i) => [
      Plot.ruleX(points, { x: "x", y1: (p) => p.low, y2: (p) => p.high, className: styleOf(i) }),
      draw(Plot, points, i),
    ]);
  const legend = plot.series.map(
    ({ name, points }, i) => points.length > 0 && html`<span>${key(i)}${name}</span>`,
  );
  return framed(plot, { xs, ys }, marks, legend);
}

/** Lines on shared axes, with a legend. */
export function linePlot(plot: SeriesPlot): Html {
  const draw: Draw = (Plot, points, i) => {
    const line = Plot.line(points, { ...XY, className: `line ${styleOf(i)}` });
    if (points.length > 16) return line;
    return [line, Plot.dot(points, { ...XY, r: 2.5, fill: "currentColor", className: styleOf(i) })];
  };
  const key = (i: number) =>
    html`<svg class="line ${styleOf(i)}" viewBox="0 0 30 8" aria-hidden="true"><path d="M0 4H30"/></svg>`;
  return seriesPlot(plot, draw, key);
}

/** Points on shared axes, with a symbol for each series. */
export function dotPlot(plot: SeriesPlot): Html {
  const draw: Draw = (Plot, points, i) => {
    const symbol = SYMBOLS[i % SYMBOLS.length];
    const strokeWidth = symbol === "times" ? 2.5 : 1.5;
    return Plot.dot(points, { ...XY, r: 3.5, symbol, strokeWidth, className: styleOf(i) });
  };
  const key = (i: number) =>
    html`<b class="${styleOf(i)}" aria-hidden="true">${SIGNS[i % SIGNS.length]}</b>`;
  return seriesPlot(plot, draw, key);
}

/** How the values are spread, in `bins` bins of equal width. */
export function histogram(plot: Labels & { values: readonly number[]; bins?: number }): Html {
  const { values, bins = 40, xMarks = [] } = plot;
  if (values.length === 0) return NOTHING;
  const [low, high] = axis([...values, ...xMarks.map(({ at }) => at)], null).domain;
  const width = (high - low) / bins;
  const binOf = (value: number) => Math.min(bins - 1, Math.floor((value - low) / width));
  const bars = [...Map.groupBy(values, binOf)]
    .sort(([a], [b]) => a - b)
    .map(([bin, { length }]) => ({ from: low + bin * width, count: length }));
  const spans = { xs: [low, high], ys: [0, 2, ...bars.map(({ count }) => count)] };
  return framed(plot, spans, (Plot) =>
    Plot.rectY(bars, {
      x1: "from",
      x2: ({ from }) => from + width,
      y: "count",
      title: ({ count }) => `${count}`,
      insetRight: 0.6,
      insetTop: -1, // A single case must stay visible.
      className: "bar",
    }),
  );
}

interface Bar {
  label: string;
  value: Figure;
  low?: number;
  high?: number;
  /** Drawn in grey, as a control or a baseline is. */
  muted?: boolean;
}

interface BarChart extends Titled {
  bars: readonly Bar[];
  /** Decimal places of the values. */
  places?: number;
  xLabel?: string;
  xMarks?: Mark[];
}

/** Each bar's label, wrapped, and where it and the bar lie, in pixels from `top`. */
function stack(bars: readonly Bar[], top: number) {
  let bottom = top;
  const rows = bars.map((bar) => {
    const lines = Bun.wrapAnsi(bar.label, 44, { hard: true }).split("\n");
    bottom += LINE_HEIGHT * lines.length + 26;
    return { ...bar, label: lines.join("\n"), y: bottom - 16 };
  });
  return { rows, bottom };
}

/** Horizontal bars, each under its label, so that long names fit on any screen. */
export function barChart(plot: BarChart): Html {
  const { bars, xLabel = null, xMarks = [] } = plot;
  if (bars.every(({ value }) => value === null)) return NOTHING;
  const values = bars.map(({ value }) => value ?? 0);
  const ends = bars.flatMap(({ low = 0, high = 0 }) => [low, high]);
  const places = plot.places ?? (values.every(Number.isInteger) ? 0 : 3);
  const x = axis([0, ...values, ...ends, ...xMarks.map(({ at }) => at)], xLabel);
  const { rows, bottom } = stack(bars, LINE_HEIGHT * xMarks.length + 4);
  const marginBottom = xLabel ? 42 : 24;
  const around = (reach: number) => ({
    y1: ({ y }: { y: number }) => y - reach,
    y2: ({ y }: { y: number }) => y + reach,
  });
  const above = { ...NOTE, y: "y", dy: -12, lineAnchor: "bottom", lineHeight: 1.2 } as const;
  const bar = { x1: 0, x2: (row: Bar) => row.value, ...around(6) };
  const [low, high] = [(row: Bar) => row.low, (row: Bar) => row.high];
  const { plain = [], muted = [] } = Object.groupBy(rows, (row) => (row.muted ? "muted" : "plain"));
  const heights = rows.map(({ y }) => y);
  const shown = ({ value }: Bar) => formatFigure(value, places);
  return plotFigure(plot, (Plot) => ({
    height: bottom + marginBottom,
    marginTop: 2,
    marginLeft: x.domain[0] < 0 ? OVERHANG : 4,
    marginRight: OVERHANG,
    marginBottom,
    x,
    y: { type: "identity", axis: null },
    marks: [
      Plot.rect(rows, { ...around(6), className: "track" }),
      Plot.rect(plain, { ...bar, className: "bar" }),
      Plot.rect(muted, { ...bar, className: "bar muted" }),
      Plot.ruleX(rows, { x: 0, ...around(8) }),
      Plot.ruleY(rows, { y: "y", x1: low, x2: high, className: "whisker" }),
      [low, high].map((end) => Plot.ruleX(rows, { x: end, ...around(4), className: "whisker" })),
      uprightMarks(Plot, xMarks, x.domain, heights),
      Plot.text(rows, { ...above, frameAnchor: "left" }),
      Plot.text(rows, { ...above, text: shown, frameAnchor: "right" }),
    ],
  }));
}
