/** Line plots, histograms and bar charts, as inline SVG. Series differ in dash as well as colour. */
import { type Figure, formatFigure } from "../judging/figures.ts";
import { type Axis, axis, framedPlot, type Labels, plotFigure, tenths, WIDTH } from "./axes.ts";
import { type Html, html } from "./html.ts";

const SERIES_STYLES = 7;

/** One line of a `linePlot`. */
export interface Series {
  name: string;
  /** `low` and `high` draw an interval. */
  points: readonly { x: number; y: number; low?: number; high?: number }[];
}

function drawSeries({ points }: Series, index: number, x: Axis, y: Axis): Html {
  const line = points.map((point) => `${x.at(point.x)},${y.at(point.y)}`).join(" ");
  const intervals = points.map(({ x: at, low, high }) =>
    low === undefined || high === undefined ? "" : `M${x.at(at)} ${y.at(low)}V${y.at(high)}`,
  );
  const dots = points.length > 16 ? [] : points;
  return html`<g class="series s${index % SERIES_STYLES}"><polyline points="${line}"/>
<path class="interval" d="${intervals}"/>
${dots.map((point) => html`<circle cx="${x.at(point.x)}" cy="${y.at(point.y)}" r="2.5"/>`)}</g>`;
}

function legendEntry({ name }: Series, index: number): Html {
  return html`<span><svg viewBox="0 0 30 8" class="series s${index % SERIES_STYLES}">
<polyline points="0,4 30,4"/></svg>${name}</span>`;
}

/** Lines on shared axes, with a legend. */
export function linePlot(plot: Labels & { series: readonly Series[] }): Html {
  const points = plot.series.flatMap((series) => series.points);
  const legend = plot.series.map(
    (series, index) => series.points.length > 0 && legendEntry(series, index),
  );
  return framedPlot(
    plot,
    points.map((point) => point.x),
    points.flatMap(({ y, low = y, high = y }) => [y, low, high]),
    (x, y) => plot.series.map((series, index) => drawSeries(series, index, x, y)),
    legend,
  );
}

/** How the values are spread, in `bins` bins of equal width. */
export function histogram(plot: Labels & { values: readonly number[]; bins?: number }): Html {
  const { values, bins = 40, xMarks = [] } = plot;
  const { ticks } = axis([...values, ...xMarks.map((mark) => mark.at)], 0, 1);
  const [low, high] = [ticks[0], ticks[ticks.length - 1]];
  const width = (high - low) / bins;
  const counts = new Array<number>(bins).fill(0);
  for (const value of values) {
    counts[Math.max(0, Math.min(bins - 1, Math.floor((value - low) / width)))] += 1;
  }
  return framedPlot(plot, [low, high], [0, 2, ...counts], (x, y) =>
    counts.map((count, bin) => {
      if (count === 0) return null;
      const [from, to] = [x.at(low + bin * width), x.at(low + (bin + 1) * width)];
      const top = Math.min(y.at(count), y.at(0) - 1.5); // A single case must stay visible.
      return html`<path class="bar" d="M${from} ${y.at(0)}V${top}H${tenths(to - 0.6)}V${y.at(0)}z"><title>${count}</title></path>`;
    }),
  );
}

export interface Bar {
  label: string;
  value: Figure;
  low?: number;
  high?: number;
}

/** Horizontal bars, each under its label, so that long names fit on any screen. */
export function barChart(plot: { title: string; bars: readonly Bar[]; places?: number }): Html {
  const rowHeight = 36;
  const values = plot.bars.map((bar) => bar.value ?? 0);
  const ends = plot.bars.flatMap(({ low = 0, high = 0 }) => [low, high]);
  const places = plot.places ?? (values.every(Number.isInteger) ? 0 : 3);
  const x = axis([0, ...values, ...ends], 1, WIDTH - 1);
  const rows = plot.bars.map(({ label, value, low, high }, row) => {
    const interval =
      low !== undefined &&
      high !== undefined &&
      html`<path class="whisker" d="M${x.at(low)} 20v8m0 -4H${x.at(high)}m0 -4v8"/>`;
    return html`<g transform="translate(0 ${row * rowHeight})"><text class="note" y="13">${label}</text>
<text class="note" x="${WIDTH}" y="13" text-anchor="end">${formatFigure(value, places)}</text>
<path class="track" d="M0 18H${WIDTH}v12H0z"/>
<path class="bar" d="M${x.at(0)} 18H${x.at(value ?? 0)}v12H${x.at(0)}z"/>${interval}</g>`;
  });
  return plotFigure(plot.title, Math.max(1, rows.length) * rowHeight, rows);
}
