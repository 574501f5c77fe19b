/** Fits the guide and the confidence model to what searches found on tasks with known outputs. */
import {
  AdamW,
  encodeSafetensors,
  Generator,
  portable,
  randn,
  type Tensor,
  tensor,
  trainStep,
  zeros,
} from "../../../engine/mod.ts";
import { range, sum } from "../tools.ts";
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
const PULL = { bias: 1, network: 2, confidence: 1, calibration: 1 };

async function minimize(parameters: Tensor[], steps: number, loss: () => Tensor): Promise<void> {
  const optimizer = new AdamW(
    parameters.map((each) => each.requiresGrad_()),
    { lr: 0.05, weightDecay: 0 },
  );
  for (let step = 0; step < steps; step++) await trainStep(optimizer, loss);
  for (const each of parameters) each.requiresGrad_(false);
}

/** The loss of a guide: each count is taken to be Poisson, with a mean of its guess times the guide's factor. */
function usageLoss(usages: readonly Usage[], keys: readonly string[]) {
  const facts = tensor(usages.map((usage) => usage.facts));
  const [used, expected] = (["used", "expected"] as const).map((part) =>
    tensor(usages.map((usage) => keys.map((key) => usage[part][key] ?? 0))),
  );
  return (weights: GuideWeights<Tensor>): Tensor => {
    const logs = guide(facts, weights); // [usages, keys]
    return logs.exp().mul(expected).sub(logs.mul(used)).sum();
  };
}

/** First the costs that suit every problem, and then the network, which corrects them for each. */
export async function fitGuide(
  usages: readonly Usage[],
  keys: readonly string[],
): Promise<GuideWeights<Tensor>> {
  const mean = tensor(usages.map(({ facts }) => facts)).mean(0);
  const hidden = randn([mean.numel(), HIDDEN], new Generator(1)).mul(0.3);
  const weights = {
    bias: zeros([keys.length]),
    mean,
    hidden,
    output: zeros([HIDDEN, keys.length]),
  };
  const { bias, output } = weights;
  const loss = usageLoss(usages, keys);
  await minimize([bias], 100, () => loss(weights).add(bias.square().sum().mul(PULL.bias)));
  await minimize([hidden, output], 200, () =>
    loss(weights).add(hidden.square().sum().add(output.square().sum()).mul(PULL.network)),
  );
  return weights;
}

/** The weights of evidence that make the right answers likeliest. They are `start` plus a mix of `free`. */
async function fitEvidence(
  verdicts: readonly Verdict[],
  start: number[],
  free: number[][],
  pull: number,
): Promise<number[]> {
  const places = range(1 + Math.max(...verdicts.map(({ answers }) => answers.length)));
  const padded = ({ answers }: Verdict, rows = rowsOf(answers)) =>
    places.map((i) => rows[i] ?? rows[0]);
  const evidence = tensor(verdicts.map((verdict) => padded(verdict))); // [queries, places, kinds]
  const absent = tensor(
    verdicts.map(({ answers }) => places.map((i) => (i > answers.length ? -80 : 0))),
  );
  const [right, mix] = [
    tensor(verdicts.map((verdict) => verdict.right + 1)),
    zeros([1, free.length]),
  ];
  const weights = () => mix.matmul(tensor(free)).reshape([KINDS.length]).add(tensor(start));
  const loss = () =>
    scores(evidence, weights()).add(absent).crossEntropy(right).mul(verdicts.length);
  await minimize([mix], 200, () => loss().add(mix.square().sum().mul(pull)));
  return [...(await weights().data())];
}

const only = (kind: string) => KINDS.map((each) => +(each === kind));

/** A weight for each kind of evidence. */
export const fitConfidence = (verdicts: readonly Verdict[]): Promise<number[]> =>
  fitEvidence(
    verdicts,
    KINDS.map((kind) => GUESSES[kind]),
    KINDS.map(only),
    PULL.confidence,
  );

/** Fits only how sure the weights are, and how often no answer is right. The answers keep their order. */
export const calibrate = (weights: number[], verdicts: readonly Verdict[]): Promise<number[]> =>
  fitEvidence(
    verdicts,
    weights,
    [weights.map((weight) => 0.3 * weight), only("base")],
    PULL.calibration,
  );

/** The bytes that `readModel` reads. */
export function encodeModel(
  keys: readonly string[],
  weights: GuideWeights<Tensor>,
  confidence: number[],
  calibrated = confidence,
): Promise<Uint8Array> {
  return encodeSafetensors(
    { ...weights, confidence: tensor(confidence), calibrated: tensor(calibrated) },
    { keys: JSON.stringify(keys), evidence: JSON.stringify(KINDS) },
  );
}

/** What the guesses expect, if a choice among some rows is made so many times. */
export function expectation(
  rows: readonly (readonly [key: string, bits: number])[],
  times: number,
): [string, number][] {
  const weightOf = (bits: number) => portable.exp(-Math.LN2 * bits);
  const total = sum(rows, ([, bits]) => weightOf(bits));
  return rows.map(([key, bits]) => [key, (times * weightOf(bits)) / total]);
}
