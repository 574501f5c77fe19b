/** The report: each task's examples, both attempts, their programs, and the steps in between. */
import { type Grid, gridFromRows, gridSvg, pairSvg, sameGrid, wrongCells } from "../../arc/mod.ts";
import {
  badge,
  card,
  details,
  type FileContent,
  figure,
  type Html,
  heldIn,
  html,
  type Page,
  paragraph,
  reportPage,
  section,
  sideBySide,
  table,
  terms,
} from "../../run/mod.ts";
import { describeProgram, type Program, traceProgram } from "../program.ts";
import type { Attempt } from "../ranking.ts";
import { range } from "../tools.ts";
import type { Answered, Scored } from "./result.ts";

/** A browser is slow to open a page with the pictures of many more. */
const TASKS_PER_PAGE = 40;

const pageOf = (task: number): string =>
  task < TASKS_PER_PAGE ? "report.html" : `report-${Math.floor(task / TASKS_PER_PAGE) + 1}.html`;
const drawn = (caption: string, grid: Grid, struck?: number[]) =>
  figure(caption, gridSvg(grid, 150, struck));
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

function judged(name: string, grid: Grid, target?: Grid): Html {
  if (!target) return drawn(name, grid);
  if (sameGrid(grid, target)) return drawn(`${name}: right`, grid);
  const struck = wrongCells(grid, target);
  return drawn(`${name}: ${struck.length ? "wrong cells struck out" : "wrong size"}`, grid, struck);
}

function attemptPart(
  { program, matched, cost, grid }: Attempt,
  number: number,
  input: Grid,
  examples: number,
) {
  const steps = traceProgram(program, input).map(({ label, grid }) => drawn(label, grid));
  return [
    paragraph(
      `The program of attempt ${number} reproduces ${matched} of ${examples} examples, and costs ${Math.round(cost)} bits:`,
    ),
    programList(program),
    steps.length > 0 &&
      details("Its steps", sideBySide(drawn("input", input), steps, drawn("answer", grid))),
  ];
}

function taskCard({ id, problem, attempts }: Answered, index: number, scored: Scored): Html {
  const { demonstrations, queries } = problem;
  const tests = queries.map((input, q) => {
    const target = targetOf(scored, id, q);
    const [first, second] = attempts[q];
    return [
      html`<h4>Test input ${q + 1}</h4>`,
      sideBySide(
        drawn("Input", input),
        attempts[q].map(({ grid }, i) => judged(`Attempt ${i + 1}`, grid, target)),
        target && drawn("Right answer", target),
      ),
      attemptPart(first, 1, input, demonstrations.length),
      sameGrid(first.grid, second.grid)
        ? paragraph("No other answer was found, so attempt 2 repeats it.")
        : attemptPart(second, 2, input, demonstrations.length),
    ];
  });
  const pairs = demonstrations.map((pair, d) =>
    pairSvg([`input ${d + 1}`, `output ${d + 1}`], pair, 150),
  );
  return card(
    html`<span id="task-${index}">${id}</span> ${verdict(scored.tasks.get(id)?.solved ?? null)}`,
    html`<h4>Examples</h4>`,
    sideBySide(pairs),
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
        html`<a href="${pageOf(i)}#task-${i}">${id}</a>`,
        verdict(scored.tasks.get(id)?.solved ?? null),
        program.map(({ family }) => family).join(", then ") || "none",
        Math.round(cost),
      ]),
      ["scores.csv", "programs.jsonl"],
    ),
  );
}

/** report.html, which lists every task and draws the first, and further pages for the rest. */
export function reportFiles(
  tasks: readonly Answered[],
  scored: Scored,
  told: Omit<Page, "title" | "verdict" | "body">,
): Record<string, FileContent> {
  const pages = range(Math.ceil(tasks.length / TASKS_PER_PAGE)).map((page) => {
    const first = page * TASKS_PER_PAGE;
    function* content() {
      const own = tasks.slice(first, first + TASKS_PER_PAGE);
      yield reportPage({
        ...told,
        title: "The ARC solver",
        picture: !page && picture(tasks, scored),
        verdict: scored.receipt.branch,
        source: ["solve_receipt.json", "scores.csv"],
        body: [
          !page && overview(tasks, scored),
          section(
            "The programs and their answers",
            page > 0 &&
              paragraph(html`<a href="report.html">The first page</a> lists every puzzle.`),
            own.map((task, i) => taskCard(task, first + i, scored)),
            heldIn(["programs.jsonl", "submission.json"]),
          ),
        ],
      });
    }
    return [pageOf(first), content];
  });
  return Object.fromEntries(pages);
}
