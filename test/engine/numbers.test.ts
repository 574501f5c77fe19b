import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { Glob } from "bun";
import * as fc from "fast-check";
import { Generator, portable } from "../../engine/mod.ts";

const RANGES = {
  exp: [-700, 709],
  log: [5e-324, Number.MAX_VALUE],
  log1p: [-0.999, 1e9],
  tanh: [-30, 30],
  sin: [-1e300, 1e300],
  cos: [-1e8, 1e8],
};

test.each(Object.entries(RANGES))("portable.%s agrees with Math", async (name, [min, max]) => {
  const functions = { ...portable };
  const evenly = fc
    .integer({ min: 0, max: 1e6 })
    .map((i) => min + (max / 1e6 - min / 1e6) * (i * 0.999));
  const property = fc.property(fc.oneof(fc.double({ min, max, noNaN: true }), evenly), (x) => {
    const exact = Math[name](x);
    expect(Math.abs(functions[name](x) - exact)).toBeLessThanOrEqual(
      2e-15 * Math.abs(exact) + 1e-300,
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 2000 });
  for (const x of [NaN, Infinity, -Infinity, 0]) expect(functions[name](x)).toBe(Math[name](x));
});

test("portable.pow is exact for small whole results, and close otherwise", () => {
  expect([portable.pow(3, 20), portable.pow(-2, -3), portable.pow(0, 0.5)]).toEqual([
    3486784401, -0.125, 0,
  ]);
  expect(portable.pow(10000, -0.25)).toBeCloseTo(0.1, 15);
});

test("a generator is fixed by its seed, and a fork by its key", () => {
  const draws = (random) => [random.uniform(), random.normal(), ...random.permutation(9)];
  const used = new Generator(1);
  expect(draws(used)).toEqual(draws(new Generator("1")));
  expect(draws(used.fork("a"))).toEqual(draws(new Generator(1).fork("a")));
  expect(draws(used.fork("a"))).not.toEqual(draws(used.fork("b")));
});

test("draws have the right distributions", () => {
  const random = new Generator(2);
  const normals = Array.from({ length: 100000 }, () => random.normal());
  const moment = (k) => Math.sumPrecise(normals.map((x) => x ** k)) / normals.length;
  for (const [k, value] of [0, 1, 0, 3].entries()) expect(moment(k + 1)).toBeCloseTo(value, 1);
  const orders = Map.groupBy(Array.from({ length: 6000 }), () => random.permutation(3).join());
  expect([...orders.values()].map(({ length }) => Math.abs(length - 1000) < 100)).toEqual(
    Array(6).fill(true),
  );
});

const root = `${import.meta.dir}/../..`;
const transpiler = new Bun.Transpiler({ loader: "ts" });
const sources = (pattern) => [...new Glob(pattern).scanSync(root)];

/** Any use of Math but for the members that the language specifies to the bit, and `**`. */
function unportable(source) {
  const exact =
    "abs|ceil|clz32|floor|fround|imul|max|min|round|sign|sqrt|sumPrecise|trunc|[A-Z][A-Z0-9_]*";
  const code = transpiler.transformSync(source).replace(/\/\*.*?\*\//gs, "");
  return (
    code.match(
      new RegExp(`\\bMath\\b(?!\\.(${exact})\\b)\\.?\\w*| \\*\\*=? |localeCompare`, "g"),
    ) ?? []
  );
}

test("no result depends on a function that differs between platforms", () => {
  expect(
    unportable("const { cos } = Math; f(Math.exp(x), x ** y, Math.sqrt(x)) // Math.log"),
  ).toHaveLength(3);
  const files = sources("{engine,phases,fixtures}/**/*.ts");
  expect(files.length).toBeGreaterThan(50);
  const read = (file) => readFileSync(`${root}/${file}`, "utf8").replace(/^#!.*/, "");
  expect(files.flatMap((file) => unportable(read(file)).map((use) => `${file}: ${use}`))).toEqual(
    [],
  );
});

test("the core imports no back end, and the engine no study", async () => {
  for (const file of sources("engine/**/*.ts")) {
    // The compiler plans for the back ends, so it knows their orders of summing and their kernels.
    const isCore = !/(backends|compile)\//.test(file) && file !== "engine/mod.ts";
    const forbidden = isCore ? /backends\/|phases\// : /phases\//;
    const imports = transpiler.scanImports(await Bun.file(`${root}/${file}`).text());
    expect(imports.filter(({ path }) => forbidden.test(path))).toEqual([]);
  }
});
