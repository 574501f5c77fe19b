/** Tables. Where the screen is too narrow for one, each row becomes a block of labelled cells. */
import { type Figure, formatFigure } from "../judging/figures.ts";
import { heldIn, type Source } from "./blocks.ts";
import { checkRows } from "./finite.ts";
import { asBlock, Html, html } from "./html.ts";

type TableCell = Html | string | Figure;

/** In characters. A longer word may break anywhere, and prose in a narrower column is hard to read. */
const LONGEST_WORD = 20;
const PROSE = 14;

/** The characters that fit across a phone. */
const PHONE = 46;

const textOf = (cell: Html | string) =>
  cell instanceof Html
    ? cell.source.replace(/<(svg|img)[^>]*>/g, "x".repeat(PROSE)).replace(/<[^>]*>/g, " ")
    : cell;

const longestWord = (text: string) =>
  text.split(/\s/).reduce((most, word) => Math.max(most, word.length), 0);

/** The least width in which a column reads well, with its padding. */
function widthOf(name: string, texts: readonly string[]): number {
  const needed = texts.reduce(
    (most, text) => Math.max(most, longestWord(text), Math.min(text.length, PROSE)),
    longestWord(name),
  );
  return Math.min(needed, LONGEST_WORD) + 2;
}

/** A column of whole numbers prints them so; any other number gets three places. */
export function table(
  header: readonly string[],
  rows: readonly (readonly TableCell[])[],
  source?: Source,
): Html {
  checkRows(header, rows);
  const columns = header.map((name, i) => {
    const numbers = rows.map((row) => row[i]).filter((x) => typeof x === "number");
    const places = numbers.every(Number.isInteger) ? 0 : 3;
    const cells = rows.map(({ [i]: cell = "" }) =>
      typeof cell === "number" || cell === null ? formatFigure(cell, places) : cell,
    );
    const texts = cells.map(textOf);
    const hasLongWord = [name, ...texts].some((text) => longestWord(text) > LONGEST_WORD);
    const kind = numbers.length > 0 ? "number" : hasLongWord && "long";
    return { name, cells, width: widthOf(name, texts), style: kind && html` class="${kind}"` };
  });
  const width = columns.reduce((sum, column) => sum + column.width, 0);
  const isWide = width > PHONE;
  const head = columns.map(({ name, style }) =>
    name ? html`<th${style}>${name}</th>` : html`<td></td>`,
  );
  const body = rows.map((_, row) => {
    const cells = columns.map(
      ({ name, cells, style }) =>
        html`<td${style}${isWide && html` data-label="${name}"`}>${cells[row]}</td>`,
    );
    return html`<tr>${cells}</tr>\n`;
  });
  const markup = html`<div class="scroll"><table${isWide && html` class="wide"`}>
<thead><tr>${head}</tr></thead>
<tbody>${body}</tbody>
</table></div>\n${heldIn(source)}`;
  const shown = rows.map((_, row) => columns.map(({ cells }) => cells[row]));
  return asBlock({ kind: "table", header, rows: shown }, markup);
}
