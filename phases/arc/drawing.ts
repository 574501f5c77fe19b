/** Grids as inline SVG for reports, and as lines for a terminal. */
import { Html } from "../run/mod.ts";
import { cellsWhere, type Grid, gridToRows, palette } from "./grid.ts";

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
/** Below this many pixels a digit cannot be read. */
const SMALLEST_CELL_WITH_DIGIT = 9;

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

/** Every non-zero cell's number, so that colour is not the only signal. */
function digits(grid: Grid, color: number): string {
  const { width } = grid;
  const places = cellsWhere(grid, (found) => found === color);
  const xs = places.map((cell) => (cell % width) + 0.3).join(" ");
  const ys = places.map((cell) => Math.floor(cell / width) + 0.75).join(" ");
  const ink = DARK_FILLS.has(color) ? "#fff" : "#000";
  return `<text x="${xs}" y="${ys}" fill="${ink}">${String(color).repeat(places.length)}</text>`;
}

/** A self-contained picture, `side` pixels at most along its longer edge. Holds no user's text. */
export function gridSvg(grid: Grid, side = 180): Html {
  const { height, width } = grid;
  const cell = Math.min(LARGEST_CELL, Math.floor(side / Math.max(height, width)));
  const colors = palette(grid);
  const numbered = cell >= SMALLEST_CELL_WITH_DIGIT ? colors.filter((color) => color !== 0) : [];
  const lines = [
    ...Array.from({ length: height + 1 }, (_, y) => `M0 ${y}h${width}`),
    ...Array.from({ length: width + 1 }, (_, x) => `M${x} 0v${height}`),
  ];
  const markup = [
    `<svg role="img" viewBox="0 0 ${width} ${height}" width="${width * cell}"`,
    ` height="${height * cell}" style="max-width:100%;height:auto;font:.7px sans-serif">`,
    `<title>${height} by ${width} grid, colours ${colors.join(" ")}</title>`,
    ...colors.map((color) => fill(grid, color)),
    `<path stroke="#555" stroke-width=".06" d="${lines.join("")}"/>`,
    ...numbered.map((color) => digits(grid, color)),
    "</svg>",
  ];
  return new Html(markup.join(""));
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
