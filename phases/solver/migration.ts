/**
 * Reads the programs that version 0.1 stored. There a row had its arguments baked into its name, such
 * as "itself moved two steps up", and here it becomes a term. A pass of that version has `views`.
 */
import type { Symmetry } from "../arc/mod.ts";
import { type Hole, holesOf, partsOf, type Term } from "./language/term.ts";
import { INPUT_SIZE } from "./layers/stack.ts";
import { colorName, TURN_NAMES, TURNS } from "./words.ts";

/**
 * In an old name, `*` is any text. What that matches goes to the function, or fills each `*` of the
 * new term in turn. A `*` that is a whole argument is renamed too, by the table for its hole.
 */
type Renames = Record<string, Term | ((...parts: string[]) => Term)>;

function filled(term: Term, parts: string[]): Term {
  if (typeof term === "string") return term.replace(/\*/g, () => parts.shift() as string);
  const [name, ...args] = partsOf(term);
  const row = filled(name, parts) as string;
  const tables: Partial<Record<Hole, typeof relation>> = { direction: heading, object: relation };
  const renamed = (hole: Hole) => (tables[hole] ?? attribute)(parts.shift() as string);
  return [
    row,
    ...holesOf(row).map((it, i) => (args[i] === "*" ? renamed(it) : filled(args[i], parts))),
  ];
}

/** The first entry that matches decides. A name that none matches stays as it is. */
const renamer =
  (renames: Renames) =>
  (name: string): Term => {
    for (const [old, now] of Object.entries(renames)) {
      const parts = new RegExp(`^${old.replaceAll("*", "(.+)")}$`).exec(name)?.slice(1);
      if (parts) return typeof now === "function" ? now(...parts) : filled(now, parts);
    }
    return name;
  };

const relation = renamer({
  "the nearest of colour *": (color) => ["the nearest object that is {colour}", colorName(+color)],
  "the nearest of *": "the nearest object of *",
  "the nearest in line with it": "the nearest object of another colour in its rows or columns",
  "its twin of another colour": "the nearest object of its shape and another colour",
  "the largest of its colour": "the largest other object of its colour",
  "the most colourful other object": "the other object with most colours",
  "the object around it": "the smallest object whose box holds it",
  "the object within it": "the largest object within its box",
});

const heading = renamer({
  straight: "up, down, left and right",
  "away from *": (what) => ["opposite to {direction}", heading(`towards ${what}`)],
  "towards its rarest colour": "towards the side where its second colour lies",
  "towards its heavy side": "towards the side of its box where most of it lies",
  "towards the nearest edge": "towards the nearest edge",
  "towards *": ["towards {object}", "*"],
});

const [HIGHEST, LOWEST] = ["highest", "lowest"].map((end) => `its rank by {number}, ${end} first`);
const FREQUENCY = "the number of objects that agree with it in {any}, itself included";
const ALIKE = "the first object of another colour that agrees with it in {any}";
const ODD = "whether {number} is odd";
const matching = (term: Term): Term => ["{any} of {object}", "its colour", [ALIKE, term]];
const inColor = (end: string) => [
  `its rank by {number} among those of its colour, ${end} first`,
  "its size",
];

const attribute = renamer({
  "rarest colour": "its second colour",
  "touching colour": "the commonest colour that touches it",
  "rarest touching colour": "the rarest colour that touches it",
  "colour in its box": "the commonest colour among the other cells in its box",
  "colour of a turned twin": matching("its shape in any turn"),
  "colour of one as large": matching("its size"),
  "colour of one with as many holes": matching("the number of its holes"),
  "colour * of its own in a key":
    "the colour one step * from its own colour in a small clump of several colours",
  "colour paired with its own": "the colour that shares a clump with its own",
  "(colour|shape) of *": ["{any} of {object}", "its *", "*"],
  bends: "the number of its cells that join a row to a column",
  "filled cells": "the number of its filled cells",
  "cells of other colours":
    "the number of filled cells in its box that are not its own cells of its colour",
  "number of colours": "the number of its colours",
  holes: "the number of its holes",
  area: "the area of its box",
  "objects in its box": "the number of other objects within its box",
  "objects of its *": [FREQUENCY, "its *"],
  "rank of its shape by frequency": [HIGHEST, [FREQUENCY, "its shape"]],
  "rank by *": [HIGHEST, "*"],
  "rank from the top": [LOWEST, "the number of rows above it"],
  "rank from the bottom": [LOWEST, "the number of rows below it"],
  "rank from the (left|right)": [LOWEST, "the number of columns to its *"],
  "rank from the largest of its colour": inColor("highest"),
  "rank from the smallest of its colour": inColor("lowest"),
  "rank from the largest": [HIGHEST, "its size"],
  "rank from the smallest": [LOWEST, "its size"],
  "touching colours": "the number of colours that touch its sides",
  "edges touched": "the number of the grid's edges that it touches",
  "shape up to turns": "its shape in any turn",
  "set of colours": "its colours",
  "set of touching colours": "the colours that touch its sides",
  solidity: "whether it is a solid rectangle",
  squareness: "whether it is a solid square",
  uprightness: "its box",
  "parity of its size": [ODD, "its size"],
  symmetry: "whether it is its own mirror image across or down",
  "*": "its *",
});

