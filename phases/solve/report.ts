/** The report: the scores, a list of the tasks, and a card for each. */
import { pairSvg } from "../arc/mod.ts";
import {
  counted,
  type Html,
  heldIn,
  html,
  paragraph,
  type Report,
  type RerunCommand,
  section,
  table,
  terms,
} from "../run/mod.ts";
import { type Judged, percent, taskCard, verdictOf } from "./cards.ts";
import type { Method } from "./method.ts";
import { ruleText } from "./rules.ts";
import type { Scored } from "./score.ts";
import type { Refused } from "./tasks.ts";

/** A longer list would not leave the first page under a megabyte. */
const MOST_ROWS = 1500;

/** Of the solved tasks, the one with the shortest rule; or else the first task. */
function picture(tasks: readonly Judged[]): Html {
  const length = ({ closest: [{ rule }] }: Judged) => rule?.text.join().length ?? Infinity;
  const [solved] = tasks.filter((task) => task.solved).sort((a, b) => length(a) - length(b));
  const task = solved ?? tasks[0];
  const [{ demonstrations, queries }, [{ rule, grid }]] = [task.problem, task.closest];
  return html`<p class="group">${solved ? "A puzzle that it solved" : "The first puzzle"}: ${task.id} ${!solved && verdictOf(task)}</p>
<div class="columns">${pairSvg(["example", "its answer"], demonstrations[0], 120)}
${pairSvg(["test input", "prediction"], { input: queries[0], output: grid }, 120)}</div>
${rule && [paragraph("The program that it found:"), ruleText(rule)]}${heldIn("programs.jsonl")}`;
}

function scores({ receipt }: Scored): Html {
  const { kaggle_score, kaggle_score_averaged_by_task, task_score } = receipt;
  const rows = [
    [
      "By test output (Kaggle's score)",
      kaggle_score,
      `${receipt.inputs_solved} of ${receipt.inputs_scored}`,
    ],
    ["The same, averaged within each puzzle first", kaggle_score_averaged_by_task, ""],
    [
      "By puzzle (all of its outputs right)",
      task_score,
      `${receipt.tasks_solved} of ${receipt.tasks_scored}`,
    ],
  ] as const;
  const known = rows.flatMap(([name, share, count]) =>
    share === null ? [] : [[name, percent(share, 1), count]],
  );
  return section(
    "The score",
    known.length > 0 &&
      table(["Counted", "Score", "Right"], known, ["solve_receipt.json", "scores.csv"]),
  );
}

const yesOrNo = (truth: boolean | null) => (truth === null ? "–" : truth ? "yes" : "no");

function overview(tasks: readonly Judged[]): Html {
  const rows = tasks.slice(0, MOST_ROWS).map((task, i) => {
    const { id, solved, wrongCells, fits, places, probability } = task;
    return [
      html`<a href="#task-${i}">${id}</a>`,
      verdictOf(task),
      solved !== false ? "–" : Number.isFinite(wrongCells) ? `${wrongCells}` : "wrong size",
      yesOrNo(fits),
      yesOrNo(solved === null ? null : !places.includes(0)),
      percent(probability),
    ];
  });
  return section(
    "The puzzles",
    paragraph(
      "The solved puzzles come first, and then the misses, from the closest.",
      tasks.length > MOST_ROWS && ` This list has the first ${MOST_ROWS}, and the cards have all.`,
    ),
    terms({
      Solved: "Every test input got the exact answer, at one of its two attempts.",
      "Wrong cells": "Those of the closer attempt, added up over the test inputs.",
      "Fits the examples": "That attempt's program reproduces every example.",
      Candidate: "Any answer that was found. The two likeliest are the attempts.",
      Probability:
        "The chance given to an answer, or here to solving the puzzle, before its right answer was opened.",
    }),
    table(
      [
        "Puzzle",
        "Result",
        "Wrong cells",
        "Fits the examples",
        "Any candidate right",
        "Probability",
      ],
      rows,
      "tasks.csv",
    ),
  );
}

function unanswered(refused: readonly Refused[]): Html {
  const rows = refused.slice(0, MOST_ROWS).map(({ id, cause }) => [id, cause]);
  return section(
    "Puzzles that it could not answer",
    rows.length > 0 && table(["Puzzle", "Cause"], rows, "unanswered.csv"),
  );
}

const puzzles = (count: number) => counted(count, "puzzle");

function answerOf({ receipt }: Scored, refused: number): string {
  const { tasks, tasks_scored, tasks_solved, inputs_scored } = receipt;
  const rest = refused > 0 ? ` It could not read ${refused} more.` : "";
  if (tasks_scored > 0) return `It solved ${tasks_solved} of ${puzzles(tasks_scored)}.${rest}`;
  const [which, what] = inputs_scored > 0 ? ["some", "no puzzle"] : ["the", "nothing"];
  return `It answered ${puzzles(tasks)}, but ${which} right answers were not given, so ${what} is scored.${rest}`;
}

/** What the report says of the run itself. */
interface Setting {
  method: Method;
  /** Of the set of puzzles. */
  name: string;
  refused: readonly Refused[];
  rerun: RerunCommand;
  isTimed: boolean;
  hasOthers: boolean;
}

export function report(tasks: readonly Judged[], scored: Scored, setting: Setting): Report {
  const { method, name, refused, rerun, isTimed, hasOthers } = setting;
  const { tasks_scored } = scored.receipt;
  const unscored = tasks.length - tasks_scored;
  const unreached = tasks.filter(({ allowed }) => allowed === 0).length;
  return {
    title: "The ARC solver",
    question: method.words.question,
    answer: answerOf(scored, refused.filter(({ id }) => !scored.tasks.has(id)).length),
    lead: `The puzzles are from ${name}. Each shows a few examples of a rule that changes a grid. ${method.words.how}, and gives two attempts at each test input.`,
    trust: [
      tasks_scored > 0 &&
        unscored > 0 &&
        `The score by puzzle leaves out ${puzzles(unscored)} whose right answers were not all given.`,
      unreached > 0 && `The time ran out before ${puzzles(unreached)} had a turn.`,
      hasOthers && "The attempts were chosen among its own answers and those of --candidates.",
      ...method.words.trust,
    ],
    picture: picture(tasks),
    rerun,
    rerunNote:
      isTimed &&
      "The clock decides how much work each puzzle gets, so only verify --rerun, which goes by work.csv, repeats this run exactly.",
    source: ["solve_receipt.json", "scores.csv"],
    figures: scores(scored),
    body: [unanswered(refused), overview(tasks)],
    catalogue: {
      heading: "The answers",
      cards: tasks.map((task, i) => taskCard(task, i, method)),
      source: ["programs.jsonl", "submission.json"],
    },
  };
}
