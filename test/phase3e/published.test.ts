/** The published oracle's labels. The last pair of a planted task is its query. */
import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { contextsOf, loadArc, queryPairOf } from "../../phases/arc/mod.ts";
import { ORACLES } from "../../phases/phase3e/oracle/mod.ts";
import {
  FACET_NAMES,
  groupBySketch,
  informativeFacets,
  vocabulary,
} from "../../phases/phase3e/oracle/sketch.ts";
import { anyPair, SEEDED } from "../arc/arbitraries.ts";
import { ARC_DATA, testWithArc } from "../support/mod.ts";
import { pairs } from "./planted.ts";

const { published } = ORACLES;
const label = (all) => published.label([{ conditioning: all.slice(0, -1), answer: all.at(-1) }])[0];
const labelsOf = (text) => Object.values(label(pairs(text)).sketch).flat();

/** For each label, a task that earns it and then near misses. */
const PLANTED = {
  shape_preserved: ["1>22 12>21", "12>21 1>22"],
  shape_transposed: ["123>4/5/6", "12/34>13/24"],
  shape_cropped: ["123/456>56", "123/456>46", "12>12"],
  shape_padded: ["12>000/012", "12>000/102", "12>12"],
  shape_scaled_or_tiled: ["12>1221", "12>1122", "12>1200", "12>12"],
  shape_extracted_from_object: ["0120>55", "12>55", "00>0"],
  shape_other: ["123>44", "123>23"],
  palette_preserved: ["120>0021", "120>21"],
  palette_color_added: ["11>10", "10>11"],
  palette_color_removed: ["10>11", "11>10"],
  palette_permuted: ["112>221", "112>112", "112>121", "112>331"],
  palette_role_recolored: ["112>333", "112>221", "112>343"],
  palette_background_changed: ["12>21", "21>2", "12>122211"],
  object_identity_preserved: ["1203>4044", "1203>404", "1203>4444"],
  object_removed: ["10/02>1", "12>1"],
  object_created: ["12>102", "12>13"],
  object_selected: ["12>12", "012>21", "0>0"],
  object_marker_guided: ["112>0", "110>2", "1122>0"],
  object_other: ["11>222", "11>22"],
  count_objects: ["101>1 11>1", "102>1 10011>101"],
  cardinality_controls_shape: ["101>1 11>11", "101>1 11>2", "1>1 11>11"],
  cardinality_controls_palette: ["101>11 11>10", "101>11 11>22", "1>11 11>10"],
  count_colors: ["11>1 110>1", "11>1 22>12"],
  count_cells: ["1>1 11>1", "10>1 002>11"],
  complete_symmetry: ["120>121", "12>121", "121>343"],
  fill_holes: ["100>102", "100>202", "100>100"],
  complete_repeating_pattern: ["1230>1231", "1231>1231", "123>1231", "12340>12341"],
  rotate: ["12/34>31/42", "12/34>21/43", "12>1/2"],
  reflect: ["12/34>42/31", "12/34>43/21", "12>1/2"],
  tile: ["12/34>1231/3442", "12>11/22"],
  crop: ["12>3/4", "12>34"],
  pad: ["12>3/4", "12>3"],
  reflect_vertical: ["1>11/23/11 1>11/22", "1>12/12"],
  reflect_horizontal: ["1>12/12", "1>11/22"],
  reflect_diagonal: ["1>12/23", "1>12/31"],
  rotational_symmetry: ["1>123/321", "1>121/343"],
  periodic_symmetry: ["1>1/2/1", "1>123", "1>12341234"],
  symmetry_completion: ["12>121", "121>11"],
  symmetry_breaking: ["121>12", "12>121"],
  by_color: ["10>20", "10>23"],
  by_position: ["1>2", "1>22"],
  by_shape: ["0120>12", "0120>21"],
  by_marker: ["112>0", "110>2"],
  by_adjacency: ["10/01>1", "12>101"],
  correspondence_other: ["11>2", "11>1"],
  local_pixel: ["12>34", "12>3"],
  shape_level: ["12>3", "12>34"],
  global_count: ["101>1 11>1", "1>1 11>11"],
  global_symmetry: ["11/11>12/34", "12/34>56/78"],
  global_pattern: ["0>00", "1>10"],
  multi_object_relation: ["101>1", "111>101"],
};

test.each(Object.entries(PLANTED))("%s is earned, and missed", (name, [earns, ...misses]) => {
  expect(labelsOf(earns)).toContain(name);
  for (const miss of misses) expect(labelsOf(miss), miss).not.toContain(name);
});

test("edit mass goes to the nearest quarter, and a half to the even one", () => {
  const changed = (n) => label(pairs(`00000000>${"1".repeat(n).padEnd(8, "0")}`));
  const bins = [1, 2, 3, 5, 7].map((n) => changed(n).diagnostics.edit_mass_bin);
  expect(bins).toEqual([0, 0.25, 0.5, 0.5, 1]);
});

test("any grids get five facets of the 51 labels, whatever the order of the examples", async () => {
  expect(Object.keys(PLANTED)).toHaveLength(51);
  await fc.assert(
    fc.property(fc.array(anyPair, { maxLength: 3 }), anyPair, (conditioning, answer) => {
      const said = label([...conditioning, answer]);
      expect(label([...conditioning.toReversed(), answer])).toEqual(said);
      expect(informativeFacets(said.sketch).length).toBeGreaterThanOrEqual(5);
      expect(published.leaks(said)).toBe(false);
      for (const facet of FACET_NAMES) {
        const allowed = vocabulary(facet).filter((name) => name in PLANTED || name === "none");
        expect(allowed).toEqual(expect.arrayContaining(said.sketch[facet]));
      }
    }),
    SEEDED,
  );
});

testWithArc("all 1,000 tasks give the counts that the source's runner gives", async () => {
  const { tasks } = await loadArc({ data: ARC_DATA, register: "all" }, "phase3e");
  const contexts = tasks.flatMap((task) => {
    const examples = contextsOf(task).map((one) => ({ ...one, answer: queryPairOf(task, one) }));
    return published.label(examples).map((said, i) => ({ ...examples[i], ...said }));
  });
  const filled = Object.groupBy(contexts, ({ sketch }) => informativeFacets(sketch).length);
  expect([5, 6, 7, 8].map((n) => filled[n].length)).toEqual([133, 1533, 1756, 886]);
  expect(groupBySketch(contexts)).toHaveLength(1338);
  const lookups = published.lookUp(contexts, (a, b) =>
    Bun.deepEquals(a.answer.output, b.answer.output),
  );
  const count = (field) => lookups.filter((lookup) => lookup[field]).length;
  expect([count("solved"), count("findsItself")]).toEqual([769, 738]);
});