const operation = (name: string) =>
  name
    .replace(/^keep colour (\d)$/, (_, color) => `keep only ${colorName(+color)}`)
    .replace(/^drop colour (\d)$/, (_, color) => `erase ${colorName(+color)}`);

const BOX = "the smallest *'s box that it is in";

const feature = renamer({
  colour: "its colour",
  "its (region|patch|clump|panel)'s *": ["{any} of its *", "*"],
  "new colour two steps *": "the new colour two steps *",
  "new colour *": "the new colour one step *",
  "neighbour *": "the colour one step *",
  "colour seen *": "the first other colour, looking *",
  "run *": "the number of steps * to another colour or off the grid",
  "colours at a *": "the colours that touch it at a *",
  "other colour at a *": "the one other colour that touches it at a *",
  "colours seen from a *": "the first other colours seen from each *",
  "other colour seen from a *": "the one other colour that is seen first from a *",
  "like neighbours at a *": "the number of cells of its colour that touch it at a *",
  "filled neighbours at a *": "the number of filled cells that touch it at a *",
  "walls seen from a *": "the number of ways from a * in which the first other colour is filled",
  "filled sides": "the sides at which a filled cell touches it",
  "depth in its colour": "the fewest steps in a line to another colour or off the grid",
  "colour at both ends": "the colour seen first both ways along its row or its column",
  "colour at both ends (?:in|of) *": "the colour seen first both ways along *",
  "length of its run in the *": "the length of its run of one colour along its *",
  "nearest colour": "the colour of the nearest filled cell",
  "distance to a filled cell": "the number of steps to the nearest filled cell",
  "parity of that distance": [ODD, "the number of steps to the nearest filled cell"],
  "direction from a filled cell": "the direction from the nearest filled cell",
  "offset from a filled cell": "the step from the nearest filled cell",
  "(commonest|rarest) colour in its *": "the * filled colour in its *",
  "colours in its row or column": "the colours in its row or its column",
  "colours in its row and column": "the colours in both its row and its column",
  row: "the number of rows above it",
  column: "the number of columns to its left",
  "row from the end": "the number of rows below it",
  "column from the end": "the number of columns to its right",
  "* modulo 2": (line) => [ODD, feature(line)],
  "* modulo 3": (line) => ["the remainder of {number} divided by 3", feature(line)],
  "side of the middle *": "its place beside the middle *",
  "blanks in its *": "the number of empty cells in its *",
  "(top|bottom|start|end) of its *": "the colour at the * of its *",
  "mirror image across": "the colour at its place when the grid is flipped left to right",
  "mirror image below": "the colour at its place when the grid is flipped top to bottom",
  "opposite cell": "the colour at its place when the grid is turned half round",
  "transposed cell": "the colour at its place when rows become columns",
  "distance from the edge": "the number of cells between it and the edge",
  "depth in the content's box": "its depth in the content's box, from 0 at the rim",
  chequer: [ODD, "the number of rows plus columns from the top left"],
  "rank of its colour from the *": "the rank of its colour, * first",
  "commonest colour": "the grid's commonest colour but black",
  "rarest colour": "the grid's rarest colour",
  "colour of the first corner": "the colour at the grid's top left corner",
  "number of colours": "the number of the grid's colours",
  "colour in most panels": "the colour that most panels have at its place",
  "colour in any panel": "the commonest filled colour that panels have at its place",
  "colour of the * whose box it is in": "the colour of the * with the smallest box that it is in",
  "depth in a *'s box": `its depth in ${BOX}, from 0 at the rim`,
  "row in a *'s box": `the number of rows above it in ${BOX}`,
  "column in a *'s box": `the number of columns to its left in ${BOX}`,
  "quarter of a *'s box": `its place in ${BOX}`,
  "chequer in a *'s box": `whether it is an odd number of steps from the top left of ${BOX}`,
  "*": "the *",
});

