/**
 * Determinism: on a CPU, the same inputs, settings and code give the same bytes. It must not matter
 * which back end computes, how many workers there are, or how often the run is stopped and resumed.
 *
 * Each property runs a real study on a generated input twice, once plainly and once in generated
 * circumstances, and compares the hash of every file. It also checks that the circumstances came
 * about, since two plain runs would agree and show nothing.
 */
import { afterAll, describe, expect, test } from "bun:test";
import { availableParallelism } from "node:os";
import * as fc from "fast-check";
import { useBackend } from "../../engine/mod.ts";
import { readJson } from "../support/mod.ts";
import { aroundUnits, cases, counter, counterexampleOf, labFor, plainRun } from "./harness.ts";
import { INPUTS, STUDIES } from "./studies.ts";

// A study leaves its back end open, and other test files share this process.
afterAll(() => useBackend("auto"));

const DIFFERENT = "the files differ from those of a plain run";

/** A run can be stopped between two units, or within one that has just saved its state. */
const stoppingPoints = ({ started, saved }) => started - 1 + saved;

/** A filter that fails the run at one of its stopping points, counted from 1. */
function stopAt(point) {
  let passed = -1;
  const pass = () => {
    if (++passed === point) throw new Error("the power failed");
  };
  return aroundUnits((doUnit) => (unit, tools) => {
    pass();
    const save = (state) => {
      const path = tools.save(state);
      pass();
      return path;
    };
    return doUnit(unit, { ...tools, save });
  });
}

const survivesInterruption = (study, bugs = [], inputs = INPUTS[study]) =>
  fc.property(inputs, fc.nat(9), async (input, tenths) => {
    const plain = await plainRun(study, input, bugs);
    const lab = await labFor(study, input);

    const point = 1 + Math.floor((tenths / 10) * stoppingPoints(plain.counts));
    const { printed } = await lab.attempt([], [...bugs, stopAt(point)]);
    expect(printed).toContain("the power failed");

    const { counts, filter } = counter();
    await lab.run([], [...bugs, filter]);
    const reused = plain.counts.started - counts.started + counts.restored;
    expect(reused, "the second start must take up the work of the first").toBeGreaterThan(0);
    expect(lab.hashes(), DIFFERENT).toEqual(plain.hashes);
  });

describe("a run that is stopped anywhere, and resumed, gives the same bytes", () => {
  test.each(STUDIES)("%s", (study) => fc.assert(survivesInterruption(study), cases(study)));

  test("a planted bug is caught: training that resumes, but counts its updates from 0", async () => {
    const forgetful = aroundUnits((doUnit) => (unit, tools) => {
      const restore = () => {
        const saved = tools.restore();
        return saved && { ...saved, log: [] };
      };
      return doUnit(unit, { ...tools, restore });
    });
    const isQuick = ({ options }) => options["--arm"] === "standard";
    const { values, message } = await counterexampleOf(
      survivesInterruption("chart train", [forgetful], INPUTS["chart train"].filter(isQuick)),
    );
    expect(message).toContain(DIFFERENT);
    // The least that shows it: two updates, and one scene to train on beside the two held out.
    const [{ options, scenes }] = values;
    expect([options["--updates"], scenes.length]).toEqual([2, 3]);
  });
});

describe("every back end on a CPU gives the same bytes", () => {
  const agreesOn = (study, backend) =>
    fc.property(INPUTS[study], async (input) => {
      const plain = await plainRun(study, input);
      const lab = await labFor(study, input);
      await lab.run(["--backend", backend]);
      expect(JSON.stringify(readJson(lab.out, "manifest.json").backend)).toContain(backend);
      expect(lab.hashes(), DIFFERENT).toEqual(plain.hashes);
    });

  const withTensors = STUDIES.filter((study) => /^(phase3d|chart)/.test(study));
  test.each(withTensors)("%s, on wasm", (study) =>
    fc.assert(agreesOn(study, "wasm"), cases(study, 1)),
  );

  // The reference back end is written to be read, and is too slow for the other studies.
  test("chart generate, on the reference", () =>
    fc.assert(agreesOn("chart generate", "reference"), cases("chart generate", 1)));
});

describe("any number of workers gives the same bytes", () => {
  /** Workers are slow to start, so one stage gets them. In the others the cores become threads. */
  const workersOnlyAt = (chosen) => (stage, next) =>
    next(stage.name === chosen ? stage : { ...stage, maxWorkers: 1 });

  const agreesWithWorkers = (study) =>
    fc.property(
      INPUTS[study],
      fc.integer({ min: 2, max: 4 }),
      fc.nat(30),
      async (input, workers, which) => {
        const plain = await plainRun(study, input);
        const stages = readJson(plain.out, "manifest.json").stages.filter(({ units }) => units > 1);
        const { name, units } = stages[which % stages.length];

        // Workers load the job for themselves, so the counter sees only this thread's units.
        const [lab, { counts, filter }] = [await labFor(study, input), counter()];
        await lab.run(["--workers", `${workers}`], [workersOnlyAt(name), filter]);
        expect(plain.counts.started - counts.started).toBe(availableParallelism() > 1 ? units : 0);
        expect(lab.hashes(), DIFFERENT).toEqual(plain.hashes);
      },
    );

  test.each(["phase3e", "phase3e locality", "phase3d-color-rule", "chart generate"])(
    "%s",
    (study) => fc.assert(agreesWithWorkers(study), cases(study, 1)),
  );
});
