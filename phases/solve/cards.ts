/** How each task fared, and its card: the examples, the attempts and the rules behind them. */
import {
  attemptFigure,
  examplesSvg,
  type Grid,
  gridFigure,
  gridFromRows,
  sameGrid,
  sameShape,
  wrongCells,
} from "../arc/mod.ts";
import {
  badge,
  type Content,
  card,
  counted,
  details,
  type Html,
  html,
  paragraph,
  sideBySide,
  total,
} from "../run/mod.ts";
import type { Answered } from "./answering.ts";
import type { Ranked } from "./candidates.ts";
import type { Method } from "./method.ts";
import { rulePictures, ruleText } from "./rules.ts";
import type { Scored } from "./score.ts";

const SIDE = 240;

export interface Judged extends Answered {
  /** Null unless all of its outputs are known. */
  readonly solved: boolean | null;
  readonly targets: readonly (Grid | undefined)[];
  /** For each query, the attempt that came closer, or the first if that cannot be told. */
  readonly closest: readonly Ranked[];
  /** In those attempts together. It is infinite if one has the wrong size. */
  readonly wrongCells: number;
  /** Whether their programs reproduce every example. Null if one has no program. */
  readonly fits: boolean | null;
  /** For each query, the place of the right answer among the candidates, from 1, or else 0. */
  readonly places: readonly number[];
  /** The chance that every query has a right attempt. */
  readonly probability: number;
}

function distance({ grid }: Ranked, target?: Grid): number {
  if (!target) return 0;
  return sameShape(grid, target) ? wrongCells(grid, target).length : Infinity;
}

function judge(task: Answered, scored: Scored): Judged {
  const { inputs = [], solved = null } = scored.tasks.get(task.id) ?? {};
  const targets = inputs.map(({ target }) => (target ? gridFromRows(target) : undefined));
  const closest = task.answers.map(([first, second = first], q) =>
    distance(second, targets[q]) < distance(first, targets[q]) ? second : first,
  );
  const examples = task.problem.demonstrations.length;
  return {
    ...task,
    solved,
    targets,
    closest,
    wrongCells: total(closest.map((answer, q) => distance(answer, targets[q]))),
    fits: closest.every(({ rule }) => rule)
      ? closest.every(({ rule }) => rule?.matched === examples)
      : null,
    places: targets.map(
      (target, q) => 1 + task.answers[q].findIndex(({ grid }) => target && sameGrid(grid, target)),
    ),
    probability: task.answers.reduce(
      (all, [first, second]) => all * (first.probability + (second?.probability ?? 0)),
      1,
    ),
  };
}

/** The solved tasks, then the misses from the closest, then the rest. Among equals, the surest first. */
export function judgeAll(tasks: readonly Answered[], scored: Scored): Judged[] {
  const isUnscored = ({ solved }: Judged) => Number(solved === null);
  return tasks
    .map((task) => judge(task, scored))
    .sort(
      (a, b) =>
        isUnscored(a) - isUnscored(b) ||
        a.wrongCells - b.wrongCells ||
        b.probability - a.probability,
    );
}

export const verdictOf = ({ solved }: Judged): Html =>
  badge(solved, solved === null ? "not scored" : solved ? "solved" : "not solved");

export const percent = (share: number, places = 0): string => `${(100 * share).toFixed(places)}%`;

function missInWords({ wrongCells, fits, places }: Judged): string {
  const sentences = [
    Number.isFinite(wrongCells)
      ? `The closer attempt has ${counted(wrongCells, "wrong cell")}${places.length > 1 ? ", over all test inputs" : ""}.`
      : `Both attempts have the wrong size${places.length > 1 ? ", at some test input" : ""}.`,
    fits !== null && `Its program ${fits ? "fits every example" : "does not fit every example"}.`,
    places.includes(0)
      ? "No candidate was right."
      : `The right answer was among the candidates, in place ${Math.max(...places)}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

/** Where an attempt came from, and its rule if it has one. */
function account({ problem }: Judged, q: number, answer: Ranked, name: string): Content {
  const { rule, probability, sources, grid } = answer;
  if (sources.length === 0) return paragraph("No answer was found, so the test input is copied.");
  const files = sources.filter((source) => source.startsWith("file"));
  const examples = counted(problem.demonstrations.length, "example");
  return [
    paragraph(
      html`<b>${name}</b> has a probability of ${percent(probability)}.`,
      files.length > 0 && ` It is among the candidates of ${files.join(" and ")}.`,
      rule && ` Its program reproduces ${rule.matched} of ${examples}:`,
    ),
    rule && [ruleText(rule), rulePictures(rule, problem.queries[q], grid)],
  ];
}

function testPart(task: Judged, q: number): Content {
  const [target, attempts] = [task.targets[q], task.answers[q].slice(0, 2)];
  const nameOf = (answer: Ranked) => `Attempt ${attempts.indexOf(answer) + 1}`;
  const other = attempts.find((answer) => answer !== task.closest[q]);
  return [
    html`<h4>Test input ${q + 1}</h4>`,
    sideBySide(
      gridFigure("Input", task.problem.queries[q], SIDE),
      target && gridFigure("Right answer", target, SIDE),
      attempts.map((answer) =>
        target
          ? attemptFigure(nameOf(answer), answer.grid, target, SIDE)
          : gridFigure(nameOf(answer), answer.grid, SIDE),
      ),
    ),
    account(task, q, task.closest[q], nameOf(task.closest[q])),
    other
      ? details(`More on ${nameOf(other).toLowerCase()}`, account(task, q, other, nameOf(other)))
      : paragraph("There is no other candidate, so attempt 2 is the same."),
  ];
}

export function taskCard(task: Judged, index: number, method: Method): Html {
  const { id, problem, found, allowed } = task;
  return card(
    html`<span id="task-${index}">${id}</span> ${verdictOf(task)}`,
    task.solved === false && paragraph(missInWords(task)),
    allowed === 0 && paragraph("The time ran out before its turn."),
    html`<h4>Examples</h4>`,
    sideBySide(examplesSvg(problem.demonstrations, 150)),
    problem.queries.map((_, q) => testPart(task, q)),
    found?.detail !== undefined && method.figures?.(found.detail),
  );
}
