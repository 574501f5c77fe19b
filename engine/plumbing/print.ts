/** A tensor as text, laid out as PyTorch does it, with its shape at the end. */
import type { Tensor } from "../tensor.ts";

const OPENING = "tensor(";
const LINE_WIDTH = 80;

/** A tensor of more elements than this shows only so many at both ends of each dim. */
const [MOST_SHOWN, EDGE] = [1000, 3];
const GAP = "...";

type Shown = number | typeof GAP | Shown[];

function shownValues(
  x: Tensor,
  peek: (position: number) => number,
  axis = 0,
  position = x.offset,
): Shown {
  if (axis === x.ndim) return peek(position);
  const length = x.shape[axis];
  const run = (start: number, count: number): Shown[] =>
    Array.from({ length: count }, (_, i) =>
      shownValues(x, peek, axis + 1, position + (start + i) * x.stride[axis]),
    );
  const isCut = x.numel() > MOST_SHOWN && length > 2 * EDGE;
  return isCut ? [...run(0, EDGE), GAP, ...run(length - EDGE, EDGE)] : run(0, length);
}

function numbersIn(shown: Shown): number[] {
  return shown === GAP ? [] : typeof shown === "number" ? [shown] : shown.flatMap(numbersIn);
}

/** One notation and one width for all the values, so that columns line up. */
function notationFor(values: number[]): (value: number) => string {
  const telling = values.filter((value) => Number.isFinite(value) && value !== 0);
  const sizes = telling.map(Math.abs);
  const least = sizes.reduce((a, b) => Math.min(a, b), Infinity);
  const most = sizes.reduce((a, b) => Math.max(a, b), 0);
  const isScientific = most / least > 1000 || most > 1e8 || least < 1e-4;
  const isWhole = telling.every(Number.isInteger);
  const spell = (value: number): string => {
    if (Number.isNaN(value)) return "nan";
    if (value < 0 || Object.is(value, -0)) return `-${spell(-value)}`;
    if (value === Infinity) return "inf";
    if (isScientific) return value.toExponential(4).replace(/(?<=e[+-])\d$/, "0$&");
    return isWhole ? `${value}.` : value.toFixed(4);
  };
  const width = telling.reduce((widest, value) => Math.max(widest, spell(value).length), 1);
  return (value) => spell(value).padStart(width);
}

function layOut(shown: Shown, ndim: number, indent: number, spell: (x: number) => string): string {
  if (!Array.isArray(shown)) return shown === GAP ? GAP : spell(shown);
  const margin = " ".repeat(indent + 1);
  const items = shown.map((item) => layOut(item, ndim - 1, indent + 1, spell));
  if (ndim > 1) return `[${items.join(`,${"\n".repeat(ndim - 1)}${margin}`)}]`;
  const perLine = Math.max(1, Math.floor((LINE_WIDTH - indent) / (spell(1).length + 2)));
  const separator = (i: number): string => (i === 0 ? "" : i % perLine ? ", " : `,\n${margin}`);
  return `[${items.map((item, i) => separator(i) + (item === GAP ? ` ${GAP}` : item)).join("")}]`;
}

function valuesOf(x: Tensor): string {
  const { backend, buffer } = x.storage;
  if (x.released) return "<released when its scope closed>";
  if (x.numel() === 0) return "[]";
  const peek = backend.peek?.bind(backend, buffer);
  if (!peek) return `<on the ${backend.name} back end: read it with await x.tolist()>`;
  const shown = shownValues(x, peek);
  return layOut(shown, x.ndim, OPENING.length, notationFor(numbersIn(shown)));
}

/** The values and shape, as `console.log` shows them. */
export function describe(x: Tensor): string {
  const parts = [valuesOf(x), `shape=[${x.shape.join(", ")}]`];
  if (x.requiresGrad) parts.push(x.origin ? `origin=${x.origin.name}` : "requiresGrad=true");
  return `${OPENING}${parts.join(", ")})`;
}
