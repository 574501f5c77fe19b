/** Solves ARC tasks, and writes a submission, its programs and a report. See solver/README.md. */
import { Option } from "commander";
import {
  dataPath,
  demoTasks,
  gridKey,
  gridToRows,
  openPuzzles,
  type Puzzle,
  pairKey,
} from "./arc/mod.ts";
import {
  defineJob,
  InputError,
  main,
  nonEmpty,
  type Study,
  seal,
  sha256,
  toJsonLines,
  workersThatFit,
} from "./run/mod.ts";
import { Budget, EFFORTS, type Effort, type Problem, solve } from "./solver/mod.ts";
import { report } from "./solver/output/report.ts";
import { type Answered, programRows, score, submissionOf } from "./solver/output/result.ts";

interface Options {
  data?: string;
  download?: boolean;
  tasks?: string;
  effort: Effort;
}

/** What a worker may need at each effort, beyond what every worker does. */
const WORKER_MIB: Record<Effort, number> = { quick: 128, standard: 896, deep: 896 };
const TASKS_PER_SHARD = 25;

function demoSource() {
  const tasks = new Map(demoTasks().map((task) => [task.taskId, task]));
  return {
    path: "the demo",
    ids: [...tasks.keys()].sort(),
    read: (id: string) => tasks.get(id) as Puzzle,
  };
}

function chooseIds(
  source: { path: string; ids: readonly string[] },
  list?: string,
): readonly string[] {
  if (list === undefined) return source.ids;
  const chosen = new Set(
    list
      .split(",")
      .map((id) => id.trim())
      .filter(Boolean),
  );
  const missing = [...chosen].filter((id) => !source.ids.includes(id));
  if (missing.length) throw new InputError(`--tasks: ${source.path} has no ${missing.join(", ")}`);
  if (chosen.size === 0) throw new InputError("--tasks names no task");
  return [...chosen].sort();
}

/** Test outputs leave this function only under seal. */
function load(data: string | undefined, tasks?: string) {
  const source = data === undefined ? demoSource() : openPuzzles(data);
  const puzzles = chooseIds(source, tasks).map((id) => ({ id, ...source.read(id) }));
  const digest = ({ train, test }: Puzzle) =>
    sha256(
      JSON.stringify([
        train.map(pairKey),
        test.map(({ input, output }) => [gridKey(input), output && gridKey(output)]),
      ]),
    );
  return {
    digests: Object.fromEntries(puzzles.map((puzzle) => [`task ${puzzle.id}`, digest(puzzle)])),
    units: puzzles.map(({ id, train, test }) => ({
      id,
      problem: { demonstrations: train, queries: test.map(({ input }) => input) },
    })),
    targets: seal(
      puzzles.map(
        ({ id, test }) =>
          [id, test.map(({ output }) => (output ? gridToRows(output) : null))] as const,
      ),
    ),
  };
}

const answer = defineJob(
  import.meta.url,
  "answer",
  (effort: Effort) =>
    ({ problem }: { id: string; problem: Problem }) => {
      Bun.gc(true); // Left alone, the collector lets one task's garbage pile on the next one's.
      return solve(problem, { budget: new Budget(EFFORTS[effort]) }).attempts;
    },
);

const study: Study<Options> = {
  name: "solve",
  description:
    "Solve ARC tasks by searching for short programs, and write a submission for Kaggle.",
  specs: {},
  sharded: true,

  options(command) {
    const data = new Option(
      "--data <path>",
      "one task's file, a folder of tasks, an ARC-AGI checkout, or Kaggle's challenges file; without it, generated demo tasks",
    );
    if (process.env.ARC_DATA !== "") data.env("ARC_DATA");
    command
      .addOption(data.argParser(nonEmpty))
      .option(
        "--download",
        "fetch the pinned ARC-AGI-2 training tasks into the cache, and use them",
      )
      .option("--tasks <ids>", "only these tasks, with commas between them", nonEmpty)
      .addOption(
        new Option("--effort <amount>", "the work for each task: about 1, 10 or 60 CPU seconds")
          .choices(Object.keys(EFFORTS))
          .default("quick"),
      );
  },

  async plan(options) {
    const { effort } = options;
    const data = await dataPath(options);
    const demo = data === undefined;
    const { digests, units, targets } = load(data, options.tasks);
    return {
      inputs: digests,
      settings: { effort, work: EFFORTS[effort] },
      demo,
      reasons: [
        ...(demo ? ["the tasks are generated demo tasks"] : []),
        "the solver is a tool, and has no protocol",
      ],
      bindingPath: "results/solve",
      shards: { answer: Math.ceil(units.length / TASKS_PER_SHARD) },

      async execute(run) {
        const attempts = await run.stage({
          name: "answer",
          job: answer,
          context: effort,
          units,
          key: ({ id }) => id,
          maxWorkers: workersThatFit(run.memory, {
            purpose: `--effort ${effort}`,
            each: WORKER_MIB[effort] << 20,
          }),
        });
        const answered: Answered[] = units.map((unit, i) => ({ ...unit, attempts: attempts[i] }));
        const submission = submissionOf(answered);
        const barrier = run.barrier(
          "submission.json",
          submission,
          units.map(({ id }) => id),
        );
        const known = `${JSON.stringify(Object.fromEntries(units.map(({ id }) => [id, targets.open(barrier, id)])))}\n`;
        const scored = score(submission, known);
        const demoTasks = demo && options.tasks ? units.map(({ id }) => id) : undefined;
        return {
          files: {
            ...scored.files,
            "targets.json": known,
            "programs.jsonl": toJsonLines(answered.flatMap(programRows)),
          },
          receiptFile: "solve_receipt.json",
          receipt: scored.receipt,
          report: report(answered, scored, { demo, effort, demoTasks }),
          summary: [
            ...(options.download && options.data
              ? [`--download was given, so ${options.data} was not read.`]
              : []),
            "The answers are in submission.json, and their programs in programs.jsonl.",
          ],
        };
      },
    };
  },

  rebuild({ barrier, read }) {
    barrier("submission.json");
    const { files, receipt } = score(read("submission.json"), read("targets.json"));
    return { files, receipt };
  },
};

export default study;
if (import.meta.main) await main(import.meta.path, study);
