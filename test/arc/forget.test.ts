/** `forget`, against classes that are found by trying every move. */
import { expect, test } from "bun:test";
import {
  forget,
  forgottenBits,
  gridFeatures,
  gridFromRows,
  makeGrid,
  pairKey,
} from "../../phases/arc/mod.ts";

const scopesOf = (text) => {
  const [orientation, position, colour] = text.split(" ");
  return { orientation, position, colour };
};
const keyOf = (pairs) => pairs.map(pairKey).join();
const grid = (text) => gridFromRows(text.split(" ").map((row) => [...row].map(Number)));
const pairsOf = (...texts) =>
  texts.map((text) => text.split(">").map(grid)).map(([input, output]) => ({ input, output }));

/** Every grid with this one's size and colour counts. */
function arrangements({ height, width, cells }) {
  const orders = (left) =>
    left.length === 0
      ? [[]]
      : [...new Set(left)].flatMap((color) =>
          orders(left.toSpliced(left.indexOf(color), 1)).map((rest) => [color, ...rest]),
        );
  return orders([...cells]).map((order) =>
    makeGrid({ height, width }, (y, x) => order[y * width + x]),
  );
}

test.each([
  "grid grid grid",
  "grid none none",
  "pair pair pair",
  "pair grid none",
  "none pair task",
  "none grid pair",
  "task task grid",
  "output output output",
  "none none none",
])("with %s, the bits that are forgotten count the pairs of one standard form", (text) => {
  const scopes = scopesOf(text);
  const [{ input, output }] = pairsOf("120 000>100 000");
  const all = arrangements(input).flatMap((a) =>
    arrangements(output).map((b) => [{ input: a, output: b }]),
  );
  for (const [key, same] of Map.groupBy(all, (pairs) => keyOf(forget(pairs, scopes)))) {
    expect(same.map(keyOf)).toContain(key);
    expect(2 ** forgottenBits(same[0], scopes)).toBeCloseTo(same.length, 6);
  }
});

test("with grid for all three, it tells apart just what the signature and metadata do", () => {
  const formOf = (one) => keyOf(forget([{ input: one, output: one }], scopesOf("grid grid grid")));
  const seen = (one) => gridFeatures(one).identity + gridFeatures(one).metadata;
  for (const one of ["120 000", "112 000", "10 23 00", "110 000 002", "0 0"].map(grid)) {
    const count = (key) => new Set(arrangements(one).map(key)).size;
    expect([count(formOf), count(seen)]).toEqual(
      Array(2).fill(count((other) => formOf(other) + seen(other))),
    );
  }
});

const TRUE = ["100 000>010 000", "130 000>310 000"];

test.each([
  ["position", "grid", ["100 000>000 001", TRUE[1]]],
  ["position", "pair", ["000 100>000 010", TRUE[1]]],
  ["position", "task", ["000 100>000 010", "000 130>000 310"]],
  ["colour", "grid", [TRUE[0], "130 000>130 000"]],
  ["colour", "pair", [TRUE[0], "310 000>130 000"]],
  ["orientation", "grid", ["001 000>010 000", "130 000>013 000"]],
  ["orientation", "pair", ["001 000>010 000", TRUE[1]]],
  ["orientation", "task", ["001 000>010 000", "031 000>013 000"]],
])(
  "a change of %s for one %s is forgotten at that scope, and at no wider one",
  (gauge, scope, other) => {
    const order = ["grid", "pair", "task", "none"];
    const isForgotten = (one) => {
      const scopes = { ...scopesOf("none none none"), [gauge]: one };
      return keyOf(forget(pairsOf(...other), scopes)) === keyOf(forget(pairsOf(...TRUE), scopes));
    };
    expect(order.map(isForgotten)).toEqual(order.map((_, i) => i <= order.indexOf(scope)));
  },
);

test("grids of different sizes do not move as one", () => {
  const pairs = pairsOf("000 010>00 01");
  expect(forget(pairs, scopesOf("none pair none"))).toEqual(pairs);
  expect(forget(pairs, scopesOf("none grid none"))).toEqual(pairsOf("100 000>10 00"));
});

test.each(["grid pair none", "pair none task", "none output none", "grid each grid", "grid grid"])(
  "%s is refused, and the message tells what may be",
  (text) => expect(() => forget([], scopesOf(text))).toThrow("must be grid, pair, task or none"),
);
