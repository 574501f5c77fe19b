/** Our arms, under their registered names. Most only differ in what they ask `forget` to forget. */
import { Generator } from "../../engine/mod.ts";
import {
  cellAt,
  colorCounts,
  crop,
  forget,
  GAUGES,
  type Gauge,
  type Grid,
  MAX_SIDE,
  makeGrid,
  PADDING,
  type Pair,
  recolor,
  type Scope,
  type Scopes,
  type Shape,
  SYMMETRIES,
  transform,
} from "../arc/mod.ts";
import { InputError } from "../run/mod.ts";
import type { Budget } from "../solver/mod.ts";
import type { Arm, Arms } from "./arm.ts";
import { eachSide, gridsIn, SIGNATURE, scopesBy, undo } from "./reconstruction/moves.ts";
import { poseOf } from "./reconstruction/poses.ts";
import { reconstruct, reconstructPiles } from "./reconstruction/reconstruct.ts";

/** No arm: a question that Phase 3D's baseline answers counts for none. */
export const BASELINE = "baseline";
/** The arm that must solve enough for any comparison. */
export const RAW = "raw_grid_search";
/** The arm on trial, unless a user brings others. */
export const PRIMARY = "signature_palette_search";
export const SECONDARY = "signature_outputs_search";
/** It is scored on its answers' signatures. */
export const DIAGNOSTIC = "signature_only_search";
/** An arm on trial must beat these. */
export const CONTROLS = ["metadata_only_search", "shuffled_signature_search"] as const;
/** It hides nothing, so it must keep as much as an arm on trial. */
export const SHARED_GAUGE = "shared_gauge_search";

const COLORS = [1, 2, 3, 4, 5, 6, 7, 8, 9];

type GridArm = Arm<readonly Pair[]>;

/** The same change to every grid of some pairs. */
const eachGrid = (pairs: readonly Pair[], change: (grid: Grid) => Grid): Pair[] =>
  pairs.map((pair) => eachSide(pair, change));

/** The arm whose view is what `forget` leaves, with our way back. */
export function forgetting(scopes: Scopes): Arm<readonly Pair[]> {
  return {
    view: (demonstrations) => forget(demonstrations, scopes),
    reconstruct: (view, budget) => reconstruct(view, scopes, budget),
    secondGuess: (view, budget) => reconstructPiles(view, scopes, budget),
    isExact: true,
    forgets: scopes,
  };
}

/** The arm whose view is each grid after a round trip, which needs no way back. */
export function roundTrip(change: (grid: Grid) => Grid): Arm<readonly Pair[]> {
  return { view: (pairs) => eachGrid(pairs, change), reconstruct: (view) => view };
}

/** The turn and the colours' names that a seed draws. */
function gaugeOf(seed: string) {
  const random = new Generator(`gauge ${seed}`);
  const turn = SYMMETRIES[random.integer(SYMMETRIES.length)];
  return { turn, names: [0, ...Array.from(random.permutation(COLORS.length), (i) => COLORS[i])] };
}

function intoGauge(grid: Grid, seed: string): Grid {
  const { turn, names } = gaugeOf(seed);
  return transform(recolor(grid, names), turn);
}

const sharedGauge: GridArm = {
  sees: "whole grids, all turned and recoloured",
  view: (pairs, seed) => eachGrid(pairs, (grid) => intoGauge(grid, seed)),
  reconstruct: (view) => view,
  query: intoGauge,
  answer(grid, seed) {
    const { turn, names } = gaugeOf(seed);
    const oldNames = names.map((_, color) => names.indexOf(color));
    return transform(recolor(grid, oldNames), undo(turn));
  },
};

/** The colours renamed 1, 2… from the commonest. */
function ranked(grid: Grid): Grid {
  const counts = colorCounts(grid);
  const order = COLORS.toSorted((a, b) => counts[b] - counts[a]);
  const names = counts.map((_, color) => order.indexOf(color) + 1);
  return recolor(grid, names);
}

const figureOf = (grid: Grid): Grid => poseOf(grid).figure;

/** The grid's figure in the corner of a square, which by default just holds it. */
function squared(grid: Grid, side?: number): Grid {
  const figure = figureOf(grid);
  side ??= Math.max(figure.height, figure.width);
  return crop(figure, { top: 0, left: 0, height: side, width: side });
}

/** Each pair's figures in squares of one size, with a margin. */
function framed(pair: Pair): Pair {
  const side = Math.min(MAX_SIDE, Math.max(...gridsIn([pair]).map(({ width }) => width)) + 2);
  return eachSide(pair, (grid) => squared(grid, side));
}

const rebuiltFrom = (guess: readonly Pair[], budget: Budget) =>
  reconstruct(guess, SIGNATURE, budget);

