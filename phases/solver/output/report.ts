/** The report: each task's demonstrations, both attempts, and the steps that led to them. */
import { type Grid, gridFromRows, gridSvg, sameGrid } from "../../arc/mod.ts";
import {
  badge,
  details,
  type FileContent,
  figure,
  html,
  paragraph,
  reportPage,
  type Standing,
  section,
  sideBySide,
  table,
} from "../../run/mod.ts";
import { describeProgram, traceProgram } from "../program.ts";
import type { Attempt } from "../ranking.ts";
import { range } from "../tools.ts";
import type { Answered, Scored } from "./result.ts";

/** A browser is slow to open a page with the pictures of many more. */
const TASKS_PER_PAGE = 40;

const pageOf = (task: number): string =>
  task < TASKS_PER_PAGE ? "report.html" : `report-${Math.floor(task / TASKS_PER_PAGE) + 1}.html`;
const drawn = (caption: string, grid: Grid) => figure(caption, gridSvg(grid, 150));
const verdict = (solved: boolean | null) =>
  badge(solved, solved === null ? "not scored" : solved ? "solved" : "not solved");

function attemptPart(
  { program, matched, cost, grid }: Attempt,
  number: number,
  input: Grid,
  demonstrations: number,
) {
  const steps = traceProgram(program, input).map(({ label, grid }) => drawn(label, grid));
  return [
    paragraph(
      `Attempt ${number} reproduces ${matched} of ${demonstrations} demonstrations, and costs ${Math.round(cost)} bits.`,
    ),
    html`<ol>${describeProgram(program).map((line) => html`<li style="overflow-wrap:anywhere">${line}</li>`)}</ol>`,
    steps.length > 0 &&
      details("Steps", sideBySide(drawn("input", input), steps, drawn("answer", grid))),
  ];
}

function taskSection({ id, problem, attempts }: Answered, index: number, scored: Scored) {
  const { demonstrations, queries } = problem;
  const tests = queries.map((input, q) => {
    const { target, right } = scored.tasks.get(id)?.inputs[q] ?? {};
    const [first, second] = attempts[q];
    const caption = (i: number) =>
      `attempt ${i + 1}${target ? `: ${right?.[i] ? "right" : "wrong"}` : ""}`;
    return [
      html`<h3>Test input ${q + 1}</h3>`,
      sideBySide(
        drawn("input", input),
        attempts[q].map(({ grid }, i) => drawn(caption(i), grid)),
        target && drawn("known output", gridFromRows(target)),
      ),
      attemptPart(first, 1, input, demonstrations.length),
      sameGrid(first.grid, second.grid)
        ? paragraph("No other answer was found, so attempt 2 repeats it.")
        : attemptPart(second, 2, input, demonstrations.length),
    ];
  });
  const pairs = demonstrations.map(({ input, output }, d) => [
    drawn(`input ${d + 1}`, input),
    drawn(`output ${d + 1}`, output),
  ]);
  return html`<div id="task-${index}">${section(id, sideBySide(pairs), tests)}</div>`;
}

/** report.html, which lists every task and draws the first, and further pages for the rest. */
export function reportFiles(
  tasks: readonly Answered[],
  scored: Scored,
  standing: Standing,
): Record<string, FileContent> {
  const overview = section(
    "Tasks",
    paragraph(
      "A program's cost is its length plus that of its mistakes on the demonstrations. Cheap programs are more often right.",
    ),
    table(
      ["Task", "Result", "Family of the first attempt", "Cost in bits"],
      tasks.map(({ id, attempts: [[{ program, cost }]] }, i) => [
        html`<a href="${pageOf(i)}#task-${i}">${id}</a>`,
        verdict(scored.tasks.get(id)?.solved ?? null),
        program.map(({ family }) => family).join(", then ") || "none",
        Math.round(cost),
      ]),
    ),
  );
  const pages = range(Math.ceil(tasks.length / TASKS_PER_PAGE)).map((page) => {
    const first = page * TASKS_PER_PAGE;
    function* content() {
      const sections = tasks
        .slice(first, first + TASKS_PER_PAGE)
        .map((task, i) => taskSection(task, first + i, scored));
      const top = page ? paragraph(html`<a href="report.html">All tasks</a>`) : overview;
      yield reportPage({
        title: "ARC solver",
        verdict: scored.receipt.branch,
        lead: scored.sentence,
        standing,
        body: [top, sections],
      });
    }
    return [pageOf(first), content];
  });
  return Object.fromEntries(pages);
}
