/**
 * Reads the programs that version 0.1 stored. There a row had its arguments baked into its name, such
 * as "itself moved two steps up", and here it becomes a term. A pass of that version has `views`.
 */
import type { Term } from "./language/term.ts";
import { INPUT_SIZE } from "./layers/stack.ts";
import { TURN_NAMES } from "./scenes/actions/moves.ts";
import { colorName } from "./words.ts";

/** An old name is a regular expression, in which `*` is any text. What that matches goes to the function, or fills the new name's `*`. */
type Renames = Record<string, Term | ((...parts: string[]) => Term)>;

/** The first entry that matches decides. A name that none matches stays as it is. */
function renamer(renames: Renames): (name: string) => Term {
  const patterns = Object.entries(renames).map(
    ([old, now]) => [new RegExp(`^${old.replaceAll("*", "(.+)")}$`), now] as const,
  );
  return (name) => {
    const [pattern, now] = patterns.find(([each]) => each.test(name)) ?? [/^/, name];
    const parts = pattern.exec(name)?.slice(1) ?? [];
    if (typeof now === "function") return now(...parts);
    return typeof now === "string" ? now.replace(/\*/g, () => parts.shift() as string) : now;
  };
}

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

const heading: (name: string) => Term = renamer({
  straight: "up, down, left and right",
  "away from *": (what) => ["opposite to {direction}", heading(`towards ${what}`)],
  "towards its rarest colour": "towards the side where its second colour lies",
  "towards its heavy side": "towards the side of its box where most of it lies",
  "towards the nearest edge": "towards the nearest edge",
  "towards *": (other) => ["towards {object}", relation(other)],
});

const ranked = (term: Term, end: string, among = ""): Term => [
  `its rank by {number}${among}, ${end} first`,
  term,
];
const frequency = (term: Term): Term => [
  "the number of objects that agree with it in {any}, itself included",
  term,
];
const colorOf = (other: Term): Term => ["{any} of {object}", "its colour", other];
const matching = (term: Term) =>
  colorOf(["the first object of another colour that agrees with it in {any}", term]);
const END: Record<string, string> = { largest: "highest", smallest: "lowest" };

const attribute: (name: string) => Term = renamer({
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
  "(colour|shape) of *": (what, other) => ["{any} of {object}", `its ${what}`, relation(other)],
  bends: "the number of its cells that join a row to a column",
  "filled cells": "the number of its filled cells",
  "cells of other colours":
    "the number of filled cells in its box that are not its own cells of its colour",
  "number of colours": "the number of its colours",
  holes: "the number of its holes",
  area: "the area of its box",
  "objects in its box": "the number of other objects within its box",
  "objects of its *": (what) => frequency(`its ${what}`),
  "rank of its shape by frequency": ranked(frequency("its shape"), "highest"),
  "rank by *": (what) => ranked(attribute(what), "highest"),
  "rank from the top": ranked("the number of rows above it", "lowest"),
  "rank from the bottom": ranked("the number of rows below it", "lowest"),
  "rank from the left": ranked("the number of columns to its left", "lowest"),
  "rank from the right": ranked("the number of columns to its right", "lowest"),
  "rank from the * of its colour": (end) =>
    ranked("its size", END[end], " among those of its colour"),
  "rank from the *": (end) => ranked("its size", END[end]),
  "touching colours": "the number of colours that touch its sides",
  "edges touched": "the number of the grid's edges that it touches",
  "shape up to turns": "its shape in any turn",
  "set of colours": "its colours",
  "set of touching colours": "the colours that touch its sides",
  solidity: "whether it is a solid rectangle",
  squareness: "whether it is a solid square",
  uprightness: "its box",
  "parity of its size": ["whether {number} is odd", "its size"],
  symmetry: "whether it is its own mirror image across or down",
  "*": "its *",
});

const operation = (name: string) =>
  name
    .replace(/^keep colour (\d)$/, (_, color) => `keep only ${colorName(+color)}`)
    .replace(/^drop colour (\d)$/, (_, color) => `erase ${colorName(+color)}`);

const odd = (term: Term): Term => ["whether {number} is odd", term];

