import { beforeAll, expect, test } from "bun:test";
import { useBackend } from "../../engine/mod.ts";
import { MaskLearner } from "../../phases/edit/learner/mask-learner.ts";
import { maskBank } from "../../phases/edit/mask/bank.ts";
import { MASK_FAMILIES } from "../../phases/edit/mask/families.ts";
import { selectThreshold } from "../../phases/edit/mask/learned.ts";
import { VARIANTS } from "../../phases/edit/mask/morphology.ts";
import { canvas, examplesOf, grid, problemOf, text } from "./support.ts";

beforeAll(() => useBackend("auto", { threads: 1 }));

const blank = (mask) => mask.replace(/\d/g, "0");
/** Pairs whose gold masks are the given ones. */
const masks = (...golds) => golds.map((gold) => [blank(gold), gold]);
const THREE = masks("1110", "1100", "1000");
const CORNERS = masks("1000 0000 0010", "0100 0000 0001");

// family:candidate, pairs as [input, output, baseline?], the query as [input, baseline?], its mask.
const PLANTED = [
  ["empty_mask:none", THREE, ["12"], "00"],
  ["conditioning_mask_union:cells", THREE, ["00000000"], "11111100"],
  ["conditioning_mask_intersection:cells", THREE, ["00000000"], "11000000"],
  ["conditioning_mask_majority:cells", THREE, ["00000000"], "11110000"],
  ["conditioning_mask_majority:cells", masks("10", "00"), ["00"], "10"],
  ["conditioning_bbox_fill:union", CORNERS, ["0000 0000"], "1111 1111"],
  ["conditioning_bbox_fill:intersection", CORNERS, ["0000 0000"], "0110 0110"],
  ["conditioning_bbox_fill:majority", masks("1010", "0101", "0001"), ["0000"], "0111"],
  ["conditioning_bbox_outline:union", CORNERS, ["0000 0000 0000"], "1111 1001 1111"],
  ["row_col_periodic_mask:row_1", masks("1 1 0"), ["00 00"], "11 11"],
  ["row_col_periodic_mask:row_2", masks("00 11"), ["0 0 0 0"], "0 1 0 1"],
  ["row_col_periodic_mask:column_3", masks("001"), ["0000000"], "0010010"],
  ["row_col_periodic_mask:checkerboard_2", masks("10 01"), ["000 000"], "101 010"],
  ["row_col_periodic_mask:diagonal_3", masks("100 010"), ["0000 0000 0000"], "1001 0100 0010"],
  ["source_color_mask:input", [["12", "0055", "0000"]], ["21", "0000"], "1100"],
  ["source_color_mask:baseline", [["00", "15", "12"]], ["000", "212"], "101"],
  ["source_color_pair_mask:pair", [["1122", "9439", "3434"]], ["2211", "3443"], "0101"],
  ["object_role_mask:input_size", [["1101", "3301"]], ["20222"], "00111"],
  ["object_role_mask:baseline_centroid", [["101", "104"]], ["220000022"], "000000011"],
  ["object_role_mask:input_color", [["10102", "10104"]], ["7808"], "1000"],
  [
    "nearest_residual_patch_mask:0.50",
    Array(5).fill(["010000000000", "012000000000"]),
    ["001000000000"],
    "000100000000",
  ],
  ["nearest_residual_patch_mask:0.25", masks("1", "1", "0", "0", "0"), ["0"], "1"],
  ["nearest_residual_patch_mask:0.75", masks("1", "1", "1", "0", "0"), ["0"], "0"],
  ["delta_overlay_mask:pair_1", THREE, ["000 000"], "110 000"],
];

test.each(PLANTED)("%s solves its planted task", async (id, pairs, query, expected) => {
  const [name, candidate] = id.split(":");
  const family = MASK_FAMILIES.find((each) => each.name === name);
  const found = await family.predict(examplesOf(pairs), canvas(...query));
  expect(text(found[candidate])).toBe(expected);
});

const RECOLOR = [
  ["102 210", "502 250"],
  ["021 102", "025 502"],
  ["210 021", "250 025"],
];

test("legacy_mlp_threshold_mask solves its planted task", async () => {
  const problem = problemOf(RECOLOR, "102 021", { maxSteps: 60 });
  const { examples, query } = problem;
  const found = await MASK_FAMILIES[12].predict(examples, query, new MaskLearner(problem));
  expect(Object.keys(found)).toHaveLength(9);
  expect(text(found["0.50"])).toBe("100 001");
});

