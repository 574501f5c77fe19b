/** Training: a fresh network learns to draw one puzzle's known grids in as few nats as it can. */
import type { GeneratorState, StateDict } from "../../engine/mod.ts";
import { Adam, encodeTorch, Generator, loadTorch, scope, tidy } from "../../engine/mod.ts";
import type { Grid } from "../arc/mod.ts";
import type { UnitTools } from "../run/mod.ts";
import { Model } from "./model.ts";
import { strictnessAt } from "./reconstruction.ts";
import { byName, mapNamed, NAMES, placesOf } from "./state.ts";
import { type Problem, taskOf } from "./task.ts";
import { type Candidate, cast, leaders, sketchesOf, type Vote } from "./vote.ts";

/** The steps of each effort. The authors train for 2,000. */
export const STEPS = { quick: 200, standard: 500, deep: 2000 };

/** How to train. */
export interface LearnOptions {
  steps: number;
  /** A unit's tools, with which it shows its progress and resumes to the same bits. */
  tools?: Pick<UnitTools, "progress" | "save" | "restore">;
  /** The steps from one saved state to the next. The default is 100. */
  saveEvery?: number;
}

/** What training found, as plain data. */
export interface Learned {
  /** How many were made. */
  steps: number;
  /** Whether it stopped at a loss that was not finite. The vote until then stands. */
  diverged: boolean;
  /** From 1 to 10, best first. */
  candidates: Candidate[];
  /** In nats, at each step. The loss is `kl` + 10 × `reconstruction`. */
  losses: { kl: number; reconstruction: number }[];
  /** The two leading candidates' grids, from time to time. */
  snapshots: { steps: number; answers: Grid[][] }[];
  /** The nats that each latent cost at the last step. */
  information: Record<string, number>;
}

type History = Pick<Learned, "losses" | "snapshots" | "information"> & { vote: Vote };
type Checkpoint = { model: StateDict; optimizer: StateDict; random: GeneratorState };

const hasSnapshot = (steps: number): boolean =>
  [25, 50, 100, 150, 200, 300, 400, 750].includes(steps) || steps % 500 === 0;

/** Answers a problem's queries. The same problem and steps give the same bits on every CPU. */
export async function learn(problem: Problem, options: LearnOptions): Promise<Learned> {
  const { steps, tools, saveEvery = 100 } = options;
  if (!(Number.isInteger(steps) && steps > 0)) {
    throw new RangeError(`The learner's steps must be a whole number above 0, not ${steps}.`);
  }
  using _ = scope();
  const task = taskOf(problem);
  const random = new Generator("learner");
  const model = new Model(task, random);
  const optimizer = new Adam(model.parameters(), { lr: 0.01, betas: [0.5, 0.9] });

  const vote: Vote = { average: [], totals: new Map() };
  let history: History = { vote, losses: [], snapshots: [], information: {} };
  const saved = tools?.restore<{ history: History; bytes: Uint8Array }>();
  if (saved && saved.history.losses.length <= steps) {
    using _ = scope();
    const checkpoint = await loadTorch<Checkpoint>(saved.bytes);
    model.loadStateDict(checkpoint.model);
    await optimizer.loadStateDict(checkpoint.optimizer);
    random.setState(checkpoint.random);
    history = saved.history;
  }

  let diverged = false;
  for (let step = history.losses.length; step < steps; step++) {
    using _ = scope();
    optimizer.zeroGrad();
    const noise = tidy(() => mapNamed(model.latent, (latent) => latent.drawNoise(random)));
    const { drawing, kl, error, loss } = model.forward(noise, strictnessAt(step));
    diverged = !Number.isFinite(await loss.item());
    if (diverged) break;
    loss.backward();
    optimizer.step();

    const nats = await kl.data();
    history.information = byName(NAMES, (name) => nats[NAMES.indexOf(name)]);
    history.losses.push({ kl: await kl.sum().item(), reconstruction: await error.item() });
    const done = step + 1;
    cast(task, history.vote, await sketchesOf(task, drawing), step);
    if (hasSnapshot(done)) {
      const answers = leaders(history.vote, 2).map(({ grids }) => grids);
      history.snapshots.push({ steps: done, answers });
    }
    tools?.progress(done / steps);
    if (tools && done % saveEvery === 0 && done < steps) {
      const states = { model: model.stateDict(), optimizer: optimizer.stateDict() };
      tools.save({ history, bytes: await encodeTorch({ ...states, random: random.getState() }) });
    }
  }
  const { losses, snapshots, information } = history;
  const candidates = leaders(history.vote, 10);
  return { steps: losses.length, diverged, candidates, losses, snapshots, information };
}

/** The most memory that `learn` takes for a problem, beyond that of an idle worker. */
export function bytesNeeded(problem: Problem): number {
  const task = taskOf(problem);
  const { e, c, x, y } = task.lengths;
  const places = NAMES.reduce((sum, name) => sum + placesOf(task, name), 0);
  // The tables of `cummax`: 4 channels of each plane, in about 6(x + y) lines as long as the longest.
  const slots = 4 * e * (c + 1) * 6 * (x + y) * Math.max(x, y);
  // Nearly all is what the graph keeps for the backward pass. The factors are measured.
  return 4400 * places + 128 * slots + (192 << 20);
}
