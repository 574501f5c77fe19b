/**
 * The real studies, each with a generator of small inputs. An input is plain data, so that a
 * counterexample can be read: `options`, and the `tasks` or `scenes` if the study takes any.
 */
import { join } from "node:path";
import * as fc from "fast-check";
import { Generator, scope } from "../../engine/mod.ts";
import { encodeCheckpoint } from "../../phases/gaussiangpt/mod.ts";
import { folderOf } from "../arc/files.ts";
import { eagerModel, floorScene, TINY, tokenized } from "../gaussiangpt/helpers.ts";

// A case is drawn as a few sizes and a seed for the contents. Only the sizes shrink, since every
// step of shrinking runs a whole study.
const seeds = fc.noShrink(fc.nat());
const between = (min, max) => fc.integer({ min, max });
const anyOf = (...choices) => fc.noShrink(fc.constantFrom(...choices));

const RULES = {
  recolour: (rows) => rows.map((row) => row.map((colour) => (colour === 1 ? 4 : colour))),
  mirror: (rows) => rows.map((row) => row.toReversed()),
  double: (rows) => [...rows, ...rows],
  noise: (rows, random) => rows.map((row) => row.map(() => random.integer(3))),
};

/** Small grids of three colours often tie or coincide, which is where an order can leak in. */
function makeTask({ rule, demonstrations, side, seed }) {
  const random = new Generator(seed);
  const pair = () => {
    const [height, width] = [1 + random.integer(side), 1 + random.integer(side)];
    const row = () => Array.from({ length: width }, () => random.integer(3));
    const input = Array.from({ length: height }, row);
    return { input, output: RULES[rule](input, random) };
  };
  return { train: Array.from({ length: demonstrations }, pair), test: [pair()] };
}

/** The first `validation` tasks are in that split, and the others in the test split. */
function tasks(minLength, maxLength, { validation = 0, rules = Object.keys(RULES) } = {}) {
  const sizes = { demonstrations: between(2, 4), side: between(2, 4) };
  const task = fc.record({ rule: fc.constantFrom(...rules), ...sizes, seed: seeds }).map(makeTask);
  const splitOf = (i) => (i < validation ? "validation" : "test");
  return fc
    .array(task, { minLength, maxLength })
    .map((all) => all.map((one, i) => ({ id: `t${i}`, split: splitOf(i), ...one })));
}

/** A window is 20 columns deep, so in a deeper scene its origin moves. */
export const smallScenes = fc
  .record({ size: fc.tuple(between(1, 2), between(21, 23)), seed: seeds })
  .map(({ size, seed }) => floorScene(size, seed));

/** The first two scenes are held out. */
const scenes = (minLength, maxLength) =>
  fc.array(fc.noShrink(smallScenes), { minLength, maxLength }).map((all) =>
    all.map(({ columns }, i) => ({
      id: `s${i}`,
      split: i < 2 ? "validation" : "train",
      rows: columns.flat(),
    })),
  );

const arithmetic = anyOf("fused", "separate");
const oracle = anyOf("published", "strict");

const input = (data, options = {}) => fc.record({ ...data, options: fc.record(options) });

const slates = input(
  { tasks: tasks(2, 2, { validation: 1 }) },
  {
    "--arms": anyOf(["raw_grid", "metadata_only"], ["signature_palette", "signature_only"]),
    "--seeds": seeds,
    "--max-steps": between(1, 2),
    "--arithmetic": arithmetic,
  },
);

/** Each study's inputs, by the words that start it. */
export const INPUTS = {
  phase3e: input({ tasks: tasks(3, 7, { validation: 1 }) }, { "--oracle": oracle }),
  "phase3e locality": input({ tasks: tasks(3, 7) }, { "--oracle": oracle }),
  phase3d: slates,
  "phase3d-color-rule": slates,
  "phase3d-mask-target": slates,
  "branch-e": input({ tasks: tasks(2, 2) }),
  // The solver would spend its whole allowance on noise.
  solve: input({ tasks: tasks(2, 3, { rules: ["recolour", "mirror"] }) }),
  "chart generate": input(
    {},
    {
      "--count": between(2, 4),
      "--size": fc.constantFrom(0.2, 0.4),
      "--seed": seeds,
      "--arithmetic": arithmetic,
    },
  ),
  "chart audit": input(
    { scenes: scenes(2, 2) },
    { "--past-gates": fc.constant(true), "--arithmetic": arithmetic },
  ),
  "chart train": input(
    { scenes: scenes(3, 4) },
    {
      "--arm": anyOf("standard", "augmentation", "rdrop", "chart_event"),
      "--updates": between(1, 3),
      "--seed": seeds,
      "--arithmetic": arithmetic,
    },
  ),
};

export const STUDIES = Object.keys(INPUTS);

/** How many cases the quick tests can afford. */
export const casesFor = (study) => (/^(phase3e|chart generate)/.test(study) ? 2 : 1);

function checkpointBytes() {
  using _ = scope();
  return encodeCheckpoint(eagerModel({ ...TINY, layers: 1 }));
}

const CHECKPOINT = await checkpointBytes();

/** Kaggle's two files and a register, each of which lists the tasks in the order given. */
function taskFiles(tasks) {
  const byId = (part) => Object.fromEntries(tasks.map((task) => [task.id, part(task)]));
  const lines = tasks.map(({ id, split }) => `${id},,${split}`);
  return {
    "a_challenges.json": byId(({ train, test }) => ({
      train,
      test: test.map(({ input }) => ({ input })),
    })),
    "a_solutions.json": byId(({ test }) => test.map(({ output }) => output)),
    "register.csv": ["task_id,prior,split", ...lines].join("\n"),
  };
}

async function sceneFiles(scenes) {
  const files = { "split.json": { train: [], validation: [] } };
  for (const { id, split, rows } of scenes) {
    files[`scenes/${id}.pt`] = await tokenized(rows);
    files["split.json"][split].push(id);
  }
  return files;
}

/** Writes an input's files, as a user would have them, and returns the arguments that give it. */
export async function argumentsFor(study, { tasks, scenes, options }) {
  const isChart = study.startsWith("chart");
  const folder = folderOf({
    ...(tasks && taskFiles(tasks)),
    ...(scenes && (await sceneFiles(scenes))),
    ...(isChart && { "model.safetensors": CHECKPOINT }),
  });
  const paths = {
    "--data": tasks && "a_challenges.json",
    "--register": tasks && study !== "solve" && "register.csv",
    "--scenes": scenes && "scenes",
    "--split": study === "chart train" && "split.json",
    "--checkpoint": isChart && "model.safetensors",
  };
  return [
    ...Object.entries(paths).flatMap(([flag, file]) => (file ? [flag, join(folder, file)] : [])),
    ...Object.entries(options).flatMap(([flag, value]) =>
      value === true ? [flag] : [flag, String(value)],
    ),
  ];
}
