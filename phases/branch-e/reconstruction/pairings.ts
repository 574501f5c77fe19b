/** The likeliest ways in which one demonstration's output lay against its input. */
import {
  cellAt,
  cellsWhere,
  type Grid,
  type Pair,
  type Scopes,
  sameGrid,
  sameShape,
  transform,
} from "../../arc/mod.ts";
import type { Budget } from "../../solver/mod.ts";
import { freeTurns } from "./moves.ts";
import { assignColors, colorsOf, memberOf, type Pose, posesOf, type Span } from "./poses.ts";

/** The output's figure in a pose, with its corner this far from that of the input's. */
interface Alignment {
  readonly pose: Pose;
  readonly dy: number;
  readonly dx: number;
  readonly score: number;
}

const OFFSETS_IN_ONE_FRAME = 12;
/** What two overlapping cells count for if they cannot have the same colour. */
const RECOLORED = 0.5;

/** The best few ways to lay each pose of the output's figure over the input's. */
function alignments(
  from: Pose,
  poses: readonly Pose[],
  weights: number[][],
  inOneFrame: boolean,
  budget: Budget,
): Alignment[] {
  const cells = cellsWhere(from.figure, Boolean);
  const { height, width } = from.figure;
  const ys = cells.map((cell) => Math.floor(cell / width));
  const xs = cells.map((cell) => cell % width);
  return poses.flatMap((pose) => {
    // In one frame both figures must fit. Otherwise the smaller lies within the larger.
    const offsets = (own: Span, other: Span, room: number): Span =>
      inOneFrame ? [other[0] - own[1], other[1] - own[0]] : [Math.min(0, room), Math.max(0, room)];
    const spareY = height - pose.figure.height;
    const spareX = width - pose.figure.width;
    const rows = offsets(from.tops, pose.tops, spareY);
    const columns = offsets(from.lefts, pose.lefts, spareX);
    const all: Alignment[] = [];
    for (let dy = rows[0]; dy <= rows[1]; dy++) {
      for (let dx = columns[0]; dx <= columns[1]; dx++) {
        // Of equal overlaps, the one that keeps the centres together wins, or else the corners.
        const drift = inOneFrame
          ? Math.abs(2 * dy - spareY) + Math.abs(2 * dx - spareX)
          : Math.abs(dy) + Math.abs(dx);
        let score = 1 - drift / 500;
        if (dy < height && dx < width && -dy < pose.figure.height && -dx < pose.figure.width) {
          for (let i = 0; i < cells.length; i++)
            score +=
              weights[from.figure.cells[cells[i]]][cellAt(pose.figure, ys[i] - dy, xs[i] - dx)];
          budget.spend(3 * cells.length);
        }
        all.push({ pose, dy, dx, score });
      }
    }
    budget.spend(60 * all.length);
    return all.sort((a, b) => b.score - a.score).slice(0, inOneFrame ? OFFSETS_IN_ONE_FRAME : 1);
  });
}

/** A figure's colours, narrowed so that each takes the name that it most overlaps. */
function narrowByOverlap(
  options: readonly number[][],
  figure: Grid,
  under: (y: number, x: number) => number,
): number[][] {
  if (options.every((colors) => colors.length === 1)) return [...options];
  const overlaps = new Array<number>(100).fill(0);
  figure.cells.forEach((role, cell) => {
    if (role) overlaps[10 * role + under(Math.floor(cell / figure.width), cell % figure.width)]++;
  });
  let narrowed = [...options];
  for (const key of [...overlaps.keys()]
    .filter((key) => overlaps[key])
    .sort((a, b) => overlaps[b] - overlaps[a])) {
    const [role, color] = [Math.floor(key / 10), key % 10];
    if (!narrowed[role].includes(color)) continue;
    narrowed = narrowed.map((each, other) =>
      other === role ? [color] : each.filter((own) => own !== color),
    );
  }
  return narrowed;
}

/** The middle of a span, and then its ends. */
const middleAndEnds = ([first, last]: Span): number[] => [
  ...new Set([(first + last) >> 1, first, last]),
];
const cornersOf = (tops: Span, lefts: Span) =>
  middleAndEnds(tops).flatMap((top) => middleAndEnds(lefts).map((left) => [top, left]));

/** Pairs with the same view, the likeliest first. Pairs that are only turns of others are left out. */
export function pairingsOf(
  { input, output }: Pair,
  scopes: Scopes,
  budget: Budget,
): Iterable<Pair> {
  const inOneFrame = sameShape(input, output);
  const [before, after] = [colorsOf(input, scopes, "input"), colorsOf(output, scopes, "output")];
  const weights = before.map((own) =>
    after.map((other, role) =>
      role === 0 ? 0 : own.some((color) => other.includes(color)) ? 1 : RECOLORED,
    ),
  );
  const sure = after.map((colors) => (colors.length === 1 ? colors[0] : 0));
  const turns = freeTurns([input, output], scopes, "pair");
  const isTurnOf = (a: Pose, b: Pose) =>
    turns.some((turn) => sameGrid(transform(a.figure, turn), b.figure));
  const poses = posesOf(output, scopes, "output");
  const aligned = posesOf(input, scopes, "input")
    .filter((from, i, all) => !all.slice(0, i).some((other) => isTurnOf(other, from)))
    .flatMap((from) =>
      alignments(from, poses, weights, inOneFrame, budget).map((rest) => ({ from, ...rest })),
    )
    .sort((a, b) => b.score - a.score);
  // Where positions are known, an unchanged figure comes first, even if it moved too far to overlap.
  const isCarried = ({ from, pose }: { from: Pose; pose: Pose }) =>
    +sameGrid(from.figure, pose.figure);
  if (scopes.position === "none") aligned.sort((a, b) => isCarried(b) - isCarried(a));

  const placed = aligned.flatMap(({ from, ...alignment }) => {
    const { pose, dy, dx } = alignment;
    const shared = (own: Span, other: Span, offset: number): Span => [
      Math.max(own[0], other[0] - offset),
      Math.min(own[1], other[1] - offset),
    ];
    const corners = inOneFrame
      ? cornersOf(shared(from.tops, pose.tops, dy), shared(from.lefts, pose.lefts, dx))
          .slice(0, 1)
          .map(([top, left]) => [top, left, top + dy, left + dx])
      : cornersOf(from.tops, from.lefts).flatMap((own) =>
          cornersOf(pose.tops, pose.lefts).map((other) => [...own, ...other]),
        );
    return corners.map((corner, rank) => ({ from, alignment, corner, rank }));
  });
  return placed
    .sort((a, b) => a.rank - b.rank)
    .values()
    .map(({ from, alignment: { pose, dy, dx }, corner }) => {
      // An unsure colour takes the one that it overlaps: first in the input, and then in the output.
      const colors = assignColors(
        narrowByOverlap(before, from.figure, (y, x) => sure[cellAt(pose.figure, y - dy, x - dx)]),
      );
      const followed = assignColors(
        narrowByOverlap(after, pose.figure, (y, x) => colors[cellAt(from.figure, y + dy, x + dx)]),
      );
      return {
        input: memberOf(input, from.figure, corner[0], corner[1], colors),
        output: memberOf(output, pose.figure, corner[2], corner[3], followed),
      };
    });
}