const feature: (name: string) => Term = renamer({
  colour: "its colour",
  "its (region|patch|clump|panel)'s *": (kind, name) => [`{any} of its ${kind}`, attribute(name)],
  'colour after "*"': (name) => `its colour after the step “${operation(name)}”`,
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
  "parity of that distance": odd("the number of steps to the nearest filled cell"),
  "direction from a filled cell": "the direction from the nearest filled cell",
  "offset from a filled cell": "the step from the nearest filled cell",
  "(commonest|rarest) colour in its *": "the * filled colour in its *",
  "colours in its row or column": "the colours in its row or its column",
  "colours in its row and column": "the colours in both its row and its column",
  row: "the number of rows above it",
  column: "the number of columns to its left",
  "row from the end": "the number of rows below it",
  "column from the end": "the number of columns to its right",
  "* modulo 2": (line) => odd(feature(line)),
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
  chequer: odd("the number of rows plus columns from the top left corner"),
  "rank of its colour from the *": "the rank of its colour, * first",
  "commonest colour": "the grid's commonest colour but black",
  "rarest colour": "the grid's rarest colour",
  "colour of the first corner": "the colour of the grid's top left corner",
  "number of colours": "the number of the grid's colours",
  "colour in most panels": "the colour that most panels have at its place",
  "colour in any panel": "the commonest filled colour that panels have at its place",
  "colour of the * whose box it is in": "the colour of the * with the smallest box that it is in",
  "depth in a *'s box": "its depth in the smallest *'s box that it is in, from 0 at the rim",
  "row in a *'s box": "the number of rows above it in the smallest *'s box that it is in",
  "column in a *'s box": "the number of columns to its left in the smallest *'s box that it is in",
  "quarter of a *'s box": "its place in the smallest *'s box that it is in",
  "chequer in a *'s box":
    "whether it is an odd number of rows plus columns from the top left of the smallest *'s box that it is in",
  "*": "the *",
});

const moving =
  (row: string, ...rest: Term[]) =>
  (way: string): Term => [row, heading(way), ...rest];
const pairing =
  (row: string, ...rest: Term[]) =>
  (other: string): Term => [row, relation(other), ...rest];
const stepTo = (other: string): Term => [
  "the step from its top left corner to that of {object}",
  relation(other),
];
const GAP: Record<string, string> = { touching: "0", spaced: "1" };
const BAND = "the band between it and {object}, less {length} at each side";
const BANDS = "the empty band between it and {group} that it faces, less {length} at each side";
const FRAME = "a frame around its box, as thick as {length}";
const RECURRING = "itself, turned or enlarged, wherever its cells that are {colour} recur";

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
  "itself after *": (turn) => [
    "itself, {turn}",
    Object.keys(TURN_NAMES).find((name) => TURN_NAMES[name] === turn) ?? turn,
  ],
  "itself with its two colours swapped": "itself, with its colour and its second colour swapped",
  "what it lacks of a larger object":
    "a larger object of which it is a part, turned or enlarged to match it",
  "what it lacks of a larger object, in any colours":
    "a larger object of which it is a part in any colour, turned or enlarged to match it",
  "itself wherever its rarest colour recurs": [RECURRING, "its second colour"],
  "itself wherever its commonest colour recurs": [RECURRING, "its colour"],
  "bridges to all that it faces": [BANDS, "each other object", "0"],
  "narrow bridges to all that it faces": [BANDS, "each other object", "1"],
  "rays from its cells, until blocked, *": moving(
    "a ray {direction} from each of its cells, until it is blocked",
  ),
  "rays from its cells *": moving("a ray {direction} from each of its cells"),
  "a ray from its tip, until blocked, *": moving(
    "a ray {direction} from its tip, until it is blocked",
  ),
  "a ray from its tip, across one colour, *": moving(
    "a ray {direction} from its tip, for as long as it stays on one colour",
  ),
  "a ray from its tip *": moving("a ray {direction} from its tip"),
  "a ray from its centre *": moving("a ray {direction} from its middle"),
  "a bouncing ray *": moving("a ray {direction} from its tip, which bounces off filled cells"),
  "a ray that bounces off the long sides *": moving(
    "a ray {direction} from its tip, which bounces off filled cells and the grid's long sides",
  ),
  "itself slid until blocked *": moving("itself, slid {direction} until it is blocked"),
  "itself slid to the edge *": moving("itself, slid {direction} to the edge"),
  "itself moved (one|two|three|four) steps? *": (count, way) =>
    moving(
      "itself, moved {direction} by {length}",
      `${1 + ["one", "two", "three", "four"].indexOf(count)}`,
    )(way),
  "itself moved by its own size *": moving(
    "itself, moved {direction} by its own length plus {length}",
    "0",
  ),
  "its mirror image in *": pairing("itself, mirrored to the far side of the centre of {object}"),
  "its mirror image *": moving(
    "its mirror image beside it, {direction}, after a gap of {length}",
    "0",
  ),
  "(touching|spaced) copies of itself *": (gap, way) =>
    moving("a line of copies of itself, going {direction}, with gaps of {length}", GAP[gap])(way),
  "* copies, in its direction, of *": (gap, other) =>
    pairing(
      "a line of copies of {object}, going from there through it, with gaps of {length}",
      GAP[gap],
    )(other),
  "on it a copy of *": pairing("a copy of {object}, centred on it"),
  "itself centred on *": pairing("itself, centred on {object}"),
  "itself moved up to *": pairing("itself, moved towards {object} until their boxes touch"),
  "itself moved into the rows of *": (other) => [
    "itself, moved by {vector}",
    ["the upward or downward part of {vector}", stepTo(other)],
  ],
  "itself moved into the columns of *": (other) => [
    "itself, moved by {vector}",
    ["the sideways part of {vector}", stepTo(other)],
  ],
  "copies of itself that continue the step from *": (other) => [
    "copies of itself, each a further {vector} away",
    ["the reverse of {vector}", stepTo(other)],
  ],
  "a bridge to *": pairing(BAND, "0"),
  "a narrow bridge to *": pairing(BAND, "1"),
  "a line to *": pairing("a line to {object}, diagonal at first and then straight"),
  "a line along its row, then to *": pairing(
    "a line along its row, and then up or down to {object}",
  ),
  "a line along its column, then to *": pairing(
    "a line along its column, and then across to {object}",
  ),
  "its three mirror images about *": pairing(
    "its three mirror images about the centre of {object}",
  ),
});