/** With no metadata, colours go by rank, and each figure lies in a shared frame or fills its own. */
const signatureOnly: GridArm = {
  ...forgetting(SIGNATURE),
  sees: "signatures alone (scored more leniently)",
  view: (pairs) =>
    forget(
      eachGrid(pairs, (grid) => squared(ranked(grid))),
      SIGNATURE,
    ),
  reconstruct: (view, budget) => rebuiltFrom(view.map(framed), budget),
  secondGuess: (view, budget) => rebuiltFrom(eachGrid(view, figureOf), budget),
  query: ranked,
};

/** All that the 28 numbers of metadata say beyond the signature. */
interface Metadata extends Shape {
  readonly counts: readonly number[];
}

function metadataOf(grid: Grid): Metadata {
  return { height: grid.height, width: grid.width, counts: colorCounts(grid) };
}

/** A grid with this metadata that differs in as few cells as can be from `start`, if there is one. */
function editedTo(metadata: Metadata, start?: Grid): Grid {
  const owed = [...metadata.counts];
  const grid = makeGrid(metadata, (y, x) => (start ? cellAt(start, y, x, PADDING) : PADDING));
  const kept = Array.from(grid.cells, (color) => owed[color]-- > 0);
  const spare = metadata.counts.flatMap((_, color) =>
    new Array<number>(Math.max(0, owed[color])).fill(color),
  );
  const cells = grid.cells.map((color, i) => (kept[i] ? color : (spare.pop() as number)));
  return { ...grid, cells };
}

const metadataOnly: Arm<Record<keyof Pair, Metadata>[]> = {
  sees: "sizes and colour counts alone",
  view: (pairs) => pairs.map((pair) => eachSide(pair, metadataOf)),
  reconstruct: (view) =>
    view.map((pair) => {
      const input = editedTo(pair.input);
      return { input, output: editedTo(pair.output, input) };
    }),
  isExact: true,
};

const shuffledSignature: GridArm = {
  ...forgetting(SIGNATURE),
  sees: "signatures of shuffled grids",
  view(pairs, seed) {
    const random = new Generator(`shuffle ${seed}`);
    const shuffled = (grid: Grid) => {
      const cells = Uint8Array.from(random.permutation(grid.cells.length), (i) => grid.cells[i]);
      return { ...grid, cells };
    };
    return forget(eachGrid(pairs, shuffled), SIGNATURE);
  },
  isExact: false,
};

function rung(orientation: Scope, position: Scope, colour: Scope): [string, Arm] {
  const scopes = { orientation, position, colour };
  const forgotten = GAUGES.filter((gauge) => scopes[gauge] !== "none");
  const sees = `all but ${forgotten.map((gauge) => `${gauge} (per ${scopes[gauge]})`).join(", ")}`;
  return [`rung_${orientation}_${position}_${colour}`, { ...forgetting(scopes), sees }];
}

/** The rungs in the order in which they are tested: from the one that gives back most. */
export const LADDER: Arms = new Map([
  rung("none", "pair", "task"),
  rung("none", "pair", "pair"),
  rung("none", "grid", "task"),
  rung("pair", "pair", "pair"),
]);

/** The names of the two probes of a gauge, which look for the cause of a loss. */
export const restoring = (gauge: Gauge): string => `${gauge}_restored`;
export const erasingOnly = (gauge: Gauge): string => `only_${gauge}_erased`;

/** The primary arm with one thing given back, or with only one erased. */
export const PROBES: Arms = new Map(
  GAUGES.flatMap((gauge) => [
    [restoring(gauge), forgetting({ ...SIGNATURE, [gauge]: "none" })],
    [erasingOnly(gauge), forgetting({ ...scopesBy(() => "none"), [gauge]: "grid" })],
  ]),
);

/** Every arm of ours, by name. */
export const ARMS: Arms = new Map<string, Arm>([
  [RAW, { ...roundTrip((grid) => grid), sees: "the whole grids" }],
  [PRIMARY, { ...forgetting(SIGNATURE), sees: "signatures, sizes and colour counts" }],
  [
    SECONDARY,
    { ...forgetting(scopesBy(() => "output")), sees: "whole inputs, and signatures of outputs" },
  ],
  [DIAGNOSTIC, signatureOnly],
  [CONTROLS[0], metadataOnly],
  [CONTROLS[1], shuffledSignature],
  [SHARED_GAUGE, sharedGauge],
  ...LADDER,
  ...PROBES,
]);

/** These arms and some more, whose names must be new. */
export function withArms(arms: Arms, more: Iterable<readonly [string, Arm]>): Arms {
  const all = new Map(arms);
  for (const [name, arm] of more) {
    if (all.has(name) || name === BASELINE)
      throw new InputError(`another arm is already called ${name}. Rename the file, or the arm`);
    all.set(name, arm);
  }
  return all;
}
