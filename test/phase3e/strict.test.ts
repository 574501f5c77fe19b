import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { demoTasks } from "../../phases/arc/mod.ts";
import { ORACLES } from "../../phases/phase3e/oracle/mod.ts";
import { FACET_NAMES, vocabulary } from "../../phases/phase3e/oracle/sketch.ts";
import { FACETS } from "../../phases/phase3e/oracle/strict/labels.ts";
import { sketchAll } from "../../phases/phase3e/oracle/strict/oracle.ts";
import { anyPair, SEEDED } from "../arc/arbitraries.ts";
import { PLANTED, pairs } from "./planted.ts";

const sketch = (text) => sketchAll([pairs(text)])[0];

for (const facet of FACET_NAMES) {
  describe(facet, () => {
    test("every label has a planted task", () => {
      const untested = FACETS[facet].absent ? ["unknown"] : ["none", "unknown"];
      expect([...Object.keys(PLANTED[facet]), ...untested]).toEqual(vocabulary(facet));
    });

    for (const [label, [earns, misses]] of Object.entries(PLANTED[facet])) {
      test(`${label} is earned, and missed`, () => {
        expect(sketch(earns)[facet]).toContain(label);
        expect(sketch(misses)[facet]).not.toContain(label);
      });
    }
  });
}

test("the protocol has 80 labels", () => {
  expect(FACET_NAMES.flatMap((facet) => vocabulary(facet).slice(0, -2))).toHaveLength(80);
});

test("one pair against a label is enough, and the fallback is unknown", () => {
  expect(sketch("12>21 34>43").shape_relation).toEqual(["shape_preserved"]);
  expect(sketch("12>21 34>43 56>565").shape_relation).toEqual(["unknown"]);
});

test("a large grid's majority colour is its background", () => {
  const blank = "888888/888888/888888/888888";
  const moved = sketch(`188888/${blank}>818888/${blank}`);
  expect(moved.spatial_transform_relation).toEqual(["translate"]);
});

test("the second ways of earning a label", () => {
  const overlay = sketch("110051010>2000 101050110>0020");
  expect(overlay.correspondence_basis).toContain("by_position");
  expect(overlay.rule_scope).toContain("local_pixel");
  expect(sketch("110051010>2000 101050110>0002").rule_scope).not.toContain("local_pixel");

  expect(sketch("1010>202020").completion_relation).toContain("complete_repeating_pattern");
  expect(sketch("1100>202020").completion_relation).not.toContain("complete_repeating_pattern");

  expect(sketch("1110022>0011120").spatial_transform_relation).toEqual(["spatial_other"]);
  expect(sketch("1110022>0011020").spatial_transform_relation).toEqual(["unknown"]);
});

const planted = Object.values(PLANTED).flatMap((labels) => Object.values(labels).flat());
const someTask = fc.oneof(
  fc.array(anyPair, { minLength: 1, maxLength: 4 }),
  fc.constantFrom(...planted.map(pairs), ...demoTasks().map((task) => task.train)),
);

test("a sketch depends neither on the order of pairs nor on what was sketched before", async () => {
  const taskAndShuffle = someTask.chain((task) =>
    fc.tuple(fc.constant(task), fc.shuffledSubarray(task, { minLength: task.length })),
  );
  await fc.assert(
    fc.property(taskAndShuffle, ([task, shuffled]) => {
      const [alone] = sketchAll([task]);
      expect(sketchAll([shuffled.slice(0, 1), shuffled])[1]).toEqual(alone);
      expect(ORACLES.strict.leaks({ sketch: alone })).toBe(false);
    }),
    { ...SEEDED, numRuns: 400 },
  );
});

test("no label test names a feature, an arm or a prior", async () => {
  const folder = `${import.meta.dir}/../../phases/phase3e/oracle`;
  const files = [...new Bun.Glob("*/*.ts").scanSync({ cwd: folder, absolute: true })].filter(
    (file) => !file.endsWith("oracle.ts"),
  );
  expect(files.length).toBeGreaterThan(FACET_NAMES.length);
  for (const file of files) {
    const forbidden = /gridFeatures|objectSignature|stencilBag|ARMS|featureDistance|prior|geometry/;
    expect(await Bun.file(file).text()).not.toMatch(forbidden);
  }
});
