/** The frame that all plots share: round ticks, labelled axes, marks and a caption. */
import { finite } from "../judging/figures.ts";
import { type Content, type Html, html } from "./html.ts";

export const WIDTH = 440;
const HEIGHT = 270;
const AREA = { left: 56, right: WIDTH - 16, top: 14, bottom: HEIGHT - 44 };

export interface Axis {
  ticks: number[];
  /** Where a value is drawn. */
  at(value: number): number;
}

/** A labelled line across the plot, such as a threshold. */
export interface Mark {
  at: number;
  label: string;
}

export interface Labels {
  title: string;
  xLabel: string;
  yLabel: string;
  xMarks?: Mark[];
  yMarks?: Mark[];
}

export const tenths = (pixels: number) => Math.round(pixels * 10) / 10;

/** About five ticks that cover the values, a step of 1, 2 or 5 times a power of ten apart. */
export function roundTicks(values: readonly number[], leastStep = 0): number[] {
  for (const value of values) finite(value, "a plotted value");
  const low = values.reduce((a, b) => Math.min(a, b), values[0] ?? 0);
  const high = values.reduce((a, b) => Math.max(a, b), low);
  const size = Math.max(-low, high);
  const isFlat = high - low < Math.max(1e-9 * size, 1e-30);
  const span = isFlat ? Math.max(size, 1) : high - low;
  const [digits, exponent] = Math.max(span / 6, leastStep)
    .toExponential()
    .split("e");
  const step = Number(`${[1, 2, 5, 10].find((round) => round >= Number(digits))}e${exponent}`);
  const first = Math.floor(low / step + 1e-9);
  const count = Math.max(2, Math.ceil(high / step - 1e-9) - first + 1);
  return Array.from({ length: count }, (_, i) => Number(((first + i) * step).toPrecision(12)));
}

export function axis(values: readonly number[], from: number, to: number): Axis {
  const ticks = roundTicks(
    values,
    values.every(Number.isInteger) && values.some((v) => v > 1) ? 1 : 0,
  );
  const [low, high] = [ticks[0], ticks[ticks.length - 1]];
  return { ticks, at: (value) => tenths(from + ((value - low) / (high - low)) * (to - from)) };
}

export function plotFigure(
  title: string,
  height: number,
  picture: Content,
  legend?: Content,
): Html {
  return html`<figure class="plot"><figcaption>${title}</figcaption>
<svg viewBox="0 0 ${WIDTH} ${height}" role="img" aria-label="${title}">${picture}</svg>
${legend && html`<div class="legend">${legend}</div>`}</figure>\n`;
}

/** Draws axes that cover `xs`, `ys` and the marks, around what `draw` puts inside them. */
export function framedPlot(
  { title, xLabel, yLabel, xMarks = [], yMarks = [] }: Labels,
  xs: readonly number[],
  ys: readonly number[],
  draw: (x: Axis, y: Axis) => Content,
  legend?: Content,
): Html {
  const { left, right, top, bottom } = AREA;
  const x = axis([...xs, ...xMarks.map((mark) => mark.at)], left, right);
  const y = axis([...ys, ...yMarks.map((mark) => mark.at)], bottom, top);
  const picture = [
    y.ticks.map(
      (tick) => html`<path class="rule" d="M${left} ${y.at(tick)}H${right}"/>
<text x="${left - 6}" y="${y.at(tick) + 4}" text-anchor="end">${tick}</text>`,
    ),
    x.ticks.map(
      (tick) => html`<path class="rule" d="M${x.at(tick)} ${bottom}v5"/>
<text x="${x.at(tick)}" y="${bottom + 18}" text-anchor="middle">${tick}</text>`,
    ),
    html`<text x="${(left + right) / 2}" y="${HEIGHT - 6}" text-anchor="middle">${xLabel}</text>
<text transform="translate(11 ${(top + bottom) / 2}) rotate(-90)" text-anchor="middle">${yLabel}</text>`,
    draw(x, y),
    // Each mark starts a line below the last, so that it does not cross that one's label.
    xMarks.map(({ at, label }, i) => {
      const [dx, anchor] = x.at(at) > right - 90 ? [-4, "end"] : [4, "start"];
      return html`<path class="mark" d="M${x.at(at)} ${top + 16 * i}V${bottom}"/>
<text class="note" x="${x.at(at)}" dx="${dx}" y="${top + 11 + 16 * i}" text-anchor="${anchor}">${label}</text>`;
    }),
    yMarks.map(
      ({ at, label }) => html`<path class="mark" d="M${left} ${y.at(at)}H${right}"/>
<text class="note" x="${right}" y="${y.at(at)}" dy="-4" text-anchor="end">${label}</text>`,
    ),
  ];
  return plotFigure(title, HEIGHT, picture, legend);
}