// biome-ignore lint/suspicious/noExplicitAny: stored JSON, of which only the changed fields are read
type Stored = any;

/** JSON with its chains, its comparisons and its paints by features in today's names. */
function renamed(value: Stored, termOf: (name: string) => Term): Stored {
  if (Array.isArray(value))
    return value.map((each) =>
      typeof each === "string" ? operation(each) : renamed(each, termOf),
    );
  if (typeof value !== "object") return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) =>
      ["name", "feature", "attribute"].includes(key)
        ? ["term", termOf(each as string)]
        : [key, renamed(each, termOf)],
    ),
  );
}

function drawingOf({ notion, where, action: old, ink, behind }: Stored) {
  const own = {
    where: renamed(where, attribute),
    ink: renamed(ink, attribute),
    on: behind ? "empty" : "any",
  };
  return { segmentation: notion, action: typeof old === "string" ? action(old) : old, ...own };
}

function ruleOf(family: string, rule: Stored): Stored {
  if (["stacks", "sweeps", "products"].includes(family)) return renamed(rule, feature);
  if (family === "objects") {
    const layers = rule.layers.map((layer: Stored) => ({
      paint: { drawing: drawingOf(layer) },
      where: [],
    }));
    return { size: INPUT_SIZE, layers, overInput: !rule.onBlank };
  }
  if (family !== "tables") return rule;
  const copied = (old: Stored) => (typeof old === "string" ? feature(old) : old);
  const entries = Object.entries(rule.entries).map(([key, old]) => [key, copied(old)]);
  return {
    features: rule.features.map(feature),
    entries: Object.fromEntries(entries),
    otherwise: copied(rule.otherwise),
  };
}

/** A stored pass in today's form. */
export function migrated({ views, family, rule }: Stored): unknown {
  const simplifications = renamed(views, feature).map((how: Stored) =>
    how.kind === "upright"
      ? {
          ...how,
          by: how.by.replace(
            /colour (\d)/,
            (_: string, color: string) => `its ${colorName(+color)} cells`,
          ),
        }
      : how,
  );
  return { simplifications, family, rule: ruleOf(family, rule) };
}
