/** Branch E's report, for a reader who has met neither ARC nor the spec. */
import { IN_PLAIN_WORDS } from "../../arc/mod.ts";
import { counted, type Gate, gate, type Report, type Standing, terms } from "../../run/mod.ts";
import { ARM_FILE, type Judgement, RECEIPT_FILE, RETENTION } from "../judge.ts";
import { blameRows, PRIMARY, RAW } from "../score.ts";
import { type Evidence, keptExample, lostExamples } from "./examples.ts";
import {
  ASKS,
  armSection,
  blameSection,
  floorPlot,
  keptPlot,
  lanesOf,
  listed,
  percent,
  plantedSection,
} from "./sections.ts";

const TERMS = terms({
  Task: "A puzzle. It gives two questions: one about its test inputs, and one about an example that is left out. The input that is asked about, the query, is always seen whole.",
  Arm: "The solver, given one view of the examples. The raw arm sees the whole grids. The signature arm sees signatures, sizes and colour counts.",
  "Share kept":
    "The number of questions that an arm solves, over the number that the raw arm solves. The files call it retention.",
  "Rebuilt task": "An arm's guess at the grids behind what it sees. The spec calls it a lift.",
  "Planted suite":
    "Generated puzzles that were made to have a known verdict. They check the study itself.",
  "Arena and floor":
    "The arena is open if the raw arm solves enough to compare with. If it does not, the study is at its floor.",
});

/** Each verdict in common words, and the names of the gates that can decide it. */
const VERDICTS: Record<string, { answer: string; restsOn: RegExp }> = {
  branch_e_invalid: {
    answer: "Unknown: a check of the study itself failed.",
    restsOn: /^(unfaithful_lifts|planted_misses)/,
  },
  branch_e_full_grid_floor: {
    answer: "Undecided: the solver solved too few puzzles even from the whole grids.",
    restsOn: /^raw_tasks/,
  },
  branch_e_not_discriminating: {
    answer: "Undecided: a control showed that this test cannot tell.",
    restsOn: /_retention_(test_lodo|pttest)$/,
  },
  branch_e_support: {
    answer: "Yes: from signatures this solver solves about as many puzzles.",
    restsOn: /^(signature_retention_low|beats_)/,
  },
  branch_e_bounded_failure: {
    answer: "Not as well: from signatures this solver solves clearly fewer puzzles.",
    restsOn: /^signature_retention_high/,
  },
  branch_e_inconclusive: {
    answer: "Undecided: the scores are neither a clear yes nor a clear no.",
    restsOn: /^(signature_retention_low|beats_)/,
  },
};

/** A failure is decided by the interval's upper end, which is no gate of the receipt. */
function upperEnds(judgement: Judgement): Gate[] {
  return lanesOf(judgement).map(({ lane, kept }) =>
    gate({
      name: `signature_retention_high_${lane}`,
      group: "Could the signature be enough?",
      subject: `Asked about ${ASKS[lane]}, the upper end of the 90% interval of the share that the signature arm keeps`,
      figure: kept?.high ?? null,
      threshold: { at_least: RETENTION },
    }),
  );
}

/** What it means that a check of the study failed, by the start of the gate's name. */
const FAULTS = {
  unfaithful_lifts: "Some of the guessed grids do not match what the solver was shown.",
  planted_misses: "Puzzles that were made to have a known verdict got another.",
  shared_gauge:
    "Turning and recolouring a whole puzzle hides nothing, yet it cost the solver too much of its score.",
  metadata_only:
    "Sizes and colour counts alone should not be enough, yet with them it kept too much of its score.",
  shuffled_signature:
    "Signatures of shuffled grids should not be enough, yet with them it kept too much of its score.",
};

