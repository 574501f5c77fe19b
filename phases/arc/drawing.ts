/** Grids as inline SVG for reports, and as lines for a terminal. */
import { counted, figure, Html, html } from "../run/mod.ts";
import {
  commonestColor,
  type Grid,
  gridToRows,
  makeGrid,
  palette,
  sameShape,
  wrongCells,
} from "./grid.ts";
import type { Pair } from "./task.ts";

/** Fills close to those of ARC's own viewer, by colour number. */
export const COLOR_FILLS = [
  "#111",
  "#1e93ff",
  "#f93c31",
  "#4fcc30",
  "#ffdc00",
  "#999",
  "#e53aa3",
  "#ff851b",
  "#87d8f1",
  "#921231",
];
const DARK_FILLS = new Set([9]);
/** For right cells and wrong ones. No grid has these colours, so a map cannot pass for one. */
const MAP_INKS = ["#fff", "#5b2a86"];
const LARGEST_CELL = 18;
/** In a smaller cell a number cannot be read, and only greys the picture. */
const SMALLEST_NUMBERED = 10;

/** The cells of one colour, as a thick line along each of their runs. */
function runs({ height, width, cells }: Grid, color: number, ink: string): string {
  let path = "";
  for (let y = 0; y < height; y++) {
    /** Where the row's last run ended. */
    let pen = 0;
    for (let x = 0; x < width; x++) {
      const start = x;
      while (x < width && cells[y * width + x] === color) x++;
      if (x === start) continue;
      path += `${pen === 0 ? `M${start} ${y}.5` : `m${start - pen} 0`}h${x - start}`;
      pen = x;
    }
  }
  return `<path stroke="${ink}" d="${path}"/>`;
}

/** The numbers of the cells that one ink suits, so that colour is never the only signal. */
function digits(rows: readonly number[][], ink: string, suits: (color: number) => boolean): string {
  const lines = rows.map((row, y) => {
    const xs = row.flatMap((color, x) => (suits(color) ? [x] : []));
    return xs.length > 0
      ? `<text x="${xs.join(" ")}" y="${y}">${row.filter(suits).join("")}</text>`
      : "";
  });
  return lines.some(Boolean)
    ? `<g fill="${ink}" transform="translate(.3 .75)">${lines.join("")}</g>`
    : "";
}

/** The commonest colour fills the picture, and the others and the lines between cells lie over it. */
function picture(grid: Grid, cell: number, title: string, inks: string[], numbers = ""): Html {
  const { height, width } = grid;
  const ground = commonestColor(grid);
  const markup = [
    `<svg role="img" viewBox="0 0 ${width} ${height}" width="${width * cell}" height="${height * cell}"`,
    ` style="max-width:100%;height:auto;font:.7px sans-serif"><title>${title}</title>`,
    `<rect width="${width}" height="${height}" fill="${inks[ground]}" stroke="#555" stroke-width=".2"/>`,
    ...palette(grid).map((color) => (color === ground ? "" : runs(grid, color, inks[color]))),
    // A line as wide as the grid, in thin dashes, rules all of its rows or columns.
    `<g stroke="#555" stroke-dasharray=".06 .94" stroke-dashoffset=".03">`,
    `<path stroke-width="${2 * height}" d="M0 0h${width}"/><path stroke-width="${2 * width}" d="M0 0v${height}"/></g>`,
    `${numbers}</svg>`,
  ];
  return new Html(markup.join(""));
}

/**
 * A self-contained picture, `side` pixels at most along its longer edge. Where there is room, every
 * cell but a 0 shows its number. `wrong` cells, given as `y * width + x`, get a map beside the grid.
 */
export function gridSvg(grid: Grid, side = 270, wrong: readonly number[] = []): Html {
  const { height, width } = grid;
  const cell = Math.min(LARGEST_CELL, Math.floor(side / Math.max(height, width)));
  const rows = cell >= SMALLEST_NUMBERED ? gridToRows(grid) : [];
  const numbers =
    digits(rows, "#000", (color) => color !== 0 && !DARK_FILLS.has(color)) +
    digits(rows, "#fff", (color) => DARK_FILLS.has(color));
  const title = `${height} by ${width} grid, colours ${palette(grid).join(" ")}`;
  const drawn = picture(grid, cell, title, COLOR_FILLS, numbers);
  if (wrong.length === 0) return drawn;
  const marked = new Set(wrong);
  const map = makeGrid(grid, (y, x) => Number(marked.has(y * width + x)));
  const beside = picture(map, cell, `Map of ${counted(marked.size, "wrong cell")}`, MAP_INKS);
  return html`<div class="marked">${drawn}${beside}</div>`;
}

/** A grid over its name. */
export function gridFigure(name: string, grid: Grid, side?: number): Html {
  return figure(name, gridSvg(grid, side));
}

/** An attempt at a target, under its name and whether it is right, beside a map of its wrong cells. */
export function attemptFigure(name: string, attempt: Grid, target: Grid, side?: number): Html {
  const wrong = wrongCells(attempt, target);
  const state = sameShape(attempt, target) ? ": right" : ": wrong size";
  const told =
    wrong.length > 0 ? `, and a map of its ${counted(wrong.length, "wrong cell")}` : state;
  return figure(name + told, gridSvg(attempt, side, wrong));
}

/** An input, an arrow and its output, each grid under its name. */
export function pairSvg(
  names: readonly [string, string],
  { input, output }: Pair,
  side?: number,
): Html {
  return html`<div class="pair"><small>${names[0]}</small><span></span><small>${names[1]}</small>
${gridSvg(input, side)}<span>→</span>${gridSvg(output, side)}</div>\n`;
}

/** A puzzle's examples, each under its number. */
export function examplesSvg(pairs: readonly Pair[], side?: number): Html[] {
  return pairs.map((pair, i) => pairSvg([`example ${i + 1}`, "its answer"], pair, side));
}

/**
 * A line for each row, two columns to a cell. Every cell shows its number (a dot for 0), so the
 * drawing can be read without colour, as in a pipe or under `NO_COLOR`.
 */
export function gridLines(grid: Grid, inColor = Bun.enableANSIColors): string[] {
  const paint = (color: number) => {
    const text = `${color || "·"} `;
    if (!inColor) return text;
    const ground = (Bun.color(COLOR_FILLS[color], "ansi-256") as string).replace("[38;", "[48;");
    return `${ground}\x1b[${color === 0 || DARK_FILLS.has(color) ? 37 : 30}m${text}`;
  };
  return gridToRows(grid).map((row) => row.map(paint).join("") + (inColor ? "\x1b[0m" : ""));
}
