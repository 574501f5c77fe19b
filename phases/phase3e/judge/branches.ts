/** The seven branches, in their order of precedence. */
import { type Certificate, certify } from "./certificate.ts";
import type { Evidence } from "./evidence.ts";
import { figuresOf } from "./figures.ts";
import { type Gates, runGates } from "./gates.ts";

/** What a branch can rest on: one of the three gates, or a part of the certificate. */
export type Ground = keyof Gates | keyof Certificate["conditions"];

export interface Branch {
  readonly name: string;
  readonly restsOn: Ground;
  /** To "Do ARC puzzles that look alike need the same kind of rule?", in common words. */
  readonly answer: string;
  /** What the protocol lets us say in public of a binding receipt, word for word, if anything. */
  readonly wording?: string;
}

export const BRANCHES: readonly Branch[] = [
  {
    name: "phase3e_oracle_v2_solver_leakage",
    restsOn: "anti_solver_leakage",
    answer: "Undecided: the labels that describe the rules are too specific to be used.",
    wording:
      "The program-sketch oracle v2 was too specific to serve as a certificate labeler; it " +
      "risked acting as a hidden solver or target lookup.",
  },
  {
    name: "phase3e_oracle_v2_prior_laundering",
    restsOn: "anti_prior_laundering",
    answer: "Undecided: the labels that describe the rules only repeat each puzzle's category.",
    wording:
      "The program-sketch oracle v2 failed the anti-prior-laundering gate: it did not add " +
      "enough transformation information beyond the registered prior labels.",
  },
  {
    name: "phase3e_oracle_v2_vacuous",
    restsOn: "anti_vacuity",
    answer: "Undecided: the labels that describe the rules say too little to be used.",
    wording:
      "The framing-agnostic program-sketch oracle v2 remained too vacuous to adjudicate the " +
      "registered Phase 3E fiber certificate.",
  },
  {
    name: "phase3e_v2_exact_fiber_collision",
    restsOn: "collisions",
    answer: "Looks are not always enough: some cases look exactly alike, yet their answers differ.",
  },
  {
    name: "phase3e_v2_near_fiber_incompatibility",
    restsOn: "conflicts",
    answer: "Not always: some puzzles look nearly alike, yet need different kinds of rule.",
  },
  {
    name: "phase3e_v2_fiber_locality_positive",
    restsOn: "agreement",
    answer: "Yes, among these puzzles.",
    wording:
      "With a framing-agnostic program-sketch oracle, Phase 3E found no registered exact or " +
      "near signature-fiber incompatibility and enough local neighborhoods to license a later " +
      "Branch E selector test. This does not prove signature sufficiency.",
  },
  {
    name: "phase3e_v2_deferred_sparse_fibers",
    restsOn: "density",
    answer: "Undecided: too few of these puzzles look alike for the study to tell.",
    wording:
      "The program-sketch oracle v2 cleared coverage and leakage gates, but the registered " +
      "context universe remained too sparse at the frozen signature radius to certify fiber " +
      "locality.",
  },
];

export type Judgement = ReturnType<typeof judge>;

export function judge(evidence: Evidence) {
  const gates = runGates(evidence);
  const certificate = certify(evidence);
  const { conditions } = certificate;
  const grounds = { ...gates, ...conditions };
  const failed = (ground: Ground) =>
    [grounds[ground]].flat().filter(({ status }) => status === "fail");

  // A yes needs close neighbours that agree. Every other branch holds where its ground fails.
  const agree = conditions.density.status === "pass" && conditions.agreement.status === "pass";
  const holding = BRANCHES.filter(({ restsOn }) =>
    restsOn === "agreement" ? agree : failed(restsOn).length > 0,
  );
  const [branch] = holding;
  // An incompatible neighbour is an incompatible near pair, so consistent tables always have one.
  if (!branch) throw new Error("no branch holds: the neighbours and the near pairs disagree");
  const deciding =
    branch.restsOn === "agreement" ? Object.values(conditions) : failed(branch.restsOn);
  const figures = figuresOf(evidence, gates, certificate);
  return { ...evidence, gates, certificate, holding, branch, deciding, figures };
}
