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

/** Each follows its symbol and "is". */
const SYMBOLS = {
  JS: "the Jensen–Shannon divergence: how much two predictions of one column differ, from 0 to ln 2 nats.",
  NLL: "the negative log-likelihood: how badly the model predicts scenes that it never saw.",
  "R-Drop": "a control arm, which pulls together two predictions that differ only in dropout.",
  β: "the weight of all the training on pairs of origins, beside the usual loss.",
  λe: "the weight, within that, of the pull between the two predictions.",
  FID: "the Fréchet distance between generated and real 4 m chunks. A latent one describes tokens, so it cannot be compared with the paper's.",
  KID: "the kernel distance between generated and real 4 m chunks. Its slope is its growth with distance from the first window, and its gap is between x and y.",
  MMD: "the mean distance from a real chunk to the nearest generated one.",
  Holm: "a correction of p-values for testing both seam excess and KID slope. The corrected p must be under one in twenty.",
};

/** A note on each symbol that the content uses. */
function symbolsIn(content: Content): Content {
  const words = new Set(html`${content}`.source.match(/[\p{L}-]+/gu));
  const notes = Object.entries(SYMBOLS)
    .filter(([symbol]) => words.has(symbol))
    .map(([symbol, meaning]) => html`<dfn>${symbol}</dfn> is ${meaning} `);
  return notes.length > 0 && html`<p class="caption">${notes}</p>\n`;
}

/** Explains these words, and the symbols in these gates' sentences. */
export function gateTerms(words: Record<string, string>, gates: readonly Gate[]): Content {
  return [terms(words), symbolsIn(gates.map(({ sentence }) => `${sentence} `))];
}

/** A section that opens by explaining its symbols, since a reader may come straight from the contents. */
export function explained(heading: string, ...contents: Content[]): Html {
  return section(heading, symbolsIn(contents), contents);
}
