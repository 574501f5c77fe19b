/** Branch E's report: the answer in common words, then the plots, the tables and the lost puzzles. */
import { IN_PLAIN_WORDS } from "../../arc/mod.ts";
import {
  counted,
  formatFigure,
  type Gate,
  type Report,
  type Standing,
  terms,
} from "../../run/mod.ts";
import type { Arms } from "../arm.ts";
import { PRIMARY, RAW } from "../arms.ts";
import { ARM_FILE, type Judgement, RECEIPT_FILE } from "../judge.ts";
import { blameRows, type Case } from "../losses.ts";
import { METHODS } from "../methods.ts";
import type { Lane } from "../questions.ts";
import { LEVEL } from "../retention.ts";
import { passes } from "../verdict.ts";
import { lossCards } from "./losses.ts";
import {
  armSection,
  blameSection,
  floorPlot,
  keptPlot,
  ladderSection,
  plantedSection,
} from "./sections.ts";
import { ASKS, listed, percent, seenBy, testsFirst } from "./words.ts";

const TERMS = terms({
  Task: "A puzzle. It can be asked about its test inputs, and about an example that is left out. The input that is asked about, the query, is always seen whole.",
  Arm: "The solver, given one view of the examples. The raw arm sees the whole grids. The signature arm sees signatures, sizes and colour counts.",
  "Share kept":
    "The number of questions that an arm solves, over the number that the raw arm solves. The files call it retention.",
  "Rebuilt task": "An arm's guess at the grids behind what it sees. The spec calls it a lift.",
  "Planted suite":
    "Generated puzzles that were made to have a known verdict. They check the study itself.",
  "Arena and floor":
    "The arena is open if the raw arm solves enough to compare with. If it does not, the study is at its floor.",
});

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

/** An arm on trial, after "from". */
const sourceOf = (arm: string): string => (arm === PRIMARY ? "signatures" : arm);

/** The verdict in common words, and the gates that decided it. */
function answerOf({ receipt, gates, arenas, trials }: Judgement): [string, Gate[]] {
  const { branch, verdicts } = receipt;
  const failed = (some: readonly Gate[]) => some.filter(({ status }) => status !== "pass");
  const decisive = trials.filter(({ arm }) => verdicts[arm] === branch);
  const lanes = decisive.flatMap((trial) => trial.lanes);
  const from = `from ${listed(decisive.map(({ arm }) => sourceOf(arm)))}`;
  const support = lanes.flatMap((lane) => lane.support);
  const answers: Record<string, [string, Gate[]]> = {
    branch_e_invalid: [
      "Unknown: a check of the study itself failed.",
      gates.filter(({ name, status }) => name in FAULTS && status === "fail"),
    ],
    branch_e_full_grid_floor: [
      "Undecided: the solver solved too few puzzles even from the whole grids.",
      failed(arenas.map(({ enough }) => enough)),
    ],
    branch_e_not_discriminating: [
      "Undecided: a control showed that this test cannot tell.",
      failed(arenas.flatMap(({ checks }) => checks)),
    ],
    branch_e_support: [`Yes: ${from} this solver solves about as many puzzles.`, support],
    branch_e_bounded_failure: [
      `Not as well: ${from} this solver solves clearly fewer puzzles.`,
      failed(lanes.map(({ upperEnd }) => upperEnd)),
    ],
    branch_e_inconclusive: [
      `Undecided: the scores ${from} are neither a clear yes nor a clear no.`,
      failed(support),
    ],
  };
  return answers[branch];
}

/** For each lane, what the raw arm and those on trial solved. */
function scores({ arenas, receipt, trials, settings }: Judgement): string {
  const sentences = testsFirst(arenas).map(({ lane }) => {
    const { solved } = receipt.lanes[lane];
    const own = trials.map(({ arm, lanes }) => {
      const kept = lanes.find((one) => one.lane === lane)?.kept;
      const share = kept
        ? `, or ${percent(kept.estimate)} as many (${LEVEL}% interval ${percent(kept.low)} to ${percent(kept.high)})`
        : "";
      return `From ${sourceOf(arm)} it solved ${solved[arm]}${share}.`;
    });
    return [
      `Asked about ${ASKS[lane]}, it solved ${solved[RAW]} from the whole grids.`,
      ...own,
    ].join(" ");
  });
  return `${sentences.join(" ")} A yes needs ${percent(settings.bar)} as many, even at each interval's low end.`;
}

function blame({ probed }: Judgement): string | false {
  const [first, ...rest] = blameRows(probed)
    .erased.filter(({ feature }) => feature !== "none")
    .sort((a, b) => b.losses - a.losses);
  const others = rest.map(({ feature, losses }) => `only ${feature} ${losses}`);
  return (
    probed.length > 0 &&
    `Over both questions it lost ${counted(probed.length, "answer")}. Hiding only ${first.feature} loses ${first.losses} of them, ${others.join(", and ")}.`
  );
}

function repair({ receipt: { ladder } }: Judgement, arms: Arms): string | false {
  if (ladder?.verdict === "ladder_no_repair")
    return `None of the ${counted(ladder.rungs.length, "repair")} that give back some of what a signature forgets passed the same test.`;
  const best = ladder?.rungs.find(({ rung }) => rung === ladder.cheapest);
  if (!best) return false;
  const [back, all] = [best.bits_given_back, best.bits_forgotten].map((bits) =>
    formatFigure(bits, 1),
  );
  return `Of the repairs that were tried, the cheapest to pass the same test sees ${seenBy(arms, best.rung)}. It gives back ${back} bits a puzzle, and still forgets ${all}.`;
}

