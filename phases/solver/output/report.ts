/** The report: each task's examples, both attempts, their programs, and the steps in between. */
import {
  attemptFigure,
  examplesSvg,
  type Grid,
  gridFigure,
  gridFromRows,
  pairSvg,
  sameGrid,
} from "../../arc/mod.ts";
import {
  badge,
  card,
  counted,
  details,
  type Html,
  heldIn,
  html,
  paragraph,
  type Report,
  section,
  sideBySide,
  table,
  terms,
  yourCopy,
} from "../../run/mod.ts";
import type { Effort } from "../budget.ts";
import { describeProgram, type Program, traceProgram } from "../program.ts";
import type { Attempt } from "../ranking.ts";
import type { Answered, Scored } from "./result.ts";

const SIDE = 240;

const verdict = (solved: boolean | null) =>
  badge(solved, solved === null ? "not scored" : solved ? "solved" : "not solved");

function programList(program: Program): Html {
  const lines = describeProgram(program);
  const hasHash = lines.some((line) => /\d{6}/.test(line));
  return html`<ol>${lines.map((line) => html`<li style="overflow-wrap:anywhere">${line}</li>`)}</ol>
${hasHash && html`<p class="caption">A long number is a hash, which stands for one shape or coloured pattern.</p>`}`;
}

function targetOf(scored: Scored, id: string, query: number): Grid | undefined {
  const rows = scored.tasks.get(id)?.inputs[query].target;
  return rows ? gridFromRows(rows) : undefined;
}

function attemptPart(
  { program, matched, cost, grid }: Attempt,
  number: number,
  input: Grid,
  examples: number,
) {
  const steps = traceProgram(program, input);
  const trail = [{ label: "input", grid: input }, ...steps, { label: "answer", grid }];
  return [
    paragraph(
      `The program of attempt ${number} reproduces ${matched} of ${examples} examples, and costs ${Math.round(cost)} bits:`,
    ),
    programList(program),
    steps.length > 0 &&
      details(
        "Its steps",
        sideBySide(trail.map(({ label, grid }) => gridFigure(label, grid, 150))),
      ),
  ];
}

function taskCard({ id, problem, attempts }: Answered, index: number, scored: Scored): Html {
  const { demonstrations, queries } = problem;
  const tests = queries.map((input, q) => {
    const target = targetOf(scored, id, q);
    const isRepeated = sameGrid(attempts[q][0].grid, attempts[q][1].grid);
    const distinct = attempts[q].slice(0, isRepeated ? 1 : 2);
    const draw = ({ grid }: Attempt, i: number) =>
      target
        ? attemptFigure(`Attempt ${i + 1}`, grid, target, SIDE)
        : gridFigure(`Attempt ${i + 1}`, grid, SIDE);
    return [
      html`<h4>Test input ${q + 1}</h4>`,
      sideBySide(
        gridFigure("Input", input, SIDE),
        target && gridFigure("Right answer", target, SIDE),
        distinct.map(draw),
      ),
      distinct.map((attempt, i) => attemptPart(attempt, i + 1, input, demonstrations.length)),
      isRepeated && paragraph("No other answer was found, so attempt 2 repeats it."),
    ];
  });
  return card(
    html`<span id="task-${index}">${id}</span> ${verdict(scored.tasks.get(id)?.solved ?? null)}`,
    html`<h4>Examples</h4>`,
    sideBySide(examplesSvg(demonstrations, 150)),
    tests,
  );
}

/** The solved task with the cheapest first attempt, or else the first task, and its program. */
function picture(tasks: readonly Answered[], scored: Scored): Html {
  const [solved] = tasks
    .filter(({ id }) => scored.tasks.get(id)?.solved)
    .sort((a, b) => a.attempts[0][0].cost - b.attempts[0][0].cost);
  const { id, problem, attempts } = solved ?? tasks[0];
  const target = targetOf(scored, id, 0);
  const right = attempts[0].find(({ grid }) => target && sameGrid(grid, target));
  const { program, grid } = right ?? attempts[0][0];
  const [example] = problem.demonstrations;
  return html`<p class="group">${solved ? "A puzzle that it solved" : "The first puzzle"}: ${id} ${!solved && verdict(scored.tasks.get(id)?.solved ?? null)}</p>
<div class="columns">${example && pairSvg(["example", "its answer"], example, 120)}
${pairSvg(["test input", "prediction"], { input: problem.queries[0], output: grid }, 120)}</div>
${paragraph("The program that it found:")}${programList(program)}${heldIn("programs.jsonl")}`;
}

function overview(tasks: readonly Answered[], scored: Scored): Html {
  return section(
    "The puzzles",
    terms({
      Solved: "Every test input got the exact answer, at one of its two attempts.",
      Family:
        "The kind of rule that the first attempt's program uses. The solver's manual lists them.",
      Cost: "The length in bits of that program, plus that of its mistakes on the examples. Cheap programs are more often right.",
    }),
    table(
      ["Puzzle", "Result", "Family", "Cost"],
      tasks.map(({ id, attempts: [[{ program, cost }]] }, i) => [
        html`<a href="#task-${i}">${id}</a>`,
        verdict(scored.tasks.get(id)?.solved ?? null),
        program.map(({ family }) => family).join(", then ") || "none",
        Math.round(cost),
      ]),
      ["scores.csv", "programs.jsonl"],
    ),
  );
}

const puzzles = (count: number) => counted(count, "puzzle");

const METHOD =
  "An ARC puzzle shows a few examples of a rule that changes a grid. The solver searches for a " +
  "short program that reproduces them, and gives two attempts at each test input.";

/** `demoTasks` are those that a demo was narrowed to. */
type Chosen = { demo: boolean; effort: Effort; demoTasks?: string[] };

export function report(answered: readonly Answered[], scored: Scored, chosen: Chosen): Report {
  const { tasks, tasks_scored, tasks_solved, inputs_scored, inputs_solved } = scored.receipt;
  const { demo, effort, demoTasks } = chosen;
  const unscored = tasks - tasks_scored;
  const inputs = `Of the test inputs with a known answer, it got ${inputs_solved} of ${inputs_scored} right, and ${scored.receipt.inputs_solved_at_first_attempt} at the first attempt.`;
  return {
    title: "The ARC solver",
    question: "Can a search for short programs solve these ARC puzzles?",
    answer:
      tasks_scored > 0
        ? `It solved ${tasks_solved} of ${puzzles(tasks_scored)}.`
        : `It answered ${puzzles(tasks)}, but ${inputs_scored > 0 ? "some" : "the"} right answers were not given, so ${inputs_scored > 0 ? "no puzzle" : "nothing"} is scored.`,
    lead: inputs_scored > 0 ? `${METHOD} ${inputs}` : METHOD,
    trust: [
      tasks_scored > 0 &&
        unscored > 0 &&
        `The score leaves out ${puzzles(unscored)} whose right answers were not all given.`,
      "A program that reproduces every example can still be wrong on the test input.",
      !demo &&
        "The solver was developed on ARC-AGI-2's public training puzzles, so a score on those may flatter it.",
    ],
    picture: picture(answered, scored),
    rerun: [
      "bun",
      "phases/solve.ts",
      { data: !demo && yourCopy("tasks"), tasks: demoTasks?.join(), effort },
    ],
    source: ["solve_receipt.json", "scores.csv"],
    body: overview(answered, scored),
    catalogue: {
      heading: "The programs and their answers",
      cards: answered.map((task, i) => taskCard(task, i, scored)),
      source: ["programs.jsonl", "submission.json"],
    },
  };
}
