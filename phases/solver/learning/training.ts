/** Fits the guide and the confidence model to what searches found on tasks with known outputs. */
import {
  AdamW,
  encodeSafetensors,
  Generator,
  randn,
  type Tensor,
  tensor,
  trainStep,
  zeros,
} from "../../../engine/mod.ts";
import { range } from "../tools.ts";
import { type Evidence, GUESSES, KINDS, rowsOf, scores } from "./confidence.ts";
import { type GuideWeights, guide } from "./model.ts";

/** How often right programs used each key on a problem, and how often the guesses expected it. */
export interface Usage {
  readonly facts: readonly number[];
  readonly used: Record<string, number>;
  readonly expected: Record<string, number>;
}

/** A query's answers, and the place of the right one, or −1. */
export interface Verdict {
  readonly answers: readonly Evidence[];
  readonly right: number;
}

const HIDDEN = 8;
/** How hard each kind of weight is pulled towards 0, and so towards the guesses. */
const PULL = { bias: 1, network: 2, evidence: 1 };

async function minimize(parameters: Tensor[], steps: number, loss: () => Tensor): Promise<void> {
  for (const each of parameters) each.requiresGrad_();
  const optimizer = new AdamW(parameters, { lr: 0.05, weightDecay: 0 });
  for (let step = 0; step < steps; step++) await trainStep(optimizer, loss);
  for (const each of parameters) each.requiresGrad_(false);
}

const squares = (weights: Tensor, pull: number) => weights.square().sum().mul(pull);

/** First the costs that suit every problem, and then the network, which corrects them for each. */
export async function fitGuide(usages: readonly Usage[], keys: readonly string[]) {
  const facts = tensor(usages.map((usage) => usage.facts));
  const [used, expected] = (["used", "expected"] as const).map((part) =>
    tensor(usages.map((usage) => keys.map((key) => usage[part][key] ?? 0))),
  );
  const [bias, mean, output] = [zeros([keys.length]), facts.mean(0), zeros([HIDDEN, keys.length])];
  const hidden = randn([mean.numel(), HIDDEN], new Generator(1)).mul(0.3);
  const weights: GuideWeights<Tensor> = { bias, mean, hidden, output };
  /** Each count is taken to be Poisson, with a mean of its guess times the guide's factor. */
  function loss(): Tensor {
    const logs = guide(facts, weights); // [usages, keys]
    return logs.exp().mul(expected).sub(logs.mul(used)).sum();
  }
  await minimize([bias], 100, () => loss().add(squares(bias, PULL.bias)));
  const pull = () => squares(hidden, PULL.network).add(squares(output, PULL.network));
  await minimize([hidden, output], 200, () => loss().add(pull()));
  return weights;
}

/** The weights of evidence that make the right answers likeliest. They are `start` plus a mix of `free`. */
async function fitEvidence(verdicts: readonly Verdict[], start: number[], free: number[][]) {
  const all = verdicts.map(({ answers }) => rowsOf(answers));
  const places = range(Math.max(...all.map(({ length }) => length)));
  const evidence = tensor(all.map((rows) => places.map((i) => rows[i] ?? rows[0]))); // [queries, places, kinds]
  const absent = tensor(all.map((rows) => places.map((i) => (rows[i] ? 0 : -80))));
  const [right, mix] = [tensor(verdicts.map((it) => it.right + 1)), zeros([1, free.length])];
  const weights = () => mix.matmul(tensor(free)).reshape([KINDS.length]).add(tensor(start));
  const loss = () => scores(evidence, weights()).add(absent).crossEntropy(right).mul(all.length);
  await minimize([mix], 200, () => loss().add(squares(mix, PULL.evidence)));
  return [...(await weights().data())];
}

const only = (kind: string) => KINDS.map((each) => +(each === kind));

/** A weight for each kind of evidence. */
export const fitConfidence = (verdicts: readonly Verdict[]): Promise<number[]> =>
  fitEvidence(verdicts, Object.values(GUESSES), KINDS.map(only));

/** Fits only how sure the weights are, and how often no answer is right. The answers keep their order. */
export const calibrate = (weights: number[], verdicts: readonly Verdict[]): Promise<number[]> =>
  fitEvidence(verdicts, weights, [weights.map((weight) => 0.3 * weight), only("base")]);

/** The bytes that `readModel` reads. */
export function encodeModel(keys: string[], guide: GuideWeights<Tensor>, ...evidence: number[][]) {
  const [confidence, calibrated = confidence] = evidence.map((weights) => tensor(weights));
  const names = { keys: JSON.stringify(keys), evidence: JSON.stringify(KINDS) };
  return encodeSafetensors({ ...guide, confidence, calibrated }, names);
}
