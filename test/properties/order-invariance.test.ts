/**
 * Order invariance: a result depends on what was given, and not on the order in which it was given
 * or in which the work was done.
 *
 * Each property runs a real study on a generated input twice, once in the usual order and once in a
 * generated one, and compares the hash of every file. It also checks that something moved, since a
 * list of one item has no other order.
 */
import { afterAll, describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { Generator, useBackend } from "../../engine/mod.ts";
import { demoTasks } from "../../phases/arc/mod.ts";
import { taskJson } from "../arc/files.ts";
import { readJson } from "../support/mod.ts";
import { aroundUnits, cases, counterexampleOf, labFor, plainRun } from "./harness.ts";
import { INPUTS, STUDIES } from "./studies.ts";

// A study leaves its back end open, and other test files share this process.
afterAll(() => useBackend("auto"));

const DIFFERENT = "the files differ from those of the usual order";

/** An order is a seed, so that it fits a list of any length, and still fits when the list shrinks. */
const orders = fc.noShrink(fc.nat());

/** The items in another order. It is never the order given, if there are two or more. */
function shuffled(items, order) {
  const places = [...new Generator(order).permutation(items.length)];
  if (places.every((place, i) => place === i)) places.reverse();
  return places.map((place) => items[place]);
}

/** The same input, with its tasks, scenes, voxels, options and their lists in other orders. */
function shuffledInput({ tasks, scenes, options }, order) {
  const mix = (items) => (Array.isArray(items) ? shuffled(items, order) : items);
  return {
    tasks: mix(tasks),
    scenes: mix(scenes)?.map((scene) => ({ ...scene, rows: mix(scene.rows) })),
    options: Object.fromEntries(mix(Object.entries(options)).map(([flag, v]) => [flag, mix(v)])),
  };
}

/** A filter that has the units done in another order, and notes how many of them moved. */
const shuffleUnits = (order, moved) => async (stage, next) => {
  const units = shuffled(stage.units, order);
  moved.push(...units.filter((unit, i) => unit !== stage.units[i]));
  const values = await next({ ...stage, units });
  return stage.units.map((unit) => values[units.indexOf(unit)]);
};

// All of this runs on one worker, so whatever a unit leaves behind in its job reaches the next.
const ignoresOrder = (study, bugs = []) =>
  fc.property(INPUTS[study], orders, async (input, order) => {
    const usual = await plainRun(study, input, bugs);

    const other = shuffledInput(input, order);
    expect(JSON.stringify(other)).not.toBe(JSON.stringify(input));
    const [lab, moved] = [await labFor(study, other), []];
    await lab.run([], [...bugs, shuffleUnits(order, moved)]);
    expect(moved.length, "some units must change places").toBeGreaterThan(1);
    expect(lab.hashes(), DIFFERENT).toEqual(usual.hashes);
  });

describe("the order of tasks, scenes, options and units changes no byte", () => {
  test.each(STUDIES)("%s", (study) => fc.assert(ignoresOrder(study), cases(study)));

  // In the usual order the count is right, so no ordinary run would show this.
  test("a planted bug is caught: a job that seeds each scene by a count of its own", async () => {
    const counting = aroundUnits((doUnit) => {
      let count = 0;
      return (scenes, tools) =>
        doUnit(
          scenes.map(() => count++),
          tools,
        );
    });
    const { values, message } = await counterexampleOf(ignoresOrder("chart generate", [counting]));
    expect(message).toContain(DIFFERENT);
    // The least that shows it: two scenes of one column.
    expect(values[0].options).toMatchObject({ "--count": 2, "--size": 0.2 });
  });
});

describe("shards that are run in any order, and merged, give the bytes of a whole run", () => {
  const mergesAlike = (study) =>
    fc.property(INPUTS[study], orders, async (input, order) => {
      const whole = await plainRun(study, input);
      expect(Math.max(...Object.values(whole.shards))).toBeGreaterThan(1);

      const lab = await labFor(study, input);
      for (const [stage, count] of Object.entries(whole.shards)) {
        for (const shard of shuffled([...Array(count).keys()], order)) {
          await lab.run(["--stage", stage, "--shard", `${shard}`]);
        }
      }
      await lab.run(["--merge"]);
      expect(lab.hashes(), DIFFERENT).toEqual(whole.hashes);
    });

  const sharded = ["phase3d-color-rule", "chart generate", "chart audit"];
  test.each(sharded)("%s", (study) => fc.assert(mergesAlike(study), cases(study, 1)));
});

// A context is named for the place of the demonstration that it leaves out. So here the files do
// change, and only the figures can be compared. Phase 3D is not held even to that, since its
// protocol seeds each fit by that place.
describe("the order of a task's demonstrations, in Phase 3E", () => {
  const keeps = (fields, inputs) =>
    fc.property(inputs, orders, async (input, order) => {
      const tasks = input.tasks.map((task, i) => ({
        ...task,
        train: shuffled(task.train, order + i),
      }));
      fc.pre(!Bun.deepEquals(tasks, input.tasks));

      const figuresOf = async (some) => {
        const { out } = await plainRun("phase3e", some);
        const receipt = readJson(out, readJson(out, "manifest.json").receipt_file);
        for (const field of fields) expect(receipt).toHaveProperty(field);
        return fields.map((field) => [field, receipt[field]]);
      };
      expect(await figuresOf({ ...input, tasks })).toEqual(await figuresOf(input));
    });

  // The protocol breaks a tie between neighbours by their names, and these figures are free of that.
  test("changes no distance, no collision and no count of sketches", () => {
    const distances = ["min_cross_task", "median_neighbor", "max_neighbor"].map(
      (kind) => `${kind}_distance`,
    );
    const counts = ["near_pairs", "exact_collisions", "distinct_sketches"];
    return fc.assert(keeps([...distances, ...counts], INPUTS.phase3e), cases("phase3e"));
  });

  test("changes no gate and no verdict of the demo", () => {
    const tasks = demoTasks().map(({ taskId, split, ...task }) => ({
      id: taskId,
      split,
      ...taskJson(task),
    }));
    const demo = fc.constant({ tasks, options: {} });
    return fc.assert(keeps(["branch", "gate_results"], demo), cases("phase3e", 1));
  });
});
