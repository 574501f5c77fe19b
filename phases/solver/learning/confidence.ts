/** The chance that each answer is right: a softmax over the answers and "none of them". */
import { computeNow, type Tensor, tensor } from "../../../engine/mod.ts";

/** A guess at the weight of each kind of evidence. `ranking.ts` says how each is measured. */
export const GUESSES = {
  base: -1,
  cost: -2,
  "cost above the cheapest": -1,
  "fits every demonstration": 1,
  "share of demonstrations fitted": 0.5,
  "families that agree": 0.8,
  "forms that agree": 0.2,
  "programs that agree": 0.2,
  demonstrations: 0.3,
  "cells shown": 0.3,
  "later passes": 0,
  "by a read-out": 0,
  "by objects": 0,
  "by a stack or sweep": 0,
  "invariants broken": -1.5,
  "new kinds of window": -0.5,
  "unusual amount of change": -0.5,
};

/** What speaks for an answer, and against it. */
export type Evidence = Record<keyof typeof GUESSES, number>;

/** The kinds of evidence, in the order of a tensor's last dim. */
export const KINDS = Object.keys(GUESSES) as (keyof Evidence)[];

/** A query's evidence as [1 + answers, kinds]. The first row, of 0s, stands for "none of them". */
export const rowsOf = (answers: readonly Evidence[]): number[][] => [
  KINDS.map(() => 0),
  ...answers.map((evidence) => KINDS.map((kind) => evidence[kind])),
];

/** [..., answers, kinds] and [kinds] to [..., answers]. */
export const scores = (evidence: Tensor, weights: Tensor): Tensor => evidence.mul(weights).sum(-1);

/** The probability of each of a query's answers. */
export function probabilities(answers: readonly Evidence[], trained?: Record<string, number>) {
  const weights = KINDS.map((kind) => trained?.[kind] ?? GUESSES[kind]);
  const all = computeNow(() => scores(tensor(rowsOf(answers)), tensor(weights)).softmax(-1));
  return [...all].slice(1);
}
