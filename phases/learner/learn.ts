/** Training: a fresh network learns to draw one puzzle's known grids in as few nats as it can. */
import type { GeneratorState, StateDict, Tensor } from "../../engine/mod.ts";
import * as engine from "../../engine/mod.ts";
import type { Grid } from "../arc/mod.ts";
import type { UnitTools } from "../run/mod.ts";
import { Model } from "./model.ts";
import { strictnessAt } from "./reconstruction.ts";
import { byName, mapNamed, NAMES, placesOf } from "./state.ts";
import { type Problem, taskOf } from "./task.ts";
import { type Candidate, cast, leaders, type Sketch, sketchesOf, type Vote } from "./vote.ts";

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
  using _ = engine.scope();
  const task = taskOf(problem);
  const random = new engine.Generator("learner");
  const model = new Model(task, random);
  const optimizer = new engine.Adam(model.parameters(), { lr: 0.01, betas: [0.5, 0.9] });

  const vote: Vote = { average: [], totals: new Map() };
  let history: History = { vote, losses: [], snapshots: [], information: {} };
  const saved = tools?.restore<{ history: History; bytes: Uint8Array }>();
  if (saved && saved.history.losses.length <= steps) {
    using _ = engine.scope();
    const checkpoint = await engine.loadTorch<Checkpoint>(saved.bytes);
    model.loadStateDict(checkpoint.model);
    await optimizer.loadStateDict(checkpoint.optimizer);
    random.setState(checkpoint.random);
    history = saved.history;
  }

  const pass = engine.compile((strictness: Tensor) => {
    const noise = engine.tidy(() => mapNamed(model.latent, (latent) => latent.drawNoise(random)));
    const { loss, drawing, kl, error } = model.forward(noise, strictness);
    return { loss, shown: mapNamed({ ...drawing, kl, error }, (part) => part.detach()) };
  });

  for (let step = history.losses.length; step < steps; step++) {
    // The step's tensors end with it, so their values are asked for inside.
    let seen!: Promise<[Sketch[], Float32Array, number]>;
    const loss = await engine.trainStep(optimizer, () => {
      const { loss, shown } = pass(engine.tensor(strictnessAt(step)));
      seen = Promise.all([sketchesOf(task, shown), shown.kl.data(), shown.error.item()]);
      return loss;
    });
    const [sketches, nats, error] = await seen;
    if (!Number.isFinite(loss)) break;
    cast(task, history.vote, sketches, step);
    history.information = byName(NAMES, (name) => nats[NAMES.indexOf(name)]);
    const done = history.losses.push({ kl: nats.reduce((a, b) => a + b), reconstruction: error });
    if (hasSnapshot(done)) {
      const answers = leaders(history.vote, 2).map(({ grids }) => grids);
      history.snapshots.push({ steps: done, answers });
    }
    tools?.progress(done / steps);
    if (tools && done % saveEvery === 0 && done < steps) {
      using _ = engine.scope();
      const states = { model: model.stateDict(), optimizer: optimizer.stateDict() };
      const bytes = await engine.encodeTorch({ ...states, random: random.getState() });
      tools.save({ history, bytes });
    }
  }
  const { losses, snapshots, information } = history;
  const candidates = leaders(history.vote, 10);
  const diverged = losses.length < steps;
  return { steps: losses.length, diverged, candidates, losses, snapshots, information };
}

/** The most memory that `learn` takes for a problem, beyond that of an idle worker. */
export function bytesNeeded(problem: Problem): number {
  const task = taskOf(problem);
  const { e, c, x, y } = task.lengths;
  const places = NAMES.reduce((sum, name) => sum + placesOf(task, name), 0);
  // The tables of `cummax`: 4 channels of each plane, in about 6(x + y) lines as long as the longest.
  const slots = 4 * e * (c + 1) * 6 * (x + y) * Math.max(x, y);
  // Nearly all is what the graph keeps for the backward pass. The rest is JavaScript's heap.
  return 4600 * places + 128 * slots + (320 << 20);
}