const STEP = ["the step from its top left corner to that of {object}", "*"];
const BAND = "the band between it and {object}, less {length} at each side";
const BANDS = "the empty band between it and {group} that it faces, less {length} at each side";
const FRAME = "a frame around its box, as thick as {length}";
const RECURRING = "itself, turned or enlarged, wherever its cells that are {colour} recur";
const [RAYS, RAY] = ["each of its cells", "its tip"].map(
  (from) => `a ray {direction} from ${from}`,
);
const BOUNCING = `${RAY}, which bounces off filled cells`;
const COPIES = "a line of copies of itself, going {direction}, with gaps of {length}";
const COPIES_OF =
  "a line of copies of {object}, going from there through it, with gaps of {length}";
const [MOVED, MOVED_BY] = ["itself, moved {direction} by", "itself, moved by {vector}"];
const whole = (how: string) =>
  `a larger object of which it is a part${how}, turned or enlarged to match it`;
const turnName = (turn: string) => Object.keys(TURN_NAMES)[TURNS.indexOf(turn as Symmetry)];
const count = (word: string) => `${1 + ["one", "two", "three", "four"].indexOf(word)}`;

const action = renamer({
  "its cells": "its own cells",
  "its box": "its whole box",
  "the inside of its box": ["its box, less {length} at each side", "1"],
  "a frame around its box": [FRAME, "1"],
  "a second frame around its box": ["a thin frame that lies {length} out from its box", "2"],
  "a frame as thick as itself": [FRAME, "its shorter side"],
  "a frame half as thick as itself": [
    FRAME,
    ["half of {number}, rounded down", "its shorter side"],
  ],
  "its centre": "the centre of its box",
  "a cross in its box": "the middle row and column of its box",
  "its interior": "its cells that touch only its own",
  "its halo": "the cells that touch it",
  "its halo at the *s": "the cells that touch it at a *",
  "itself after *": (turn) => ["itself, {turn}", turnName(turn)],
  "itself with its two colours swapped": "itself, with its colour and its second colour swapped",
  "what it lacks of a larger object": whole(""),
  "what it lacks of a larger object, in any colours": whole(" in any colour"),
  "itself wherever its rarest colour recurs": [RECURRING, "its second colour"],
  "itself wherever its commonest colour recurs": [RECURRING, "its colour"],
  "bridges to all that it faces": [BANDS, "each other object", "0"],
  "narrow bridges to all that it faces": [BANDS, "each other object", "1"],
  "rays from its cells, until blocked, *": [`${RAYS}, until it is blocked`, "*"],
  "rays from its cells *": [RAYS, "*"],
  "a ray from its tip, until blocked, *": [`${RAY}, until it is blocked`, "*"],
  "a ray from its tip, across one colour, *": [
    `${RAY}, for as long as it stays on one colour`,
    "*",
  ],
  "a ray from its tip *": [RAY, "*"],
  "a ray from its centre *": ["a ray {direction} from its middle", "*"],
  "a bouncing ray *": [BOUNCING, "*"],
  "a ray that bounces off the long sides *": [`${BOUNCING} and the grid's long sides`, "*"],
  "itself slid until blocked *": ["itself, slid {direction} until it is blocked", "*"],
  "itself slid to the edge *": ["itself, slid {direction} to the edge", "*"],
  "itself moved (\\w+) steps? *": (n, way) => [`${MOVED} {length}`, heading(way), count(n)],
  "itself moved by its own size *": [`${MOVED} its own length plus {length}`, "*", "0"],
  "its mirror image in *": ["itself, mirrored to the far side of the centre of {object}", "*"],
  "its mirror image *": [
    "its mirror image beside it, {direction}, after a gap of {length}",
    "*",
    "0",
  ],
  "touching copies of itself *": [COPIES, "*", "0"],
  "spaced copies of itself *": [COPIES, "*", "1"],
  "touching copies, in its direction, of *": [COPIES_OF, "*", "0"],
  "spaced copies, in its direction, of *": [COPIES_OF, "*", "1"],
  "on it a copy of *": ["a copy of {object}, centred on it", "*"],
  "itself centred on *": ["itself, centred on {object}", "*"],
  "itself moved up to *": ["itself, moved towards {object} until their boxes touch", "*"],
  "itself moved into the rows of *": [MOVED_BY, ["the upward or downward part of {vector}", STEP]],
  "itself moved into the columns of *": [MOVED_BY, ["the sideways part of {vector}", STEP]],
  "copies of itself that continue the step from *": [
    "copies of itself, each a further {vector} away",
    ["the reverse of {vector}", STEP],
  ],
  "a bridge to *": [BAND, "*", "0"],
  "a narrow bridge to *": [BAND, "*", "1"],
  "a line to *": ["a line to {object}, diagonal at first and then straight", "*"],
  "a line along its row, then to *": ["a line along its row, and then up or down to {object}", "*"],
  "a line along its column, then to *": [
    "a line along its column, and then across to {object}",
    "*",
  ],
  "its three mirror images about *": ["its three mirror images about the centre of {object}", "*"],
});

