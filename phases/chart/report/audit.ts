/** The audit's report. Its answer names the checks that decided it, and no others. */

import type { Gate, Opening, Report } from "../../run/mod.ts";
import { branchOf, type Gates, MEANINGS, resultsOf } from "../gates/decide.ts";
import type { JudgedGate } from "../gates/gate.ts";
import type { Audit } from "../gates/stages.ts";
import { type Rules, whyNoStableSteps } from "../rules.ts";
import { auditEvidence } from "./effects.ts";
import { AUDIT_WORDS, gateTerms } from "./terms.ts";
import { GATES, listed, RECEIPT } from "./words.ts";

const METHOD =
  "The model builds a large scene piece by piece, through a window that slides over it. We asked it for the same piece twice, with the same evidence and the window placed differently.";

/** What it means that a check failed, by the check's name. Each follows "We found that". */
const FAILURES: Record<string, string> = {
  cross_entropy: "the model predicts these scenes no better than a count of their tokens does",
  origin_changes_paired: "too few of the window's real moves can be tried with a second window",
  context_imbalance:
    "the pieces that allow a second window have other prompt lengths than the rest",
  occupancy_imbalance: "the pieces that allow a second window are fuller or emptier than the rest",
  median_js_over_noise: "its two answers hardly differ",
  origin_change_excess:
    "its answers do not differ clearly more where the window really moves than elsewhere",
  coupled_divergence: "the difference too seldom changes what is drawn",
  jump_over_dropout_noise: "the difference is not clearly larger than random noise in the network",
  coupled_divergence_with_seam:
    "larger differences do not clearly go with worse joins in the scene",
};
const PARSER_FAILURE = "our reading of the model's output disagrees with the scene builder's own";

export const failuresOf = ({ results }: JudgedGate): Gate[] =>
  results.filter(({ status }) => status === "fail");

export const failureWords = (failed: readonly Gate[]): string =>
  listed([...new Set(failed.map(({ name }) => FAILURES[name] ?? PARSER_FAILURE))]);

const COUNTED: Record<string, string> = {
  scenes: "scenes",
  states: "pieces",
  paired_states: "pieces that allow a second window",
  matched_origin_changes: "real moves of the window",
};

type Cause = { cause: string; deciding: Gate[]; answer?: string };

/** The checks that keep the gates undecided. A small sample hides all others, so it stands alone. */
function whyUndecided({ G0, G1, G2 }: Gates, rules: Rules): Cause {
  const open = [G0, G1, G2].flatMap((judged) =>
    (judged?.results ?? []).filter(({ name }) => judged?.checks[name].met === null),
  );
  const counts = open.filter(({ name }) => name in COUNTED);
  if (counts.length > 0) {
    const [{ name, figure, threshold }] = counts;
    const cause = `Deciding takes ${threshold.at_least} ${COUNTED[name]}, and this run has ${figure}.`;
    return { cause, deciding: counts, answer: "This run is too small to say." };
  }
  const cause = whyNoStableSteps(rules)
    ? "With one column drawn at a time, the window moves at nearly every step, so its moves cannot be compared with other steps."
    : "A figure that the decision needs cannot be measured on these scenes.";
  return { cause, deciding: open };
}

const ANSWERS = {
  scenes_do_not_fit: "This run cannot say, because the model does not fit the scenes.",
  g0_failed: "This run cannot say, because a check of the measurement itself failed.",
  g1_failed: "This run cannot say, because the pieces that can be tried do not stand for the rest.",
  g2_failed: "It is not shown that they do.",
  undecided: "This run cannot say.",
  premise_holds: "Yes, and the jumps go with bad joins in the scene.",
  premise_holds_with_features: "Yes, and the jumps go with bad joins in the scene.",
};

function causeOf(gates: Gates, rules: Rules): Cause {
  const failed = [gates.fit, gates.G0, gates.G1, gates.G2].find((one) => one?.status === "fail");
  if (failed) {
    const deciding = failuresOf(failed);
    return { cause: `We found that ${failureWords(deciding)}.`, deciding };
  }
  if (branchOf(gates) === "undecided") return whyUndecided(gates, rules);
  const cause =
    "Its answers differed by more than noise, most where the window really moves, and often enough to change what is drawn.";
  return { cause, deciding: gates.G2?.results ?? [] };
}

export function auditOpening(gates: Gates, rules: Rules) {
  const { cause, deciding, answer = ANSWERS[branchOf(gates)] } = causeOf(gates, rules);
  const measured = gates.G2 ? METHOD : METHOD.replace("We asked", "The plan was to ask");
  const caution = whyNoStableSteps(rules)
    ? "With --y-range 1 the window's moves cannot be compared with other steps, so the run can fail but not pass."
    : Boolean(gates.G2) &&
      "The first piece after a move always lies at the same place in the window, so a jump could be due to that place and not to the move.";
  return {
    question: "Do this scene generator's predictions jump where its window moves?",
    answer,
    lead: `${measured}\n\n${cause}`,
    trust: [caution],
    deciding,
  } satisfies Opening;
}

export function auditReport(audit: Audit, gates: Gates, rules: Rules): Report {
  const opening = auditOpening(gates, rules);
  return {
    title: "The chart audit of a GaussianGPT checkpoint",
    ...opening,
    wording: MEANINGS[branchOf(gates)],
    terms: gateTerms(AUDIT_WORDS, resultsOf(gates)),
    source: [GATES, RECEIPT],
    ...auditEvidence(gates, opening.deciding, audit),
  };
}
