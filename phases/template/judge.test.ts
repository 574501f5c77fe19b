/** A gate is worth trusting only once it has been seen to pass and to fail. */
import { expect, test } from "bun:test";
import { power, toCsv } from "gaugelab/study";
import { accuracyGate, judge, noBiasGate } from "./judge.ts";
import { drawPoints, type Labelled } from "./points.ts";

function outcomeOn(predict: (point: Labelled) => string) {
  const points = drawPoints(99, 100);
  const predicted = points.map((point) => ({ id: point.id, label: predict(point) }));
  const tables = [toCsv(["id", "label"], predicted), toCsv(["id", "x", "y", "label"], points)];
  const { receipt, gates = [] } = judge(tables[0], tables[1], 99);
  return [receipt.branch, ...gates.map(({ status }) => status)];
}

test("a planted pass: predictions that know the answer", () => {
  expect(outcomeOn(({ label }) => label)).toEqual(["supported", "pass", "pass"]);
});

test("a planted fail: predictions that ignore the point", () => {
  expect(outcomeOn(() => "inside")).toEqual(["not_supported", "fail", "fail"]);
});

test("the spec's power: 100 questions are enough for both gates, and 25 are not", () => {
  const found = power(
    [25, 100],
    (questions, random) => {
      // One answer in twenty is wrong, as often one way as the other.
      const draws = Array.from({ length: questions }, () => random.uniform());
      const errors = draws.map((draw) => (draw < 0.025 ? 1 : draw < 0.05 ? -1 : 0));
      const gates = [accuracyGate(errors.map((error) => Number(error === 0))), noBiasGate(errors)];
      return gates.every(({ status }) => status === "pass");
    },
    { trials: 100 },
  );
  expect(found).toEqual([
    { size: 25, power: 0 },
    { size: 100, power: 0.99 },
  ]);
});