/** The measures by which a grid is turned or recoloured. */
const measure = renamer({
  "has colour * low": (color) => `has its ${colorName(+color)} cells low`,
  "cell count": "the commonest",
  "number of patches": "that with fewest patches",
  extent: "that with the largest box",
  position: "the earliest in reading order",
});

// biome-ignore lint/suspicious/noExplicitAny: stored JSON, of which only the changed fields are read
type Stored = any;

/** JSON with its chains, its comparisons and its paints by features in today's names. */
function renamed(value: Stored, termOf: (name: string) => Term): Stored {
  if (Array.isArray(value))
    return value.map((it) => (typeof it === "string" ? operation(it) : renamed(it, termOf)));
  if (typeof value !== "object") return value;
  const entries = Object.entries(value).map(([key, each]: Stored) => {
    if (["name", "feature", "attribute"].includes(key)) return ["term", termOf(each)];
    return [key, key === "by" ? measure(each) : renamed(each, termOf)];
  });
  return Object.fromEntries(entries);
}

function drawingLayer({ notion: segmentation, behind, ...old }: Stored) {
  const { where, ink } = renamed({ where: old.where, ink: old.ink }, attribute);
  const deed = typeof old.action === "string" ? action(old.action) : old.action;
  const drawing = { segmentation, action: deed, where, ink, on: behind ? "empty" : "any" };
  return { paint: { drawing }, where: [] };
}

/** A table from features to colours becomes a stack, with layers for each entry. */
function tableLayers({ features, entries, otherwise }: Stored) {
  const chainIn = (name: string) => /^colour after "(.+)"$/.exec(name)?.slice(1).map(operation);
  function testOf(text: string, i: number) {
    const [chain, value] = [chainIn(features[i]), Number(text)];
    if (!chain) return { term: feature(features[i]), is: "=", value };
    return value ? { chain: [...chain, `keep only ${colorName(value)}`] } : { chain, not: true };
  }
  function paintsOf(old: number | string): object[] {
    if (typeof old === "number") return [{ color: old }];
    const chain = chainIn(old);
    return chain ? [{ chain, opaque: true }] : [{ term: feature(old) }, { term: "its colour" }];
  }
  const cases = Object.entries(entries).map(([key, old]) => [key.split(",").map(testOf), old]);
  return [...cases, [[], otherwise]].flatMap(([where, old]) =>
    paintsOf(old).map((paint) => ({ paint, where })),
  );
}

/** A stored pass in today's form. */
export function migrated({ views, family, rule }: Stored): unknown {
  const simplifications = renamed(views, feature);
  const stack = (layers: unknown) => ({ size: INPUT_SIZE, layers, overInput: !rule.onBlank });
  if (family === "tables")
    return { simplifications, family: "stacks", rule: stack(tableLayers(rule)) };
  if (family === "objects")
    return { simplifications, family, rule: stack(rule.layers.map(drawingLayer)) };
  const hasNames = ["stacks", "sweeps", "products"].includes(family);
  return { simplifications, family, rule: hasNames ? renamed(rule, feature) : rule };
}
