// Every case in LEARNER_GOLDEN is held to the figures that the official code made.
import { beforeEach, expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as e from "../../engine/mod.ts";
import { gridToRows } from "../../phases/arc/mod.ts";
import { classesOf } from "../../phases/learner/mix.ts";
import { Model } from "../../phases/learner/model.ts";
import { strictnessAt } from "../../phases/learner/reconstruction.ts";
import { byName, NAMES } from "../../phases/learner/state.ts";
import { taskOf } from "../../phases/learner/task.ts";
import { decide, sketchesOf } from "../../phases/learner/vote.ts";
import { needs } from "../support/needs.ts";
import { problemOf } from "./problems.ts";

const FOLDER = process.env.LEARNER_GOLDEN;
const [ON_VALUES, ON_GRADIENTS] = [1e-4, 1e-3];

beforeEach(() => e.useBackend("auto", { threads: 1 }));

const tensorsIn = async (file) =>
  (await e.readSafetensors(readFileSync(join(FOLDER, `${file}.safetensors`)))).tensors;

/** Theirs have the axes e, c, d, x, y and then channels; ours have channels, d, e, c, x, y. */
function toOurLayout(theirs, axes) {
  const order = [..."decxy"].map((axis) => axes.indexOf(axis)).filter((dim) => dim >= 0);
  return theirs.permute([axes.length, ...order]).flatten(1);
}

/** Each of their weights by name: the parameter that holds it, its part of that, and its layout. */
function theirWeights(model) {
  const all = new Map();
  for (const [ours, parameter] of model.namedParameters()) {
    const name = ours
      .replace("layers.", "layer")
      .replace(".matrices", "")
      .replace("color", "colour");
    const [first, second, third] = name.split(".");
    if (second === "mix") {
      classesOf(third).forEach((pair, i) => {
        const partOf = (whole) => whole.select(1, i);
        const toOurs = (theirs) => theirs.transpose().flatten();
        all.set(`${name}.${pair.toString(8).padStart(2, "0")}`, { parameter, partOf, toOurs });
      });
      continue;
    }
    const toOurs = (theirs) => {
      if (theirs.ndim === 1) return theirs.unsqueeze(1);
      return first === "latent" ? toOurLayout(theirs, second) : theirs.transpose();
    };
    all.set(name, { parameter, partOf: (whole) => whole, toOurs });
  }
  return all;
}

const norm = (values) => Math.sqrt(Array.from(values).reduce((sum, x) => sum + x * x, 0));

/** Gives a line for each figure that is further from the official one than its tolerance. */
async function faultsOfRun(golden, task, stored, run) {
  const expected = golden.runs[run];
  const faults = [];
  const compare = (what, found, wanted, tolerance) => {
    const [ours, theirs] = [found, wanted].map((x) => (typeof x === "number" ? [x] : [...x]));
    const error = norm(theirs.map((x, i) => ours[i] - x)) / (1 + norm(theirs));
    if (ours.length !== theirs.length || !(error <= tolerance)) faults.push(`${what}: ${error}`);
  };

  using _ = e.scope();
  const model = new Model(task, new e.Generator(0));
  const weights = theirWeights(model);
  expect([...weights.keys()].sort()).toEqual(Object.keys(expected.grad_norms).sort());
  for (const [name, { parameter, partOf, toOurs }] of weights) {
    const given = stored[`${run}.${name}`] ?? stored[name];
    if (given) e.noGrad(() => partOf(parameter).copy_(toOurs(given)));
    else expect(name).toMatch(/adjust|capacity/);
  }

  const noise = byName(NAMES, (name) => toOurLayout(stored[`noise.${name}`], name));
  const { drawing, kl, error, loss } = model.forward(noise, strictnessAt(expected.step));
  loss.backward();

  const parts = { logits: drawing.logits, row_mask: drawing.rows, column_mask: drawing.columns };
  for (const [part, ours] of Object.entries(parts)) {
    const theirs = stored[`expected.${run}.${part}`] ?? stored[`expected.step0.${part}`];
    const sidesLast = ours.permute([...ours.shape.keys()].map((dim) => (dim + 1) % ours.ndim));
    expect(sidesLast.shape).toEqual(theirs.shape);
    const worst = sidesLast.sub(theirs).abs().div(theirs.abs().add(1)).amax();
    compare(part, await worst.item(), 0, ON_VALUES);
  }
  const nats = await kl.data();
  for (const [i, name] of NAMES.entries()) compare(name, nats[i], expected.kl[name], ON_VALUES);
  for (const [name, ours] of Object.entries({ total_kl: kl.sum(), reconstruction: error, loss })) {
    compare(name, await ours.item(), expected[name], ON_VALUES);
  }
  for (const [name, { parameter, partOf }] of weights) {
    const grad = partOf(parameter.grad ?? e.zeros(parameter.shape));
    compare(`|∇ ${name}|`, norm(await grad.data()), expected.grad_norms[name], ON_GRADIENTS);
  }
  for (const [name, theirs] of Object.entries(expected.gradients)) {
    const ours = await weights.get(name).parameter.grad.transpose().data();
    compare(`∇ ${name}`, ours, theirs, ON_GRADIENTS);
  }
  if (expected.candidate) {
    const { grids, doubt } = decide(task, await sketchesOf(task, drawing));
    expect(grids.map(gridToRows)).toEqual(expected.candidate);
    compare("doubt", doubt, expected.doubt, ON_VALUES);
  }
  return faults.map((fault) => `${run}: ${fault}`);
}

// A folder that is named but missing is an error, and no reason to skip.
const files = FOLDER ? readdirSync(FOLDER).filter((file) => file.endsWith(".json")) : [];

needs(FOLDER, "LEARNER_GOLDEN, the golden cases")("the folder holds a case", () => {
  expect(files).not.toBeEmpty();
});

for (const file of files) {
  test(`${file} has the official code's outputs, loss and gradients`, async () => {
    const golden = JSON.parse(readFileSync(join(FOLDER, file), "utf8"));
    const task = taskOf(problemOf(golden.problem));
    expect(task).toMatchObject({
      lengths: { e: golden.E, c: golden.C, x: golden.X, y: golden.Y },
      colors: golden.colours,
      shapes: golden.shapes.map((sides) => sides.map(([height, width]) => ({ height, width }))),
      certain: [golden.fixed_input, golden.fixed_output].map((fixed) => fixed || golden.same_size),
    });

    using _ = e.scope();
    const stored = { ...(await tensorsIn("weights")), ...(await tensorsIn(file.slice(0, -5))) };
    const runs = Object.keys(golden.runs);
    expect(runs).not.toBeEmpty();
    for (const run of runs) expect(await faultsOfRun(golden, task, stored, run)).toEqual([]);
  }, 120_000);
}
