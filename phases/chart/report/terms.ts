/** The chart study's terms of art. A page gives its words once, and its symbols wherever they are used. */

import { type Content, type Gate, type Html, html, section, terms } from "../../run/mod.ts";

export const AUDIT_WORDS = {
  Column:
    "The voxels, or 20 cm cubes, above one square of the floor. A program, the sampler, has the model draw a scene column by column.",
  Origin:
    "The corner of the 4 m window through which the model sees the scene. Places are numbered from it, and one such numbering is a chart.",
  State:
    "A column that is about to be drawn, with the prompt: all that the window holds before it.",
  Event: "What comes next in that column: a voxel at one of 20 heights, or no further voxel.",
  "Origin change":
    "A column drawn just after the window had moved along y. Any other is a stable step.",
  Matched:
    "Alike in the prompt's length and fullness, in distance from the first window, and in the shift of origin.",
  "Replay and dropout noise":
    "How much two readings under one origin differ: as they are, and with a tenth of the activations dropped at random.",
  "Coupled divergence":
    "The chance that one random number draws different events under the two origins.",
  Seam: "The join of two neighbouring columns. Its score is higher the more they differ in heights and features.",
  Feature: "The code that says what a voxel looks like.",
  Undecided:
    "A gate or claim is undecided if none of its checks fails, but some could not be judged. Those are marked “not applicable”.",
  Interval:
    "The 95% confidence interval of a figure. It allows for chance in the scenes, and in any training seeds.",
};

export const ARM_WORDS = {
  Arm: "One way of fine-tuning the base model. The standard fine-tune only goes on training it.",
  "The method":
    "The arm on trial. It pulls the events under two origins toward each other, and in one form the features too.",
  "Origin augmentation": "A control arm. It trains under both origins, with no such pull.",
  Gain: "The method's figure against another arm's, signed so that a positive gain favours the method.",
  Excess: "A figure at origin changes, less the same figure at matched stable steps.",
  "Coverage and diversity":
    "The share of real 4 m chunks that are some generated chunk's nearest, and how much generated chunks differ.",
};

const SYMBOLS = {
  JS: "The Jensen–Shannon divergence: how much two predictions of one column differ. It is 0 if they agree, and ln 2 nats at most.",
  NLL: "The negative log-likelihood: how badly the model predicts scenes that it never saw. Lower is better.",
  "R-Drop":
    "A control arm. It pulls together two predictions that differ only in dropout, and not in origin.",
  β: "The weight of all the training on pairs of origins, beside the usual loss.",
  λe: "Within that, the weight of the pull between the two predictions.",
  FID: "The Fréchet distance between generated and real 4 m chunks. Lower is better. A latent one describes tokens, so it cannot be compared with the paper's.",
  KID: "The kernel distance between generated and real 4 m chunks. Lower is better. Its slope is its growth with distance from the first window, and its gap is between x and y.",
  MMD: "The mean distance from a real chunk to the nearest generated one. Lower is better.",
  Holm: "A correction of p-values for testing both seam excess and KID slope. The corrected p must be under one in twenty.",
};

function symbolsIn(text: string): Record<string, string> {
  const words = new Set(text.match(/[\p{L}-]+/gu));
  return Object.fromEntries(Object.entries(SYMBOLS).filter(([symbol]) => words.has(symbol)));
}

/** The box that explains these words, and the symbols in these gates' sentences. */
export const gateTerms = (words: Record<string, string>, gates: readonly Gate[]): Html =>
  terms({ ...words, ...symbolsIn(gates.map(({ sentence }) => sentence).join(" ")) });

/** A section that opens by explaining its symbols, since a reader may come straight from the contents. */
export function explained(heading: string, ...contents: Content[]): Html {
  const used = symbolsIn(html`${contents}`.source);
  return section(heading, Object.keys(used).length > 0 && terms(used), contents);
}
