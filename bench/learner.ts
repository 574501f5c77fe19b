/**
 * The learner's CPU seconds a step on one thread, beside those of learner.py, and its peak memory.
 * The seconds are the whole process's, collector and compiler threads included: the median of the
 * later half of the steps. The task is a file, or else a random one with 9 colours and black.
 */
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serialize } from "node:v8";
import { program } from "commander";
import { encodeTorch, Generator, scope, useBackend } from "../engine/mod.ts";
import { gridToRows, makeGrid, openPuzzles } from "../phases/arc/mod.ts";
import { bytesNeeded, learn, type Problem } from "../phases/learner/mod.ts";
import { Model } from "../phases/learner/model.ts";
import { strictnessAt } from "../phases/learner/reconstruction.ts";
import { mapNamed } from "../phases/learner/state.ts";
import { taskOf } from "../phases/learner/task.ts";
import { median, PYTHON } from "./timing.ts";

const options = program
  .option("--task <file>", "one task's file")
  .option("--side <cells>", "of a random task's grids", Number, 30)
  .option("--examples <count>", "of a random task, its test input included", Number, 4)
  .option("--steps <count>", "to time", Number, 40)
  .option("--no-peer", "leave PyTorch out")
  .parse()
  .opts<{ task?: string; side: number; examples: number; steps: number; peer: boolean }>();

function chooseProblem({ task, side, examples } = options): Problem {
  if (task) {
    const source = openPuzzles(task);
    const { train, test } = source.read(source.ids[0]);
    return { demonstrations: train, queries: test.map(({ input }) => input) };
  }
  const random = new Generator(1);
  const grid = () => makeGrid({ height: side, width: side }, () => random.integer(10));
  const pair = () => ({ input: grid(), output: grid() });
  return { demonstrations: Array.from({ length: examples - 1 }, pair), queries: [grid()] };
}

async function ourSeconds(problem: Problem): Promise<number[]> {
  const seconds: number[] = [];
  let last = process.cpuUsage();
  const progress = (): void => {
    const { user, system } = process.cpuUsage(last);
    seconds.push((user + system) / 1e6);
    last = process.cpuUsage();
  };
  // It saves its state once, halfway, so that the peak of memory takes that in.
  const tools = {
    progress,
    save: (state: unknown) => `${serialize(state).length}`,
    restore: () => undefined,
  };
  await learn(problem, { steps: options.steps, tools, saveEvery: Math.ceil(options.steps / 2) });
  return seconds;
}

/** First PyTorch must give our loss, from our weights and noise. */
async function peerSeconds(problem: Problem): Promise<number[]> {
  using _ = scope();
  using folder = mkdtempDisposableSync(join(tmpdir(), "gaugelab-learner-"));
  const [task, random] = [taskOf(problem), new Generator(1)];
  const model = new Model(task, random);
  const noise = mapNamed(model.latent, (latent) => latent.drawNoise(random));
  const ours = await model.forward(noise, strictnessAt(0)).loss.item();

  const file = join(folder.path, "inputs.pt");
  const text = JSON.stringify({ ...task, grids: task.grids.map((sides) => sides.map(gridToRows)) });
  const weights = Object.fromEntries(model.namedParameters());
  await Bun.write(file, await encodeTorch({ task: text, weights, noise }));
  const command = [PYTHON, join(import.meta.dir, "learner.py"), file, String(options.steps)];
  const { success, stdout } = Bun.spawnSync(command, { stderr: "inherit" });
  if (!success) throw new Error(`${command.join(" ")} failed`);
  const { loss, seconds } = JSON.parse(stdout.toString());
  if (Math.abs(loss - ours) <= 1e-5 * ours) return seconds;
  throw new Error(`We computed a loss of ${ours}, and PyTorch ${loss}`);
}

const typical = (seconds: number[]): number => median(seconds.slice(seconds.length >> 1));

const { description } = await useBackend("auto", { threads: 1 });
const problem = chooseProblem();
const ours = typical(await ourSeconds(problem));
const [peak, needed] = [process.resourceUsage().maxRSS >> 10, bytesNeeded(problem) / (1 << 20)];
console.log(`${JSON.stringify(taskOf(problem).lengths)} on ${description}`);
console.log(`Ours: ${ours.toFixed(3)} s a step`);
console.log(`Peak memory: ${peak} MiB; estimated, without the idle process: ${Math.round(needed)}`);
if (options.peer) {
  const theirs = typical(await peerSeconds(problem));
  console.log(`PyTorch: ${theirs.toFixed(3)} s a step, ${(theirs / ours).toFixed(2)} times ours`);
}
