/**
 * Runs a real study in this process, from its command line to its result folder. A test may put
 * *filters* between the study and the library that does its stages. A filter is a function
 * `(stage, next) => values`: it may change the stage, hands it to `next`, and may change the values.
 */
import { expect, spyOn } from "bun:test";
import { join } from "node:path";
import * as fc from "fast-check";
import { main } from "../../phases/run/mod.ts";
import { loadStudy, scriptOf } from "../../phases/studies.ts";
import { stableHashes, tempFolder } from "../support/mod.ts";
import { argumentsFor, casesFor } from "./studies.ts";

/** A study's cases, the same on every run. To search further, set `MORE_CASES=50` for 50 times as many. */
export const cases = (study, count = casesFor(study)) => ({
  seed: fc.hash(study),
  numRuns: count * Number(process.env.MORE_CASES ?? 1),
  // Each case counts, so none is spent on the smallest and largest values alone.
  plugins: [fc.unbiased()],
});

/** The smallest case on which a property fails, with its error. It is a fault if there is none. */
export async function counterexampleOf(property) {
  const { promise, resolve } = Promise.withResolvers();
  const plugins = [fc.unbiased(), () => ({ onAllRunsComplete: resolve })];
  const search = fc.assert(property, { ...cases("a planted bug", 20), plugins });
  await expect(search).rejects.toThrow("Counterexample");
  const { counterexample, errorInstance } = await promise;
  return { values: counterexample, message: errorInstance.message };
}

/** A filter that changes how a unit is done. `wrap` is called once for each start of the job. */
export const aroundUnits = (wrap) => (stage, next) => {
  const start = async (...args) => wrap(await stage.job.start(...args), stage);
  return next({ ...stage, job: { ...stage.job, start } });
};

/** Phase 3E's unit is a batch of 40 tasks, so a small input would be one unit. This cuts it up. */
async function oneTaskEach(stage, next) {
  const parts = stage.units.map((batch) => batch.map((task) => [task]));
  const units = parts.flat();
  const keys = stage.units.flatMap((batch) => batch.map((_, i) => `${stage.key(batch)}.${i}`));
  const values = await next({ ...stage, units, key: (unit) => keys[units.indexOf(unit)] });
  return parts.map(({ length }) => values.splice(0, length).flat());
}

/** The solver spends its whole allowance on a question that it cannot answer. This allows little. */
function littleWork(stage, next) {
  const units = stage.units.map((unit) => ({ ...unit, question: { ...unit.question, work: 2e5 } }));
  return next({ ...stage, units });
}

const ALWAYS = {
  phase3e: [oneTaskEach],
  "phase3e locality": [oneTaskEach],
  "branch-e": [littleWork],
};

/** The study, with all of its stages passing through the filters. `onPlan` is shown its plan. */
function filtered(study, filters, onPlan) {
  if (!study.plan) return study;
  const execute = (plan, run) => {
    for (const method of ["stage", "stageOnDisk"]) {
      run[method] = filters.reduceRight(
        (next, filter) => (stage) => filter(stage, next),
        run[method].bind(run),
      );
    }
    return plan.execute(run);
  };
  return {
    ...study,
    subcommands: study.subcommands?.map((one) => filtered(one, filters, onPlan)),
    async plan(options) {
      const plan = await study.plan(options);
      onPlan(plan);
      return { ...plan, execute: (run) => execute(plan, run) };
    },
  };
}

/** Calls `main`, and returns its exit code and what it printed. */
async function quietly(script, study, args) {
  const lines = [];
  const listen = (line) => void lines.push(line?.stack ?? line);
  using _log = spyOn(console, "log").mockImplementation(listen);
  using _error = spyOn(console, "error").mockImplementation(listen);
  await main(script, study, args);
  const code = process.exitCode ?? 0;
  process.exitCode = 0;
  return { code, printed: lines.join("\n") };
}

/** A folder with an input's files, in which its study can be started any number of times. */
export async function labFor(name, input) {
  const [scriptName, ...subcommand] = name.split(" ");
  const script = scriptOf(scriptName);
  const out = join(tempFolder(), "out");
  const given = [...subcommand, ...(await argumentsFor(name, input)), "--out", out];
  const lab = {
    out,
    /** How many shards each stage has, once the study has been started. */
    shards: {},
    async attempt(args = [], filters = []) {
      const all = [...(ALWAYS[name] ?? []), ...filters];
      const study = filtered(await loadStudy(script), all, ({ shards = {} }) => {
        lab.shards = shards;
      });
      return quietly(script, study, [...given, "--workers", "1", ...args]);
    },
    /** As `attempt`, but it must succeed. */
    async run(args = [], filters = []) {
      const { code, printed } = await lab.attempt(args, filters);
      expect(code, printed).toBe(0);
    },
    /** The hash of every file of the result, but for the record of when and how it was made. */
    hashes: () => stableHashes(out),
  };
  return lab;
}

/** A filter that counts the units that are started, and the states that they save and restore. */
export function counter() {
  const counts = { started: 0, saved: 0, restored: 0 };
  const filter = aroundUnits((doUnit) => (unit, tools) => {
    counts.started++;
    const save = (state) => {
      counts.saved++;
      return tools.save(state);
    };
    const restore = () => {
      const state = tools.restore();
      if (state !== undefined) counts.restored++;
      return state;
    };
    return doUnit(unit, { ...tools, save, restore });
  });
  return { counts, filter };
}

/** Several properties draw the same inputs, and share these. No study has two planted bugs. */
const plainRuns = new Map();

/** The run that others are compared with: in the usual order, on one core, and undisturbed. */
export async function plainRun(name, input, bugs = []) {
  async function run() {
    const [lab, { counts, filter }] = [await labFor(name, input), counter()];
    const { code, printed } = await lab.attempt([], [...bugs, filter]);
    // A study may refuse an input, such as grids that are all alike. Another is then drawn.
    if (code === 2) return undefined;
    expect(code, printed).toBe(0);
    return { ...lab, hashes: lab.hashes(), counts };
  }
  const key = JSON.stringify([name, input, bugs.length]);
  const done = await plainRuns.getOrInsertComputed(key, run);
  fc.pre(done !== undefined);
  return done;
}
