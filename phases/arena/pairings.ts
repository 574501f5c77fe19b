/** The likeliest pairs of grids from the fibres of one demonstration's two views. */
import { cellAt, cellsWhere, type Grid, type Pair, pairKey, sameShape } from "../arc/mod.ts";
import type { Budget } from "../solver/mod.ts";
import { colorsOf, memberOf, type Pose, posesOf, type Span, type View } from "./fibre.ts";

/** A demonstration, as an arm sees it. */
export interface ViewPair {
  readonly input: View;
  readonly output: View;
}

/** A pair from the fibres, and how well its output agrees with its input: 1 for the best. */
export interface Pairing extends Pair {
  readonly agreement: number;
}

/** The output's figure in a pose, with its corner this far from that of the input's. */
interface Alignment {
  readonly pose: Pose;
  readonly dy: number;
  readonly dx: number;
  readonly score: number;
}

const MOST_ALIGNMENTS = 8;
const MOST_BINDINGS = 6;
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
  const [ys, xs] = [
    cells.map((cell) => Math.floor(cell / from.figure.width)),
    cells.map((cell) => cell % from.figure.width),
  ];
  const found = poses.flatMap((pose) => {
    // In one frame both figures must fit. Otherwise the smaller lies within the larger.
    const offsets = (own: Span, other: Span, room: number): Span =>
      inOneFrame ? [other[0] - own[1], other[1] - own[0]] : [Math.min(0, room), Math.max(0, room)];
    const [spareY, spareX] = [
      from.figure.height - pose.figure.height,
      from.figure.width - pose.figure.width,
    ];
    const [rows, columns] = [
      offsets(from.tops, pose.tops, spareY),
      offsets(from.lefts, pose.lefts, spareX),
    ];
    const all: Alignment[] = [];
    for (let dy = rows[0]; dy <= rows[1]; dy++) {
      for (let dx = columns[0]; dx <= columns[1]; dx++) {
        // Of equal overlaps, the one that keeps the centres together wins, or else the corners.
        let score =
          1 -
          (inOneFrame
            ? Math.abs(2 * dy - spareY) + Math.abs(2 * dx - spareX)
            : Math.abs(dy) + Math.abs(dx)) /
            500;
        if (
          dy < from.figure.height &&
          dx < from.figure.width &&
          -dy < pose.figure.height &&
          -dx < pose.figure.width
        ) {
          for (let i = 0; i < cells.length; i++)
            score +=
              weights[from.figure.cells[cells[i]]][cellAt(pose.figure, ys[i] - dy, xs[i] - dx)];
          budget.spend(3 * cells.length);
        }
        all.push({ pose, dy, dx, score });
      }
    }
    budget.spend(60 * all.length);
    return all.sort((a, b) => b.score - a.score).slice(0, inOneFrame ? 3 : 1);
  });
  return found.sort((a, b) => b.score - a.score).slice(0, MOST_ALIGNMENTS);
}

/** The first few ways to give each role one of its colours, no colour twice. */
function bindings(
  options: readonly number[][],
  chosen: number[] = [],
  found: number[][] = [],
): number[][] {
  if (chosen.length === options.length) found.push(chosen);
  for (const color of options[chosen.length] ?? []) {
    if (found.length < MOST_BINDINGS && !chosen.includes(color))
      bindings(options, [...chosen, color], found);
  }
  return found;
}

/** The output's colours, narrowed so that each role takes the colour that it most overlaps. */
function following(
  options: readonly number[][],
  under: Grid,
  colors: readonly number[],
  { pose, dy, dx }: Alignment,
): number[][] {
  const overlaps = new Array<number>(100).fill(0);
  pose.figure.cells.forEach((role, cell) => {
    const { width } = pose.figure;
    overlaps[
      10 * role + colors[cellAt(under, Math.floor(cell / width) + dy, (cell % width) + dx)]
    ]++;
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

/** The point of a span that lies this far along it. */
const along = ([first, last]: Span, share: number): number =>
  first + Math.floor(share * (last - first));

/** Every input orientation, with the best alignments and a few bindings of tied colours. */
export function pairingsOf({ input, output }: ViewPair, budget: Budget): Pairing[] {
  const inOneFrame = sameShape(input, output);
  const [before, after] = [colorsOf(input), colorsOf(output)];
  const weights = before.map((own) =>
    after.map((other, role) =>
      role === 0 ? 0 : own.some((color) => other.includes(color)) ? 1 : RECOLORED,
    ),
  );
  const poses = posesOf(output);
  const aligned = posesOf(input).flatMap((from) =>
    alignments(from, poses, weights, inOneFrame, budget).map((alignment) => ({ from, alignment })),
  );
  const best = Math.max(...aligned.map(({ alignment }) => alignment.score));
  const inputColors = bindings(before);

  const pairings = new Map<string, Pairing>();
  for (const { from, alignment } of aligned.sort((a, b) => b.alignment.score - a.alignment.score)) {
    const { pose, dy, dx, score } = alignment;
    const shared = (own: Span, other: Span, offset: number): Span => [
      Math.max(own[0], other[0] - offset),
      Math.min(own[1], other[1] - offset),
    ];
    // Only the best alignments are worth the variety of positions and colours.
    const isLeading = score > best - 1;
    for (const share of isLeading && !inOneFrame ? [0.5, 0, 1] : [0.5]) {
      const top = along(inOneFrame ? shared(from.tops, pose.tops, dy) : from.tops, share);
      const left = along(inOneFrame ? shared(from.lefts, pose.lefts, dx) : from.lefts, share);
      const corner = inOneFrame
        ? [top + dy, left + dx]
        : [along(pose.tops, share), along(pose.lefts, share)];
      for (const colors of inputColors.slice(0, isLeading ? MOST_BINDINGS : 1)) {
        for (const outputColors of bindings(following(after, from.figure, colors, alignment)).slice(
          0,
          isLeading ? 2 : 1,
        )) {
          const pair = {
            input: memberOf(input, from.figure, top, left, colors),
            output: memberOf(output, pose.figure, corner[0], corner[1], outputColors),
          };
          budget.spend(2000 + 20 * (pair.input.cells.length + pair.output.cells.length));
          pairings.getOrInsert(pairKey(pair), { ...pair, agreement: score / best });
        }
      }
    }
  }
  return [...pairings.values()];
}
