/** The seven branches, in their order of precedence. */
import { type Gate, jointStatus } from "../../run/mod.ts";
import { THRESHOLDS } from "../settings.ts";
import { type Certificate, certify } from "./certificate.ts";
import type { Evidence } from "./evidence.ts";
import { type Gates, runGates } from "./gates.ts";

/** What a branch can rest on: one of the three gates, or a part of the certificate. */
export type Ground = keyof Gates | "collisions" | "conflicts" | "density" | "agreement";

export interface Branch {
  readonly name: string;
  holds(gates: Gates, certificate: Certificate): boolean;
  readonly restsOn: Ground;
  /** To "Do ARC puzzles that look alike need the same kind of rule?", in common words. */
  readonly answer: string;
  readonly meaning: string;
  /** What the protocol lets us say in public of a binding receipt, word for word, if anything. */
  readonly wording?: string;
}

const fails = (gates: readonly Gate[]) => jointStatus(gates) === "fail";

export const BRANCHES: readonly Branch[] = [
  {
    name: "phase3e_oracle_v2_solver_leakage",
    holds: (gates) => fails(gates.anti_solver_leakage),
    restsOn: "anti_solver_leakage",
    answer: "Undecided: the labels that describe the rules are too specific to be used.",
    meaning:
      "By the protocol's test, the sketches say too much about the answers, so they may not judge the signature.",
    wording:
      "The program-sketch oracle v2 was too specific to serve as a certificate labeler; it " +
      "risked acting as a hidden solver or target lookup.",
  },
  {
    name: "phase3e_oracle_v2_prior_laundering",
    holds: (gates) => fails(gates.anti_prior_laundering),
    restsOn: "anti_prior_laundering",
    answer: "Undecided: the labels that describe the rules only repeat each puzzle's category.",
    meaning:
      "The sketches add too little to the tasks' categories, so they may not judge the signature.",
    wording:
      "The program-sketch oracle v2 failed the anti-prior-laundering gate: it did not add " +
      "enough transformation information beyond the registered prior labels.",
  },
  {
    name: "phase3e_oracle_v2_vacuous",
    holds: (gates) => fails(gates.anti_vacuity),
    restsOn: "anti_vacuity",
    answer: "Undecided: the labels that describe the rules say too little to be used.",
    meaning: "Too many sketches are nearly empty, so they may not judge the signature.",
    wording:
      "The framing-agnostic program-sketch oracle v2 remained too vacuous to adjudicate the " +
      "registered Phase 3E fiber certificate.",
  },
  {
    name: "phase3e_v2_exact_fiber_collision",
    holds: (_, { collisions }) => collisions.length > 0,
    restsOn: "collisions",
    answer: "Looks are not always enough: some cases look exactly alike, yet their answers differ.",
    meaning:
      "Two contexts that the signature cannot tell apart have different targets, so nothing " +
      "that sees only the signature can answer both.",
  },
  {
    name: "phase3e_v2_near_fiber_incompatibility",
    holds: (_, { incompatiblePairs }) => incompatiblePairs.length > 0,
    restsOn: "conflicts",
    answer: "Not always: some puzzles look nearly alike, yet need different kinds of rule.",
    meaning:
      "Two tasks have contexts that are nearly the same to the signature, and yet need " +
      "different kinds of rule.",
  },
  {
    name: "phase3e_v2_fiber_locality_positive",
    holds: (_, { fidelityPassFraction, localIncompatibilityRate }) =>
      (fidelityPassFraction ?? 0) >= THRESHOLDS.min_fidelity_pass_fraction &&
      (localIncompatibilityRate ?? 1) <= THRESHOLDS.max_local_incompatibility_rate,
    restsOn: "agreement",
    answer: "Yes, among these puzzles.",
    meaning:
      "At least half of the contexts have close neighbours, and close contexts need like rules. " +
      "That does not show that the signature is sufficient.",
    wording:
      "With a framing-agnostic program-sketch oracle, Phase 3E found no registered exact or " +
      "near signature-fiber incompatibility and enough local neighborhoods to license a later " +
      "Branch E selector test. This does not prove signature sufficiency.",
  },
  {
    name: "phase3e_v2_deferred_sparse_fibers",
    holds: (_, { fidelityPassFraction }) =>
      (fidelityPassFraction ?? 0) < THRESHOLDS.min_fidelity_pass_fraction,
    restsOn: "density",
    answer: "Undecided: too few of these puzzles look alike for the study to tell.",
    meaning:
      "Undecided: no gate fails, but too few contexts have close neighbours in other tasks to " +
      "tell whether close contexts need like rules.",
    wording:
      "The program-sketch oracle v2 cleared coverage and leakage gates, but the registered " +
      "context universe remained too sparse at the frozen signature radius to certify fiber " +
      "locality.",
  },
];

export interface Judgement {
  readonly evidence: Evidence;
  readonly gates: Gates;
  readonly certificate: Certificate;
  readonly branch: Branch;
}

export function judge(evidence: Evidence): Judgement {
  const gates = runGates(evidence);
  const certificate = certify(evidence);
  const branch = BRANCHES.find(({ holds }) => holds(gates, certificate));
  // An incompatible neighbour is an incompatible near pair, so consistent tables always get here.
  if (!branch) throw new Error("no branch holds: the neighbours and the near pairs disagree");
  return { evidence, gates, certificate, branch };
}
