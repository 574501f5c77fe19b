/** `solve.ts compare A B`: which tasks each of two results or submissions solves. */
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import {
  attemptFigure,
  dataPath,
  examplesSvg,
  gridFigure,
  gridFromRows,
  gridToRows,
  openPuzzles,
  type Puzzle,
} from "../arc/mod.ts";
import {
  card,
  counted,
  type Html,
  html,
  InputError,
  type Report,
  readJson,
  type Study,
  section,
  sha256,
  sideBySide,
  signTest,
  table,
  terms,
  toCsv,
  yourCopy,
} from "../run/mod.ts";
import { readOffers } from "./candidates.ts";
import { score, type Targets } from "./score.ts";
import type { Rows, Submission } from "./submission.ts";
import { addDataOptions, type TaskOptions } from "./tasks.ts";

/** All that the comparison follows from. It has only the tasks of both, with known outputs. */
interface Evidence {
  a: Submission;
  b: Submission;
  targets: Targets;
}

/** A difference needs a p-value below this. */
const ALPHA = 0.05;

/** A result's folder, or a submission's file. */
function readSide(path: string) {
  const isResult = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const { offers, faults } = readOffers(isResult ? join(path, "submission.json") : path);
  const entries = [...Map.groupBy(offers, ({ id }) => id)].map(([id, own]) => {
    const inputs: Submission[string] = [];
    for (const [query, all] of Map.groupBy(own, ({ query }) => query)) {
      const likeliest = all.toSorted((a, b) => (b.probability ?? 0) - (a.probability ?? 0));
      const [attempt_1, attempt_2 = attempt_1] = likeliest.map(({ grid }) => gridToRows(grid));
      inputs[query] = { attempt_1, attempt_2 };
    }
    return [id, inputs] as const;
  });
  const stored = (file: string) => isResult && existsSync(join(path, file)) && join(path, file);
  const [targets, puzzles] = [stored("targets.json"), stored("puzzles.json")];
  return {
    submission: new Map(entries),
    faults,
    targets: new Map(Object.entries(targets ? readJson<Targets>(targets) : {})),
    puzzles,
  };
}

/** The first of these sets that has a task, undamaged, gives it. */
function puzzleFinder(paths: readonly string[]): (id: string) => Puzzle[] {
  const sources = paths.map(openPuzzles).map((source) => ({ source, ids: new Set(source.ids) }));
  return (id) =>
    sources.flatMap(({ source, ids }) => {
      try {
        return ids.has(id) ? [source.read(id)] : [];
      } catch (error) {
        if (error instanceof InputError) return [];
        throw error;
      }
    });
}

async function readBoth(paths: readonly string[], options: TaskOptions) {
  const [a, b] = paths.map(readSide);
  const sets = [a.puzzles, b.puzzles, await dataPath(options)];
  const find = puzzleFinder(sets.filter((path) => typeof path === "string"));
  const shared = [...a.submission.keys()].filter((id) => b.submission.has(id)).sort();
  if (shared.length === 0) throw new InputError(`${paths.join(" and ")} have no task in common`);

  const known = shared.flatMap((id) => {
    const puzzles = find(id);
    const given = puzzles.map(({ test }) => test.map(({ output }) => output && gridToRows(output)));
    const [outputs, ...others] = [a.targets.get(id), b.targets.get(id), ...given].filter((all) =>
      all?.every(Boolean),
    );
    if (others.some((other) => !Bun.deepEquals(other, outputs))) {
      throw new InputError(`the task ${id} has different right answers in the sets compared`);
    }
    return outputs ? [{ id, outputs: outputs as Rows[], puzzle: puzzles.at(0) }] : [];
  });
  if (known.length === 0) {
    throw new InputError(
      `the right answers to the tasks of ${paths.join(" and ")} are not known; give the tasks, with their test outputs, as --data`,
    );
  }
  const only = ({ submission }: typeof a) =>
    Object.fromEntries(known.map(({ id }) => [id, submission.get(id) ?? []]));
  const targets = Object.fromEntries(known.map(({ id, outputs }) => [id, outputs]));
  return {
    evidence: { a: only(a), b: only(b), targets },
    puzzles: new Map(known.map(({ id, puzzle }) => [id, puzzle])),
    faults: [...a.faults, ...b.faults],
    leftOut: [
      [a.submission.size - shared.length, "that only A has"],
      [b.submission.size - shared.length, "that only B has"],
      [shared.length - known.length, "whose right answers are not known"],
    ].flatMap(([count, why]) => (count ? [`${counted(+count, "puzzle")} ${why}`] : [])),
  };
}

/** Wins are A's. */
function tally(pairs: readonly { a: boolean; b: boolean }[]) {
  const count = (a: boolean, b: boolean) =>
    pairs.filter((one) => one.a === a && one.b === b).length;
  const [wins, losses, both] = [count(true, false), count(false, true), count(true, true)];
  const [a, b, union] = [wins + both, losses + both, wins + losses + both];
  return { compared: pairs.length, a, b, both, wins, losses, union };
}

function judge({ a, b, targets }: Evidence) {
  const [first, second] = [a, b].map((submission) => [...score(submission, targets).tasks]);
  const rows = first.map(([id, { solved }], i) => ({
    task_id: id,
    a: solved === true,
    b: second[i][1].solved === true,
  }));
  const outputs = first.flatMap(([, { inputs }], i) =>
    inputs.map(({ solved }, q) => ({ a: solved, b: second[i][1].inputs[q].solved })),
  );
  const tasks = tally(rows);
  // A task's outputs share its rule, so only whole tasks are independent enough to test.
  const p_value = signTest(tasks.wins, tasks.losses);
  const branch =
    p_value >= ALPHA ? "undecided" : tasks.wins > tasks.losses ? "a_better" : "b_better";
  return {
    rows,
    receipt: { branch, ...tasks, p_value, alpha: ALPHA, outputs: tally(outputs) },
    files: { "comparison.csv": toCsv(["task_id", "a", "b"], rows) },
  };
}