test("every family has a planted task, and families 8 to 10 bind to a source", () => {
  const planted = new Set(PLANTED.map(([id]) => id.split(":")[0]));
  expect(MASK_FAMILIES.map(({ name }) => name)).toEqual([...planted, "legacy_mlp_threshold_mask"]);
  const binding = MASK_FAMILIES.flatMap((family, i) => (family.sourceBinding ? [i + 1] : []));
  expect(binding).toEqual([8, 9, 10]);
});

test.each([
  ["dilate", "0000 0100 0000", "1110 1110 1110"],
  ["erode", "1110 1110 1100", "1100 1000 1000"],
  ["close", "10100000", "11100000"],
  ["component_fill", "1001 1100", "1101 1100"],
])("the variant %s", (variant, mask, expected) => {
  expect(text(VARIANTS[variant](grid(mask)))).toBe(expected);
});

test("every candidate but the empty one comes in five variants", async () => {
  const { candidates } = await maskBank().fit(problemOf(RECOLOR, "102 021"));
  expect(new Set(candidates.map(({ id }) => id)).size).toBe(1 + 5 * (44 + RECOLOR.length));
  expect(candidates[0]).toMatchObject({ id: expect.stringContaining("source_color_mask") });
});

test("leaving a pair out refits every family without it, the MLP too", async () => {
  // The pairs have nothing in common, so only a candidate that had seen a pair could solve it.
  const pairs = [
    ["1111", "5111"],
    ["2222", "2252"],
    ["3333", "3335"],
  ];
  const plain = ({ id }) => id.endsWith(":identity");
  const best = ({ candidates }, family) =>
    candidates.find((each) => plain(each) && each.family === family).scores.f1;

  const leftOut = await maskBank().fit(problemOf(pairs, "1111", { maxSteps: 60 }));
  expect(leftOut.curves.map((curve) => curve.leftOut)).toEqual([null, 0, 1, 2]);
  expect(best(leftOut, "legacy_mlp_threshold_mask")).toBeLessThan(0.6);
  expect(best(leftOut, "delta_overlay_mask")).toBe(0);
  expect(best(leftOut, "source_color_mask")).toBe(0);

  const lowK = await maskBank().fit(problemOf(pairs.slice(1), "1111", { maxSteps: 60 }));
  expect(lowK.curves).toHaveLength(1);
  expect(best(lowK, "legacy_mlp_threshold_mask")).toBe(1);
});

/** A family of fixed masks. */
const fixed = (name, ...all) => ({
  name,
  variants: false,
  predict: () => Object.fromEntries(all.map((mask) => [mask, grid(mask)])),
});

test.each([
  ["F1", "11200", "00100", "11000"],
  ["rare colours", "11200", "11000", "10100"],
  ["precision", "110000", "111100", "100000"],
  ["mass error", "110000", "001111", "001100"],
  ["over-editing", "110000", "001110", "001000"],
])("the later family wins on %s", async (_, output, worse, better) => {
  const problem = problemOf(masks(output), blank(output));
  const { query } = await maskBank([fixed("a", worse), fixed("b", better)]).fit(problem);
  expect(text(query)).toBe(better);
});

test("then the earlier family wins, and then the lower SHA-256 of the protocol's key", async () => {
  for (const seed of [1, 2, 3, 4]) {
    const key = (id) => ["arc-p3d-mask-target-v3", seed, "pttest", "planted", 0, "arm", id];
    const digest = (id) => Bun.SHA256.hash(key(id).join("\0"), "hex");
    const bank = maskBank([fixed("b", "100", "010"), fixed("a", "001")]);
    const { candidates } = await bank.fit(problemOf(masks("111"), "000", { seed }));
    expect(candidates.map(({ family }) => family)).toEqual(["b", "b", "a"]);
    expect(digest(candidates[0].id) < digest(candidates[1].id)).toBe(true);
  }
});

test("a family that returns the wrong shape is named", async () => {
  const fitting = maskBank([fixed("mine", "1")]).fit(problemOf(masks("10"), "00"));
  await expect(fitting).rejects.toThrow("mine:1 is not a mask");
});

test.each([
  ["exact pairs before F1", ["10", "1110"], [0.95, 0.25], [0.25, 0.25, 0.25, 0.25], 0.5],
  ["F1", ["1100", "2"], [0.25, 0.25, 0.25, 0], [0], 0.2],
  ["the smaller mass", ["1100", "0"], [0.75, 0.65, 0.65, 0.65], [0], 0.7],
  ["nearness to a half", ["10", "0"], [0.35, 0], [0], 0.3],
])("a threshold is chosen by %s", (_, golds, first, second, expected) => {
  const examples = examplesOf(masks(...golds));
  const paint = () => ({
    examples: examples.map(({ output }) => grid(text(output).replace(/\d/g, "1"))),
  });
  expect(selectThreshold(examples, [first, second], paint).threshold).toBe(expected);
});