/** The paragraphs that tell what was found. */
function findings(judgement: Judgement, deciding: readonly Gate[], arms: Arms): (string | false)[] {
  const { receipt, arenas, isCompared, settings } = judgement;
  const isFaulty = ["branch_e_invalid", "branch_e_not_discriminating"].includes(receipt.branch);
  if (isFaulty) {
    const faults = Object.entries(FAULTS)
      .filter(([start]) => deciding.some(({ name }) => name.startsWith(start)))
      .map(([, fault]) => fault);
    return [`${faults.join(" ")} So no arm is judged.`];
  }
  if (isCompared) return [scores(judgement), blame(judgement), repair(judgement, arms)];
  const counts = testsFirst(arenas).map(
    ({ lane }) => `${receipt.lanes[lane].solved[RAW]} when asked about ${ASKS[lane]}`,
  );
  return [
    `From the whole grids it solved ${listed(counts)}. Each count had to reach ${settings.floor}, so no arm is judged.`,
  ];
}

function trust({ receipt, probed }: Judgement, { kind }: Standing) {
  const { all } = blameRows(probed);
  return [
    kind === "demo" &&
      "The demo's puzzles were made to have known outcomes, so they only show that the study works. They are few, so a yes needs less than on real ones.",
    receipt.branch !== "branch_e_invalid" &&
      "It holds for this solver and this way of guessing the grids. Another might do better or worse. The input that it had to answer was always seen whole.",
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
function wordingOf({ receipt, settings }: Judgement, { kind }: Standing): string | undefined {
  const { retention: kept } = receipt.lanes.pttest;
  if (!kept || kind !== "binding") return undefined;
  const some =
    settings.method === "learner" ? `the ${receipt.lanes.pttest.tasks} smallest of ` : "";
  return `On ${some}the registered ARC-AGI-2 public-training tasks, with this solver and lift, the signature arm kept ${percent(kept.estimate)} (${percent(kept.low)} to ${percent(kept.high)}) of what the raw-grid arm solved.`;
}

/** The lane on which a control failed, or else the one on which an arm on trial did worst. */
function tellingLane({ arenas, trials }: Judgement): Lane {
  const tried = testsFirst(trials.flatMap(({ lanes }) => lanes));
  const [worst] = tried.sort((a, b) => (a.kept?.high ?? 0) - (b.kept?.high ?? 0));
  return (arenas.find(({ checks }) => !passes(checks)) ?? worst).lane;
}

/** `cases` has one for each of the judgement's losses, in their order. */
export function reportOf(
  judgement: Judgement,
  { arms, cases }: { arms: Arms; cases: readonly Case[] },
  standing: Standing,
): Report {
  const { receipt, isCompared, losses, trials, settings } = judgement;
  const [answer, deciding] = answerOf(judgement);
  const isSignature = settings.on_trial.includes(PRIMARY);
  const seen = listed(
    settings.on_trial.map((arm) => seenBy(arms, arm)),
    "or",
  );
  const paragraphs = [
    `${IN_PLAIN_WORDS.puzzle}${isSignature ? ` ${IN_PLAIN_WORDS.signature}` : ""}`,
    `${METHODS[settings.method].subject} tried ${counted(receipt.lanes.pttest.tasks, "puzzle")}. First it saw the examples' whole grids. ` +
      `Then it saw only ${seen}${isSignature ? ", and had to guess the grids" : ""}.`,
    ...findings(judgement, deciding, arms),
  ];
  // A failure is decided by the interval's upper end, which is no gate of the receipt.
  const upperEnds = trials.flatMap(({ lanes }) => lanes.map(({ upperEnd }) => upperEnd));
  const lane = tellingLane(judgement);
  const cards = lossCards(losses, cases);
  return {
    title: "Branch E",
    question: `Can a solver still solve ARC puzzles if it sees only ${isSignature ? "signatures" : "another representation"} of their examples?`,
    answer,
    lead: paragraphs.filter(Boolean).join("\n\n"),
    trust: trust(judgement, standing),
    gates: [...judgement.gates, ...(isCompared ? upperEnds : [])],
    deciding,
    picture: isCompared
      ? keptPlot(judgement, arms, lane)
      : receipt.branch !== "branch_e_invalid" && floorPlot(judgement),
    wording: wordingOf(judgement, standing),
    terms: TERMS,
    source: isCompared ? [ARM_FILE, RECEIPT_FILE] : RECEIPT_FILE,
    figures: ladderSection(judgement, arms),
    body: [
      isCompared && armSection(judgement, arms, lane),
      blameSection(judgement),
      plantedSection(judgement),
    ],
    ...(cards.length > 0 && {
      catalogue: {
        heading: "The puzzles that were lost",
        cards,
        source: ["losses.csv", "cases.jsonl"],
      },
    }),
    limits:
      "It says nothing of ARC's evaluation sets or of Kaggle. It neither proves that a representation " +
      "is sufficient, nor disproves that for every solver.",
  };
}
