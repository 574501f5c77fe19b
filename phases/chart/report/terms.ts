/** The chart study's terms of art, in the order in which a reader needs them. */

import { type Html, terms } from "../../run/mod.ts";

const MEANINGS = {
  G2: "The gate that asks whether predictions jump where the window moves. The study goes on only if it passes.",
  "Plant and sham":
    "The plant is a model that was taught the jump. A sham was trained alike, but has no jump that is special to the window's moves.",
  Column:
    "The voxels, or 20 cm cubes, above one square of the floor. A program, the sampler, has the model draw a scene column by column.",
  Origin:
    "The corner of the 4 m window through which the model sees the scene. Places are numbered from it, and one such numbering is a chart.",
  State:
    "A column that is about to be drawn, with the prompt: all that the window holds before it.",
  Event: "What comes next in that column: a voxel at one of 20 heights, or no further voxel.",
  JS: "The Jensen–Shannon divergence between a state's events under two origins, in nats: 0 if they agree, and ln 2 at most.",
  "Origin change":
    "A column drawn just after the window had moved along y. Any other is a stable step.",
  Matched:
    "Alike in the prompt's length and fullness, in distance from the first window, and in the shift of origin.",
  "Replay and dropout noise":
    "The JS between two readings under one origin: as they are, and with a tenth of the activations dropped at random.",
  "Coupled divergence":
    "The chance that one random number draws different events under the two origins.",
  Seam: "The join of two neighbouring columns. Its score is higher the more they differ in heights and features.",
  Feature: "The code that says what a voxel looks like.",
  Undecided:
    "A gate or claim is undecided if none of its checks fails, but some could not be judged. Those are marked “not applicable”.",
  Arm: "One way of fine-tuning the base model. The standard fine-tune only goes on training it.",
  "The method":
    "The arm on trial. It pulls the events under two origins toward each other, and in one form the features too.",
  "Origin augmentation": "A control arm. It trains under both origins, with no such pull.",
  "R-Drop": "A control arm. It has the pull, but between two dropout passes under one origin.",
  Gain: "The method's figure against another arm's, signed so that a positive gain favours the method.",
  "Event NLL":
    "The negative log-likelihood of the true events of scenes that training never saw. Lower is better.",
  Excess: "A figure at origin changes, less the same figure at matched stable steps.",
  "FID and KID":
    "Distances between generated and real 4 m chunks. Lower is better. Latent ones describe tokens and not pictures, so they cannot be compared with the paper's.",
  "Coverage, MMD and diversity":
    "The share of real chunks that are some generated chunk's nearest; the mean distance to the nearest generated one; and how much generated chunks differ.",
  "KID slope and gap":
    "How fast KID grows with distance from the first window, and how much it differs between x and y.",
  "Holm's p":
    "A p-value that allows for testing both seam excess and KID slope. It must be under one in twenty.",
  Interval:
    "The range that holds 95% of the figures found when scenes, and any training seeds, are drawn again at random.",
};

type Term = keyof typeof MEANINGS;

const ALL = Object.keys(MEANINGS) as Term[];
const FIRST_OF_ARMS = ALL.indexOf("Arm");

export const AUDIT_TERMS: Term[] = [...ALL.slice(ALL.indexOf("Column"), FIRST_OF_ARMS), "Interval"];
export const ARM_TERMS: Term[] = ALL.slice(FIRST_OF_ARMS, -1);

/** The box that explains these terms. */
export const explain = (chosen: readonly Term[]): Html =>
  terms(Object.fromEntries(ALL.filter((t) => chosen.includes(t)).map((t) => [t, MEANINGS[t]])));
