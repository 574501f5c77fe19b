import { expect, test } from "bun:test";
import { gridOf, maskOf } from "../../phases/edit/cells.ts";
import { colorBank } from "../../phases/edit/color/bank.ts";
import { COLOR_FAMILIES } from "../../phases/edit/color/families.ts";
import { canvas, examplesOf, problemOf, text } from "./support.ts";

// family:rule, pairs as [input, output, baseline?], the query as [input, baseline?], its colours.
const PLANTED = [
  ["constant_edit_color:3", [["111", "223"]], ["11"], "33"],
  ["modal_edit_color:modal", [["111", "323"]], ["11"], "33"],
  ["baseline_color_map:map", [["000", "344", "122"]], ["000", "211"], "433"],
  ["input_nn_color_map:map", [["12", "3344", "0000"]], ["21", "000000"], "444333"],
  ["input_patch_majority_map:map", [["111222", "333444"]], ["2212211211"], "4444433333"],
  ["baseline_to_input_pair_map:map", [["1122", "5665", "3434"]], ["2211", "3443"], "6565"],
  ["relative_palette_rank_map:same", [["112", "334"]], ["788"], "433"],
  ["relative_palette_rank_map:nearest", [["112", "334"]], ["678877"], "434433"],
  ["relative_palette_rank_map:learned", [["11122", "41133"]], ["788"], "344"],
  ["object_role_color_map:input_size", [["1101", "3304"]], ["20222"], "49333"],
  ["object_role_color_map:input_centroid", [["101", "304"]], ["220000022"], "339999944"],
  ["object_role_color_map:input_color", [["10102", "30304"]], ["7808"], "4393"],
  ["object_role_color_map:baseline_all", [["0000", "3304", "1102"]], ["00000", "55506"], "33394"],
  ["row_col_periodic_color:column_3", [["000", "123"]], ["00000"], "12312"],
  ["row_col_periodic_color:row_2", [["0 0", "1 2"]], ["00 00 00"], "11 22 11"],
  ["nearest_edited_neighbor_color:nearest", [["000", "102"]], ["000000"], "111222"],
];

test.each(PLANTED)("%s solves its planted task", (id, pairs, query, expected) => {
  const [name, rule] = id.split(":");
  const family = COLOR_FAMILIES.find((each) => each.name === name);
  const own = canvas(...query);
  const coloring = family.predict(examplesOf(pairs), own)[rule];
  // 9 marks a cell on which the rule has no answer.
  expect(text(gridOf(own.baseline, (cell) => coloring[cell] ?? 9))).toBe(expected);
});

test("every family has a planted task, and families 3 to 8 bind to a source", () => {
  const planted = new Set(PLANTED.map(([id]) => id.split(":")[0]));
  expect(COLOR_FAMILIES.map(({ name }) => name)).toEqual([...planted]);
  const binding = COLOR_FAMILIES.flatMap((family, i) => (family.sourceBinding ? [i + 1] : []));
  expect(binding).toEqual([3, 4, 5, 6, 7, 8]);
});

async function paint(problem, families, masks = problem.examples.map(({ edits }) => edits)) {
  return (await colorBank(families).fit(problem))(masks);
}

const scoreOf = ({ candidates: rules }, id) => rules.find((rule) => rule.id === id).scores.accuracy;

test("with three pairs a rule is scored on the pair that it was not fitted on", async () => {
  const pairs = ["14", "25", "36"].map((pair) => [...pair]);
  const leftOut = await paint(problemOf(pairs, "1"));
  expect(scoreOf(leftOut, "baseline_color_map:map")).toBe(0);
  expect(scoreOf(leftOut, "constant_edit_color:4")).toBe(0);
  const lowK = await paint(problemOf(pairs.slice(1), "1"));
  expect(scoreOf(lowK, "baseline_color_map:map")).toBe(1);
});

test("an unseen key falls back to the commonest edit colour", async () => {
  const colors = await paint(problemOf([["112", "334"]], "27"), [COLOR_FAMILIES[2]]);
  expect(text(colors.query)).toBe("43");
  expect(colors.candidates[0].unseen).toBe("1x2:01");
});

/** A family of fixed colourings. */
const fixed = (name, ...colorings) => ({
  name,
  predict: () => Object.fromEntries(colorings.map((digits) => [digits, [...digits].map(Number)])),
});

test("ties go to rare colours, then to fewer stray cells, then to the earlier family", async () => {
  const problem = problemOf([["0000", "1120"]], "0000");
  const everywhere = [maskOf(problem.query.baseline, () => true)];
  const best = async (...families) => (await paint(problem, families, everywhere)).candidates[0].id;
  expect(await best(fixed("a", "1190"), fixed("b", "1920"))).toBe("b:1920");
  expect(await best(fixed("a", "1125"), fixed("b", "1120"))).toBe("b:1120");
  expect(await best(fixed("b", "1125"), fixed("a", "1126"))).toBe("b:1125");
});

test("the last tie goes to the lower SHA-256 of the protocol's key", async () => {
  for (const seed of [1, 2, 3, 4]) {
    const key = (id) => ["arc-p3d-edit-color-rule-v2", seed, "pttest", "planted", 0, "arm", id];
    const digest = (id) => Bun.SHA256.hash(key(id).join("\0"), "hex");
    const { candidates: rules } = await paint(problemOf([["00", "10"]], "00", { seed }), [
      fixed("a", "12", "13"),
    ]);
    expect(digest(rules[0].id) < digest(rules[1].id)).toBe(true);
  }
});

test("three rules within 0.05 of the best vote, and the best breaks ties", async () => {
  const ones = (count) => "1".repeat(count);
  const problem = problemOf([["0".repeat(22), `${ones(20)}00`]], "0".repeat(22));
  const [best, second] = [fixed("a", `${ones(20)}23`), fixed("b", `9${ones(19)}45`)];
  const near = await paint(problem, [best, second, fixed("c", `19${ones(18)}46`)]);
  expect(text(near.query)).toBe(`${ones(20)}43`);
  const far = await paint(problem, [best, second, fixed("c", `199${ones(17)}46`)]);
  expect(text(far.query)).toBe(`${ones(20)}23`);
  expect(far.candidates.map(({ selected }) => selected)).toEqual([true, false, false]);
});

test("with no conditioning edit there is no rule", async () => {
  expect((await paint(problemOf([["12", "12"]], "34"))).candidates).toEqual([]);
});
