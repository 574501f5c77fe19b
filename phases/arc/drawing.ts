/** Grids as inline SVG for reports, and as lines for a terminal. */
import { Html, html } from "../run/mod.ts";
import { type Grid, gridToRows, palette } from "./grid.ts";
import type { Pair } from "./task.ts";

/** Fills close to those of ARC's own viewer, by colour number. */
const FILLS = [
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
const LARGEST_CELL = 18;

/** One path for all the cells of a colour, a run of cells at a time. */
function fill({ height, width, cells }: Grid, color: number): string {
  let path = "";
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      if (cells[y * width + x] !== color) continue;
      let run = 1;
      while (x + run < width && cells[y * width + x + run] === color) run++;
      path += `M${x} ${y}h${run}v1h-${run}z`;
      x += run;
    }
  }
  return `<path fill="${FILLS[color]}" d="${path}"/>`;
}

/** The numbers of the cells that one ink suits, so that colour is never the only signal. */
function digits(grid: Grid, ink: string, suits: (color: number) => boolean): string {
  const rows = gridToRows(grid).map((row, y) => {
    const xs = row.flatMap((color, x) => (suits(color) ? [`${x}.3`] : []));
    return xs.length > 0
      ? `<text x="${xs.join(" ")}" y="${y}.75">${row.filter(suits).join("")}</text>`
      : "";
  });
  return rows.some(Boolean) ? `<g fill="${ink}">${rows.join("")}</g>` : "";
}

/** A white frame and slash, edged in black, which shows on every fill. */
function strikes({ width }: Grid, cells: readonly number[]): string {
  const path = cells
    .map((cell) => `M${cell % width}.1 ${Math.floor(cell / width)}.9v-.8h.8v.8zl.8 -.8`)
    .join("");
  const stroke = (color: string, weight: number) =>
    `<path fill="none" stroke="${color}" stroke-width="${weight}" stroke-linejoin="round" d="${path}"/>`;
  return cells.length > 0 ? stroke("#000", 0.2) + stroke("#fff", 0.1) : "";
}

/**
 * A self-contained picture, `side` pixels at most along its longer edge. Every cell but a 0 shows
 * its number. The `struck` cells, given as `y * width + x`, are struck out. Holds no user's text.
 */
export function gridSvg(grid: Grid, side = 270, struck: readonly number[] = []): Html {
  const { height, width } = grid;
  const cell = Math.min(LARGEST_CELL, Math.floor(side / Math.max(height, width)));
  const colors = palette(grid);
  const lines = [
    ...Array.from({ length: height + 1 }, (_, y) => `M0 ${y}h${width}`),
    ...Array.from({ length: width + 1 }, (_, x) => `M${x} 0v${height}`),
  ];
  const marked = struck.length > 0 ? `; cells struck out: ${struck.length}` : "";
  const markup = [
    `<svg role="img" viewBox="0 0 ${width} ${height}" width="${width * cell}"`,
    ` height="${height * cell}" style="max-width:100%;height:auto;font:.7px sans-serif">`,
    `<title>${height} by ${width} grid, colours ${colors.join(" ")}${marked}</title>`,
    ...colors.map((color) => fill(grid, color)),
    `<path stroke="#555" stroke-width=".06" d="${lines.join("")}"/>`,
    digits(grid, "#000", (color) => color !== 0 && !DARK_FILLS.has(color)),
    digits(grid, "#fff", (color) => DARK_FILLS.has(color)),
    strikes(grid, struck),
    "</svg>",
  ];
  return new Html(markup.join(""));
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

/**
 * A line for each row, two columns to a cell. Every cell shows its number (a dot for 0), so the
 * drawing can be read without colour, as in a pipe or under `NO_COLOR`.
 */
export function gridLines(grid: Grid, inColor = Bun.enableANSIColors): string[] {
  const paint = (color: number) => {
    const text = `${color || "·"} `;
    if (!inColor) return text;
    const ground = (Bun.color(FILLS[color], "ansi-256") as string).replace("[38;", "[48;");
    return `${ground}\x1b[${color === 0 || DARK_FILLS.has(color) ? 37 : 30}m${text}`;
  };
  return gridToRows(grid).map((row) => row.map(paint).join("") + (inColor ? "\x1b[0m" : ""));
}