function differenceCard(id: string, winner: string, evidence: Evidence, puzzle?: Puzzle): Html {
  const tests = (evidence.targets[id] as Rows[]).map(gridFromRows).map((target, q) => {
    const attempts = (name: string, submission: Submission) => {
      const { attempt_1, attempt_2 } = submission[id][q] ?? {};
      const distinct = Bun.deepEquals(attempt_1, attempt_2) ? [attempt_1] : [attempt_1, attempt_2];
      return distinct.map(
        (rows, i) =>
          rows && attemptFigure(`${name}, attempt ${i + 1}`, gridFromRows(rows), target, 240),
      );
    };
    const input = puzzle?.test[q]?.input;
    return [
      html`<h4>Test input ${q + 1}</h4>`,
      sideBySide(input && gridFigure("Input", input, 240), gridFigure("Right answer", target, 240)),
      sideBySide(attempts("A", evidence.a), attempts("B", evidence.b)),
    ];
  });
  const examples = puzzle && [html`<h4>Examples</h4>`, sideBySide(examplesSvg(puzzle.train, 150))];
  return card(`${id}: only ${winner} solves it`, examples, tests);
}

function report(found: Awaited<ReturnType<typeof readBoth>>, hasData: boolean): Report {
  const { rows, receipt } = judge(found.evidence);
  const { compared, a, b, wins, losses, union, p_value, branch } = receipt;
  const chance = p_value < 0.001 ? "p < 0.001" : `p = ${p_value.toFixed(3)}`;
  const counts = (
    name: string,
    { compared, a, b, wins, losses, union }: ReturnType<typeof tally>,
  ) => [name, ...[compared, a, b, wins, losses, union]];
  const differing = rows.filter((row) => row.a !== row.b).sort((x, y) => +y.a - +x.a);
  return {
    title: "Two sets of answers compared",
    question: "Does A or B solve more of these ARC puzzles?",
    answer:
      branch === "undecided"
        ? `It cannot be told: A solves ${a} of ${compared}, and B ${b}.`
        : `${wins > losses ? "A" : "B"} does: A solves ${a} of ${compared}, and B ${b}.`,
    lead: `A is the first that the command names, and B the second. Against B, A has ${counted(wins, "win")} and ${counted(losses, "loss", "losses")}, and their union is ${counted(union, "puzzle")}. A paired, two-sided sign test gives ${chance}, where a difference needs less than ${ALPHA}.`,
    trust: found.leftOut.map((some) => `It leaves out ${some}.`),
    rerun: [
      "bun",
      "phases/solve.ts",
      "compare",
      yourCopy("A"),
      yourCopy("B"),
      { data: hasData && yourCopy("tasks") },
    ],
    figures: section(
      "The counts",
      terms({
        Win: "A solves it, and B does not. A loss is the reverse.",
        Union: "Either solves it, which may take all four of their attempts.",
      }),
      table(
        ["Counted", "All", "A", "B", "Wins", "Losses", "Union"],
        [counts("Puzzles", receipt), counts("Test outputs", receipt.outputs)],
        "comparison.csv",
      ),
    ),
    body: null,
    catalogue: {
      heading: "The puzzles on which they differ",
      cards: differing.map(({ task_id, a }) =>
        differenceCard(task_id, a ? "A" : "B", found.evidence, found.puzzles.get(task_id)),
      ),
      source: "answers.json",
    },
  };
}

export const compare: Study<TaskOptions> = {
  name: "compare",
  description: "Compare two results or submissions, task by task.",
  specs: {},

  options(command) {
    addDataOptions(
      command,
      "the tasks with their test outputs, unless A or B is a result with them",
    )
      .argument("<a>", "a result's folder, or a submission")
      .argument("<b>", "another");
  },

  async plan(options) {
    const found = await readBoth(options.operands ?? [], options);
    const answers = `${JSON.stringify(found.evidence)}\n`;
    return {
      inputs: { answers: sha256(answers) },
      settings: {},
      demo: false,
      reasons: ["a comparison is a tool, and has no protocol"],
      // Each pair has a folder of its own, so that one comparison never stands in another's way.
      bindingPath: `results/compare-${sha256(answers).slice(0, 8)}`,
      async execute() {
        const { files, receipt, rows } = judge(found.evidence);
        const only = (name: string, side: "a" | "b") => {
          const ids = rows.filter((row) => row.a !== row.b && row[side]).map((row) => row.task_id);
          return ids.length > 0 ? [`Only ${name} solves ${ids.join(", ")}.`] : [];
        };
        const [a, b] = options.operands ?? [];
        return {
          files: { ...files, "answers.json": answers },
          receiptFile: "compare_receipt.json",
          receipt,
          report: report(found, Boolean(options.data || options.download)),
          summary: [`A is ${a}, and B is ${b}.`, ...only("A", "a"), ...only("B", "b")],
          faults: found.faults,
        };
      },
    };
  },

  rebuild({ read }) {
    const { files, receipt } = judge(JSON.parse(read("answers.json")));
    return { files, receipt };
  },
};
