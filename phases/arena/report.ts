/** Branch E's report: the verdict, each arm's score, and what was lost, with examples. */
import { type Grid, gridFromRows, gridSvg, type Pair } from "../arc/mod.ts";
import {
  figure,
  gateTable,
  html,
  paragraph,
  reportPage,
  type Standing,
  section,
  sideBySide,
  table,
} from "../run/mod.ts";
import { ARMS } from "./arms.ts";
import { GAUGES } from "./fibre.ts";
import type { Judgement } from "./judge.ts";
import type { Question } from "./questions.ts";
import type { Loss, Targets } from "./score.ts";

/** What the report can draw of a question. */
export interface Evidence {
  readonly questions: ReadonlyMap<string, Question>;
  /** The demonstrations that the primary arm worked from. */
  readonly rebuilt: ReadonlyMap<string, readonly Pair[]>;
  readonly targets: Targets;
}

const EXAMPLES = 2;
const percent = (share: number): string => `${Math.round(100 * share)}%`;

/** The finding, in the permitted words. */
export function sentenceOf({ branch, lanes, isCompared }: Judgement, { kind }: Standing): string {
  if (branch === "branch_e_invalid")
    return "A check of the study itself failed, so there is no finding.";
  const kept = lanes.find(({ lane }) => lane === "pttest")?.kept;
  if (!isCompared || !kept)
    return "The raw-grid arm solved too few tasks, so the arms are not compared.";
  const tasks = {
    binding: "the registered ARC-AGI-2 public-training tasks",
    demo: "generated tasks",
    exploratory: "the tasks of this run",
  }[kind];
  return `On ${tasks}, with this solver and lift, the signature arm kept ${percent(kept.estimate)} (${percent(kept.low)} to ${percent(kept.high)}) of what the raw-grid arm solved.`;
}

function example({ id, task, lane }: Loss, { questions, rebuilt, targets }: Evidence) {
  const drawn = (caption: string, grid: Grid) => figure(caption, gridSvg(grid, 130));
  const row = (name: string, pairs: readonly Pair[] = []) =>
    pairs.flatMap(({ input, output }, i) => [
      drawn(`${name} input ${i + 1}`, input),
      drawn(`${name} output ${i + 1}`, output),
    ]);
  const { demonstrations, queries } = (questions.get(id) as Question).problem;
  return [
    html`<h3>${task}, ${lane}</h3>`,
    sideBySide(
      row("true", demonstrations),
      drawn("query", queries[0]),
      drawn("its output", gridFromRows(targets[id][0])),
    ),
    sideBySide(row("rebuilt", rebuilt.get(id))),
  ];
}

function lossSections(losses: readonly Loss[], evidence: Evidence) {
  const kind = (name: string, test: (loss: Loss) => boolean) => ({
    name,
    members: losses.filter(test),
  });
  const kinds = [
    ...GAUGES.map((gauge) =>
      kind(`Lost by erasing only ${gauge}`, ({ lostBy }) => lostBy.includes(gauge)),
    ),
    kind("Lost only when more than one is erased", ({ lostBy }) => lostBy.length === 0),
  ];
  const restored = GAUGES.map((gauge) =>
    kind(`Won back by restoring only ${gauge}`, ({ wonBackBy }) => wonBackBy.includes(gauge)),
  );
  const count = (members: readonly Loss[], cause: Loss["cause"]) =>
    members.filter((loss) => loss.cause === cause).length;
  return [
    section(
      "What was lost",
      paragraph(
        "A loss is a question that the raw-grid arm solved and the signature arm did not. Each was asked again with only one of orientation, position and colour erased, and with only one given back. A loss can be in several rows.  ",
        "A loss is ambiguous if a program no dearer than the raw arm's fits the same views and answers differently: then the information is missing. Otherwise the lift or the search may be at fault.",
      ),
      table(
        ["Losses, on both lanes", "Ambiguous", "Lift or search"],
        [{ name: "All", members: losses }, ...kinds, ...restored].map(({ name, members }) => [
          name,
          count(members, "fibre_ambiguity"),
          count(members, "lift_or_search_failure"),
        ]),
      ),
    ),
    kinds
      .filter(({ members }) => members.length)
      .map(({ name, members }) =>
        section(
          name,
          members.slice(0, EXAMPLES).map((loss) => example(loss, evidence)),
        ),
      ),
  ];
}

/** report.html. */
export function reportOf(judgement: Judgement, evidence: Evidence, standing: Standing): string {
  const { branch, lanes, gates, losses, isCompared } = judgement;
  const scores = section(
    "Tasks solved by each arm",
    table(
      ["Arm", ...lanes.map(({ lane, tasks }) => `${lane}, of ${tasks}`)],
      [...Object.keys(ARMS), "baseline"].map((arm) => [
        arm,
        ...lanes.map(({ solved }) => solved[arm] ?? "not asked"),
      ]),
    ),
    paragraph(
      "A task that the baseline solves counts for no arm. signature_only_search is scored on signatures, so it is a diagnostic and supports nothing.",
    ),
  );
  return reportPage({
    title: "Branch E: is the signature enough for a solver?",
    verdict: branch,
    lead: sentenceOf(judgement, standing),
    standing,
    body: [
      section("Gates", gateTable(gates)),
      isCompared && [scores, lossSections(losses, evidence)],
    ],
  });
}
