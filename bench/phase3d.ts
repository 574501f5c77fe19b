/**
 * Trains Phase 3D's mask and colour learners on one real instance per arm, on one core, beside a
 * plain PyTorch version that starts from the same weights and takes the same number of steps.
 * Our time includes building the model and predicting; PyTorch's is its training loop alone.
 */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { useBackend } from "../engine/mod.ts";
import { ARMS, addArcOptions, contextsOf, loadArc } from "../phases/arc/mod.ts";
import { colorObjective } from "../phases/edit/color/learned.ts";
import { canvasEntries, cellEntries } from "../phases/edit/learner/features.ts";
import { HIDDEN, Initial, type ModelKind } from "../phases/edit/learner/initial.ts";
import { maskObjective } from "../phases/edit/learner/mask-learner.ts";
import { fit, MAX_STEPS } from "../phases/edit/learner/train.ts";
import { poseProblem } from "../phases/edit/predict.ts";
import type { Problem } from "../phases/edit/problem.ts";
import { SEEDS } from "../phases/edit/protocol.ts";
import { total, wholeNumber } from "../phases/run/mod.ts";
import { PYTHON } from "./timing.ts";

const OBJECTIVES = { mask: maskObjective, color: colorObjective };
const KINDS = Object.keys(OBJECTIVES) as ModelKind[];

/** Of the mask learner, then of the colour learner. */
type Timing = { seconds: number; losses: number[] }[];

async function timeOurs(problem: Problem, backend: "native" | "wasm"): Promise<Timing> {
  // Where WebAssembly cannot fuse, anyone who wants speed from it rounds each product.
  const arithmetic = backend === "native" ? "fused" : "separate";
  await useBackend(backend, { threads: 1, arithmetic });
  const train = async (kind: ModelKind) => {
    const started = performance.now();
    const [objective, initial] = [OBJECTIVES[kind](problem.examples), new Initial(problem, kind)];
    const { losses } = await fit(objective, initial, problem.maxSteps, [problem.query]);
    return { seconds: (performance.now() - started) / 1000, losses };
  };
  // A slate trains hundreds of times in a worker, so the first, cold round is not the one timed.
  for (const kind of KINDS) await train(kind);
  return [await train("mask"), await train("color")];
}

function exportObjective(problem: Problem, kind: ModelKind, steps: number, folder: string) {
  const { samples, labels, outputs, dropout } = OBJECTIVES[kind](problem.examples);
  const initial = new Initial(problem, kind);
  const width = initial.biasColumn;
  const layers = [
    ...Array.from({ length: width }, (_, column) => initial.row(column)),
    initial.matrix("hidden", HIDDEN),
    initial.matrix("output", outputs),
  ];
  const weights = join(folder, kind);
  writeFileSync(weights, Buffer.concat(layers.map(({ buffer }) => new Uint8Array(buffer))));
  const rows = samples.flatMap(({ canvas, cells }) =>
    cells.map((cell) => [...cellEntries(canvas, cell), ...canvasEntries(canvas)]),
  );
  return { rows, labels, width, outputs, dropout, steps, weights };
}

function timePyTorch(problem: Problem, ours: Timing): Timing {
  const folder = mkdtempSync(join(tmpdir(), "gaugelab-bench-"));
  const objectives = KINDS.map((kind, i) =>
    exportObjective(problem, kind, ours[i].losses.length, folder),
  );
  const python = Bun.spawnSync([PYTHON, join(import.meta.dir, "phase3d.py")], {
    stdin: Buffer.from(JSON.stringify(objectives)),
  });
  rmSync(folder, { recursive: true });
  if (!python.success) throw new Error(`PyTorch failed: ${python.stderr}`);
  return JSON.parse(python.stdout.toString());
}

const command = new Command()
  .option("--task <id>", "a registered task; its first test input is the instance", "03560426")
  .option("--arms <names...>", "the arms to time", Object.keys(ARMS))
  .option("--max-steps <n>", "steps per learner", wholeNumber(1), MAX_STEPS);
addArcOptions(command);
const options = command.parse().opts();

const { tasks, plan } = await loadArc(options, "phase3d");
const task = tasks.find(({ taskId }) => taskId === options.task);
const context = task && contextsOf(task)[task.train.length];
if (plan.demo || !context) command.error(`This needs --data with the task ${options.task}.`);
const hasTorch = Bun.which(PYTHON) && Bun.spawnSync([PYTHON, "-c", "import torch"]).success;
if (!hasTorch) console.log(`No PyTorch under ${PYTHON}: set PYTHON to compare with it.`);

const seconds = (timing: Timing) => total(timing.map((each) => each.seconds));
const table: Record<string, Record<string, number | string>> = {};
for (const [armName, arm] of Object.entries(ARMS)) {
  if (!context || !options.arms.includes(armName)) continue;
  const trial = { context, armName, arm, seed: SEEDS[0], maxSteps: options.maxSteps };
  const { problem } = poseProblem(trial);
  const [native, wasm] = [await timeOurs(problem, "native"), await timeOurs(problem, "wasm")];
  table[armName] = {
    rows: KINDS.map((kind) => OBJECTIVES[kind](problem.examples).labels.length).join(" + "),
    steps: native.map(({ losses }) => losses.length).join(" + "),
    "native s": seconds(native).toFixed(2),
    "wasm s": seconds(wasm).toFixed(2),
  };
  if (!hasTorch) continue;
  const torch = timePyTorch(problem, native);
  // Dropout and batches draw from other generators there, so only a full-batch mask can agree.
  const { losses } = native[0];
  const parting = losses.findIndex((loss, step) => Math.abs(loss - torch[0].losses[step]) > 1e-4);
  Object.assign(table[armName], {
    "PyTorch s": seconds(torch).toFixed(2),
    "native ×": (seconds(torch) / seconds(native)).toFixed(1),
    "wasm ×": (seconds(torch) / seconds(wasm)).toFixed(1),
    "mask losses within 1e-4": parting === -1 ? "throughout" : `for ${parting} steps`,
  });
}
console.table(table);
