/** The typed language: every row runs and reads, and the search finds rules of each kind from parts. */
import { expect, test } from "bun:test";
import { gridFromRows, gridToRows } from "../../phases/arc/mod.ts";
import { Enumerator } from "../../phases/solver/language/enumerator.ts";
import { holesOf, partsOf } from "../../phases/solver/language/term.ts";
import { Budget } from "../../phases/solver/mod.ts";
import { ACTIONS, describeDrawing, drawn } from "../../phases/solver/scenes/drawing.ts";
import { OBJECTS } from "../../phases/solver/scenes/language.ts";
import { sceneOf } from "../../phases/solver/scenes/scene.ts";
import { restate } from "../../phases/solver/subproblems/simplifications.ts";
import { GRID } from "./stored.ts";

const gridOf = (text) =>
  gridFromRows(text.split(" ").map((row) => [...row].map((cell) => +cell || 0)));
const scene = sceneOf(GRID, "clump");
const terms = new Enumerator(OBJECTS, [scene], new Budget(0), (_, guess) => guess);
const columns = [...terms.grow(9)];

test("terms come cheapest first, each with new values, which are those that it gives when run", () => {
  const costs = columns.map(({ bits }) => bits);
  expect(costs).toEqual(costs.toSorted((a, b) => a - b));
  expect(new Set(columns.map(({ type, values }) => `${type} ${values}`)).size).toBe(columns.length);
  expect(
    columns.filter(({ term }) => partsOf(term).slice(1).some(Array.isArray)).length,
  ).toBeGreaterThan(20);
  for (const { term, type, values } of columns) {
    expect([OBJECTS.evaluate(term, scene), OBJECTS.typeOf(term)]).toEqual([values, type]);
    expect(OBJECTS.describe(term)).not.toMatch(/[{_]|undefined/);
  }
});

test.each(Object.keys(ACTIONS))("%s draws colours within the grid, and reads as words", (name) => {
  const fillings = terms.fill(holesOf(name), -1, 7);
  expect(fillings.length).toBeGreaterThan(0);
  for (const { args } of fillings.slice(0, 12)) {
    const drawing = {
      segmentation: "clump",
      where: [],
      action: [name, ...args.map(({ term }) => term)],
      ink: "as drawn",
      on: "any",
    };
    const colors = drawn(drawing, GRID);
    expect([colors.length, colors.every((color) => color >= -1 && color < 10)]).toEqual([
      GRID.cells.length,
      true,
    ]);
    expect(describeDrawing(drawing)).not.toMatch(/[{_]|undefined/);
  }
});

test.each([
  [
    "an object's own frame",
    ["a ray {direction} from its tip", "towards its narrowest end"],
    "2.... 22... 2....",
    "..... ..222 .....",
  ],
  [
    "a number as a value",
    ["itself, moved {direction} by {length}", "right", "its size"],
    "22... ..... 2....",
    "..22. ..... .2...",
  ],
  [
    "a walker that turns",
    ["a path {direction} from its tip, which when blocked {reaction}", "right", "turns right"],
    "2..5 .... ....",
    ".22. ..2. ..2.",
  ],
  [
    "a walker that splits",
    [
      "a path {direction} from its tip, which when blocked {reaction}",
      "down",
      "spreads to both sides until it can go on",
    ],
    ".2. ... .5. ...",
    "... 222 2.2 2.2",
  ],
  [
    "a piece that fits",
    "itself, in any turn, on the empty cells where it touches most filled ones",
    "22... ..... ..5.5 ..5.5 ..555",
    "..... ..... ...2. ...2. .....",
  ],
  [
    "a sorted list",
    [
      "a copy of {object}, centred on it",
      [
        "the object that would stand in its place if all were sorted by {rank}",
        ["its rank by {number}, highest first", "its size"],
      ],
    ],
    "....5 .2..5 ....5",
    ".5... .5... .5...",
  ],
  [
    "a turn about another",
    [
      "itself, taken about the centre of {object} so that it is {turn}",
      "the nearest object",
      "turned a quarter clockwise",
    ],
    "2.. .5. ...",
    "..2 ... ...",
  ],
])("%s", (_, action, input, expected) => {
  const where = [{ term: "its colour", is: "=", value: 2 }];
  const colors = drawn(
    { segmentation: "patch", where, action, ink: "as drawn", on: "any" },
    gridOf(input),
  );
  expect(colors.map((color) => Math.max(0, color))).toEqual([...gridOf(expected).cells]);
});

test("a pair is cut into matching parts, unless the output then cannot be put together again", () => {
  const cut = (output, margin) =>
    restate(
      { demonstrations: [{ input: gridOf("12...34."), output: gridOf(output) }], queries: [] },
      { kind: "parts", segmentation: "clump", margin },
    )?.demonstrations.map(
      (pair) => `${gridToRows(pair.input)[0].join("")} ${gridToRows(pair.output)[0].join("")}`,
    );
  expect(cut("21...43.", 0)).toEqual(["12 21", "34 43"]);
  expect(cut("128..348", 0)).toBeUndefined();
  expect(cut("128..348", 1)).toEqual(["120 128", "0340 0348"]);
});
