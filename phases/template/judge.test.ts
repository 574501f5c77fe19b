/** A gate is worth trusting only once it has been seen to pass and to fail. */
import { expect, test } from "bun:test";
import { toCsv } from "gaugelab/study";
import { judge } from "./judge.ts";
import { drawPoints, type Labelled } from "./points.ts";

function verdictOn(predict: (point: Labelled) => string) {
  const points = drawPoints(99, 100);
  const predicted = points.map((point) => ({ id: point.id, label: predict(point) }));
  const tables = [toCsv(["id", "label"], predicted), toCsv(["id", "x", "y", "label"], points)];
  return judge(tables[0], tables[1], 99).receipt.branch;
}

test("a planted pass: predictions that know the answer", () => {
  expect(verdictOn(({ label }) => label)).toBe("supported");
});

test("a planted fail: predictions that ignore the point", () => {
  expect(verdictOn(() => "inside")).toBe("not_supported");
});
