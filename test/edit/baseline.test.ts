import { expect, test } from "bun:test";
import { ARMS, contextsOf, loadArc, targetOf } from "../../phases/arc/mod.ts";
import { BASELINE_CANDIDATES, residualMass, selectBaseline } from "../../phases/edit/baseline.ts";
import { ARC_DATA, testWithArc } from "../support/mod.ts";
import { grid, text } from "./support.ts";

function select(...pairs) {
  const parsed = pairs.map(([input, output]) => ({ input: grid(input), output: grid(output) }));
  return selectBaseline(parsed, ARMS.raw_grid);
}

test("the family is 5 shape rules by 10 canvas rules", () => {
  expect(new Set(BASELINE_CANDIDATES.map((each) => JSON.stringify(each))).size).toBe(50);
});

test.each([
  ["constant_background", "777 777"],
  ["identity_top_left", "123 456"],
  ["rot90_top_left", "41 52 63"],
  ["rot180_top_left", "654 321"],
  ["rot270_top_left", "36 25 14"],
  ["reflect_h_top_left", "321 654"],
  ["reflect_v_top_left", "456 123"],
  ["transpose_top_left", "14 25 36"],
  ["anti_transpose_top_left", "63 52 41"],
])("%s solves its planted task", (canvasRule, output) => {
  expect(select(["123 456", output]).choice).toMatchObject({ canvasRule, meanResidual: 0 });
});

test("the bounding box is pasted top left, on the outputs' commonest colour", () => {
  const { choice, apply } = select(["000 012 000", "128 888 888"]);
  expect(choice).toMatchObject({ canvasRule: "nonzero_bbox_top_left", background: 8 });
  expect(text(apply(grid("00 03")))).toBe("38 88");
  expect(text(apply(grid("00 00")))).toBe("88 88");
});

test.each([
  ["same_as_input", "11>55|111>555", "1111", "5555"],
  ["transpose_input", "11>5 5|111>5 5 5", "1111", "5 5 5 5"],
  ["conditioning_unanimous_output", "11>5555|111>5555", "1", "5555"],
  ["conditioning_median_delta", "11>5|111>55", "1111", "555"],
  ["conditioning_median_delta", "11>5|111>55", "1", "5"],
  ["nearest_conditioning_shape", "11>5|22>555", "22 22", "555"],
])("%s solves %s", (shapeRule, task, query, expected) => {
  const { choice, apply } = select(...task.split("|").map((pair) => pair.split(">")));
  expect(choice).toMatchObject({ shapeRule, meanResidual: 0 });
  expect(text(apply(grid(query)))).toBe(expected);
});

test("equal mean residuals go to the lower maximum, then to the earlier canvas rule", () => {
  // Identity is wrong by a half twice, and the constant by nothing and then by all.
  const { choice } = select(["9911", "1111"], ["9945", "2345"]);
  expect(choice).toMatchObject({ canvasRule: "identity_top_left", maxResidual: 0.5 });
  expect(select(["11", "11"]).choice.canvasRule).toBe("constant_background");
});

testWithArc("the raw arm's baselines are the published ones", async () => {
  const { tasks } = await loadArc({ data: ARC_DATA }, "phase3d");
  const chosen = [];
  let farOff = 0;
  for (const task of tasks.filter(({ split }) => split !== "train")) {
    for (const context of contextsOf(task)) {
      const { choice, apply } = selectBaseline(context.conditioning, ARMS.raw_grid);
      chosen.push(`${choice.shapeRule} ${choice.canvasRule}`);
      if (residualMass(apply(context.query), targetOf(task, context)) > 0.5) farOff++;
    }
  }
  const counts = [...Map.groupBy(chosen, String)].map(([rule, all]) => [rule, all.length]);
  expect(Object.fromEntries(counts)).toEqual({
    "same_as_input identity_top_left": 28,
    "conditioning_unanimous_output constant_background": 9,
    "same_as_input constant_background": 6,
    "conditioning_unanimous_output nonzero_bbox_top_left": 4,
    "same_as_input nonzero_bbox_top_left": 2,
  });
  expect(farOff).toBe(6);
});
