// The three checks that every back end must pass for every row of the op table.
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { useBackend } from "../../engine/mod.ts";
import stored from "../../fixtures/pytorch-ops.json";
import { casesOf, evaluate, LENGTHS, seedOf, valuesOf } from "./op-cases.ts";
import { OPS } from "./op-table.ts";

/** Close relative to the largest expected value, since sums cancel. Infinities and NaNs match. */
export function expectClose(actual, expected, tolerance, what = "values") {
  expect(actual.length).toBe(expected.length);
  const scale = expected.reduce(
    (top, x) => (Number.isFinite(x) ? Math.max(top, Math.abs(x)) : top),
    1,
  );
  const at = expected.findIndex(
    (x, i) => !Object.is(x, actual[i]) && !(Math.abs(x - actual[i]) <= tolerance * scale),
  );
  if (at >= 0) throw new Error(`${what}[${at}] is ${actual[at]}, expected ${expected[at]}`);
}

function expectSame(actual, expected, tolerance) {
  expect(actual.shape).toEqual(expected.shape);
  expectClose(actual.value, expected.value, tolerance);
  expected.grads.forEach((grad, i) => {
    expect(Boolean(actual.grads[i])).toBe(Boolean(grad));
    if (grad) expectClose(actual.grads[i], grad, tolerance, `gradient ${i}`);
  });
}

/** Compares one entry of each gradient with a central difference. Gives how many it could. */
async function checkSlopes(name, example, { value, grads }) {
  const STEP = 1 / 64;
  const values = valuesOf(example);
  const seed = seedOf(value.length);
  let checked = 0;
  for (const [i, grad] of grads.entries()) {
    if (!grad?.length) continue;
    const at = example.seed % grad.length;
    if (!Number.isFinite(values[i][at])) continue;
    const slope = async (step) => {
      const moved = values.with(i, values[i].with(at, values[i][at] + step));
      const after = (await evaluate(name, example, moved, false)).value;
      const change = (sum, y, j) => (Object.is(y, value[j]) ? sum : sum + seed[j] * (y - value[j]));
      return after.reduce(change, 0) / step;
    };
    const [up, down] = [await slope(STEP), await slope(-STEP)];
    if (Math.abs(up - down) > 0.03 * Math.max(Math.abs(up), Math.abs(down))) continue; // A kink.
    const rounding =
      2e-5 * value.reduce((sum, y) => sum + (Number.isFinite(y) ? Math.abs(y) : 0), 0);
    expectClose([grad[at]], [(up + down) / 2], 0.02 + Math.min(rounding, 0.2), `slope ${i}`);
    checked++;
  }
  return checked;
}

/** `select` makes the back end under test the current one. */
export function checkOps(
  label,
  select,
  { lengths = LENGTHS, runs = 20, tolerance = 2e-5, only = Object.keys(OPS) } = {},
) {
  test.each(only)(`${label}: %s matches the reference and finite differences`, async (name) => {
    let [differentiable, slopes] = [false, 0];
    const property = fc.asyncProperty(casesOf(name, lengths), async (example) => {
      await useBackend("reference");
      const expected = await evaluate(name, example);
      await select();
      const actual = await evaluate(name, example);
      expectSame(actual, expected, tolerance);
      differentiable ||= actual.grads.some(Boolean);
      slopes += await checkSlopes(name, example, actual);
    });
    await fc.assert(property, { seed: 7, numRuns: runs });
    expect(slopes > 0).toBe(differentiable);
  });

  test.each(only)(`${label}: %s matches PyTorch`, async (name) => {
    await select();
    expect(stored[name].torch).toBe(OPS[name].torch);
    expect(stored[name].cases.length).toBeGreaterThan(3);
    for (const { example, shape, value, grads } of stored[name].cases) {
      const expected = { shape, value: value.map(Number), grads: grads.map((g) => g?.map(Number)) };
      expectSame(await evaluate(name, example), expected, tolerance);
    }
  });
}