function finding(judgement: Judgement, deciding: readonly Gate[]): string {
  const lanes = lanesOf(judgement);
  const faults = Object.entries(FAULTS)
    .filter(([start]) => deciding.some(({ name }) => name.startsWith(start)))
    .map(([, fault]) => fault);
  if (faults.length > 0) return `${faults.join(" ")} So the signatures are not judged.`;
  if (!judgement.isCompared) {
    const counts = lanes.map(({ lane, solved }) => `${solved[RAW]} when asked about ${ASKS[lane]}`);
    return `From the whole grids it solved ${listed(counts)}. Each count had to reach ${lanes[0].arena.threshold.at_least}, so the signatures are not judged.`;
  }
  const scores = lanes.map(({ lane, solved, kept }) => {
    const share = kept
      ? `, or ${percent(kept.estimate)} as many (90% interval ${percent(kept.low)} to ${percent(kept.high)})`
      : "";
    return `Asked about ${ASKS[lane]}, it solved ${solved[RAW]} from the whole grids and ${solved[PRIMARY]} from signatures${share}.`;
  });
  const { all, erased } = blameRows(judgement.losses);
  const [first, ...rest] = erased
    .filter(({ feature }) => feature !== "none")
    .sort((a, b) => b.losses - a.losses);
  const others = rest.map(({ feature, losses }) => `only ${feature} ${losses}`);
  const blame =
    all.losses > 0
      ? `\n\nOver both questions it lost ${counted(all.losses, "answer")}. Hiding only ${first.feature} loses ${first.losses} of them, ${others.join(", and ")}.`
      : "";
  return `${scores.join(" ")} A yes needs ${percent(RETENTION)} as many, even at each interval's low end.${blame}`;
}

function trust({ branch, losses }: Judgement, { kind }: Standing) {
  const { all } = blameRows(losses);
  return [
    kind === "demo" &&
      "The demo's puzzles were made to have known outcomes, so they only show that the study works.",
    branch !== "branch_e_invalid" &&
      "It holds for this solver and its way of guessing the grids. Another might do better or worse. The input that it had to answer was always seen whole.",
    all.losses > 0 &&
      `In ${all.fibre_ambiguity} of the ${counted(all.losses, "loss", "losses")}, a program that is no longer than the one from the whole grids fits the signatures, and answers wrongly.` +
        (all.lift_or_search_failure > 0
          ? " In the others, the guess or the search may be at fault."
          : ""),
    kind === "binding" &&
      "The solver was developed on other puzzles, but its design follows prototypes that were scored on these too.",
  ];
}

/** The finding in the words that the spec permits, where there is one. */
function wordingOf(judgement: Judgement, { kind }: Standing): string | undefined {
  const [{ kept }] = lanesOf(judgement);
  if (!judgement.isCompared || !kept || kind !== "binding") return undefined;
  return `On the registered ARC-AGI-2 public-training tasks, with this solver and lift, the signature arm kept ${percent(kept.estimate)} (${percent(kept.low)} to ${percent(kept.high)}) of what the raw-grid arm solved.`;
}

export function reportOf(judgement: Judgement, evidence: Evidence, standing: Standing): Report {
  const { branch, isCompared, losses } = judgement;
  const { answer, restsOn } = VERDICTS[branch];
  const gates = [...judgement.gates, ...(isCompared ? upperEnds(judgement) : [])];
  const method =
    `${IN_PLAIN_WORDS.puzzle} ${IN_PLAIN_WORDS.signature}\n\nA solver that searches for short programs tried ` +
    `${counted(lanesOf(judgement)[0].tasks, "puzzle")} twice. First it saw the examples' whole grids. ` +
    "Then it saw only their signatures, sizes and colour counts, and had to guess the grids.";
  const deciding = gates.filter(
    ({ name, status }) =>
      restsOn.test(name) && (status === "fail" || branch === "branch_e_support"),
  );
  return {
    title: "Branch E",
    question: "Can a solver still solve ARC puzzles if it sees only signatures of their examples?",
    answer,
    lead: `${method}\n\n${finding(judgement, deciding)}`,
    trust: trust(judgement, standing),
    gates,
    deciding,
    picture: isCompared
      ? keptPlot(judgement)
      : branch !== "branch_e_invalid" && floorPlot(judgement),
    wording: wordingOf(judgement, standing),
    terms: TERMS,
    source: isCompared ? [ARM_FILE, RECEIPT_FILE] : RECEIPT_FILE,
    body: [
      losses.length > 0 && [blameSection(judgement), lostExamples(losses, evidence)],
      isCompared && [keptExample(evidence), armSection(judgement)],
      plantedSection(judgement),
    ],
    limits:
      "It says nothing of ARC's evaluation sets or of Kaggle. It neither proves that the signature " +
      "is sufficient, nor disproves that for every solver.",
  };
}
