/** Solves ARC tasks, and writes a submission, every candidate and a report. See solve/README.md. */
import { basename } from "node:path";
import { Option } from "commander";
import {
  fromCsv,
  InputError,
  main,
  nonEmpty,
  type Study,
  wholeNumber,
  yourCopy,
} from "./run/mod.ts";
import { Answering, shardCount } from "./solve/answering.ts";
import { readCandidates } from "./solve/candidates.ts";
import { judgeAll } from "./solve/cards.ts";
import { compare } from "./solve/compare.ts";
import { chooseFamilies } from "./solve/families.ts";
import { METHODS, type MethodName } from "./solve/methods.ts";
import { report } from "./solve/report.ts";
import { score } from "./solve/score.ts";
import { checkPlace, Draft, submissionOf } from "./solve/submission.ts";
import { methodFiles, outcomesCsv, tablesOf } from "./solve/tables.ts";
import { addDataOptions, itemsOf, loadTasks, type TaskOptions } from "./solve/tasks.ts";
import { duration } from "./solve/time-limit.ts";
import { EFFORTS, type Effort, FAMILIES } from "./solver/mod.ts";

interface Options extends TaskOptions {
  method: MethodName;
  effort: Effort;
  steps?: number;
  /** In seconds. */
  timeLimit?: number;
  submission?: string;
  candidates?: string[];
  families?: string[];
}

const study: Study<Options> = {
  name: "solve",
  description: "Solve ARC tasks, and write a submission for Kaggle.",
  specs: {},
  engine: ({ method }) => method === "learner",
  sharded: true,
  subcommands: [compare],

  options(command) {
    const method = new Option(
      "--method <name>",
      "search for programs, or train a network on each task",
    );
    const effort = new Option(
      "--effort <amount>",
      "the most work for a task: for the search, about 1, 10 or 60 CPU seconds; for the learner, 200, 500 or 2000 steps",
    );
    const timeLimit = new Option(
      "--time-limit <time>",
      "end within this time, such as 45s, 90m or 11.5h, and share it among the tasks",
    );
    addDataOptions(
      command,
      "a file of tasks (JSON or JSON Lines), a folder of them, an ARC-AGI checkout, or Kaggle's folder; without it, generated demo tasks",
    )
      .option("--tasks <ids>", "only these tasks, with commas between them", nonEmpty)
      .addOption(method.choices(Object.keys(METHODS)).default("search"))
      .addOption(effort.choices(Object.keys(EFFORTS)).default("quick"))
      .option("--steps <n>", "the learner's steps, in place of --effort", wholeNumber(1))
      .addOption(timeLimit.argParser(duration).conflicts(["shard", "merge", "slurm", "estimate"]))
      .option(
        "--submission <file>",
        "where to keep the best submission so far (default: <out>.submission.json)",
        nonEmpty,
      )
      .option(
        "--candidates <file>",
        "another system's answers, as rows or a submission, to rank with ours (repeatable)",
        (file, earlier: string[] = []) => [...earlier, nonEmpty(file)],
      )
      .option(
        "--families <list>",
        `files with families of your own, and which of ours: ${FAMILIES.map(({ name }) => name).join(", ")}, or none`,
        (list, earlier: string[] = []) => [...earlier, ...itemsOf(nonEmpty(list))],
      );
  },

  async plan(options) {
    const { effort, steps, timeLimit, candidates = [] } = options;
    const method = METHODS[options.method];
    if (options.families && options.method !== "search") {
      throw new InputError("--families needs --method search");
    }
    if (steps && options.method !== "learner")
      throw new InputError("--steps needs --method learner");
    const families = await chooseFamilies(options.families);
    const set = await loadTasks(options);
    const others = candidates.map((file) => readCandidates(file, set.tasks, set.ids));
    const request = {
      tasks: set.tasks,
      method: options.method,
      families,
      most: steps ?? method.efforts[effort],
      seconds: timeLimit,
      others: others.map(({ offered }) => offered),
    };
    const isNarrowed = families.names.length < FAMILIES.length;
    const ours = isNarrowed ? [families.names.join() || "none"] : [];
    const work = steps ? { steps } : { effort };
    const rerun = {
      data: !set.demo && yourCopy("tasks"),
      tasks: set.demo && options.tasks && set.tasks.map(({ id }) => id).join(),
      method: options.method !== "search" && options.method,
      ...work,
      "time-limit": timeLimit && `${timeLimit}s`,
      candidates: candidates.map((_, i) => yourCopy(`candidates-${i + 1}.jsonl`)),
      families: [...ours, ...families.files.map(({ path }) => yourCopy(basename(path)))],
    };

    return {
      inputs: {
        ...set.digests,
        ...Object.fromEntries(others.map(({ digest }, i) => [`candidates ${i + 1}`, digest])),
        ...Object.fromEntries(families.files.map(({ digest }, i) => [`families ${i + 1}`, digest])),
      },
      settings: {
        method: options.method,
        ...work,
        ...(timeLimit && { time_limit_seconds: timeLimit }),
        ...(isNarrowed && { families: families.names }),
      },
      demo: set.demo,
      reasons: [
        ...(set.demo ? ["the tasks are generated demo tasks"] : []),
        "the solver is a tool, and has no protocol",
      ],
      bindingPath: "results/solve",
      shards: { answer: shardCount(request) },

      async execute(run) {
        const answering = new Answering(request, run);
        const current = () => submissionOf(answering.answered, set.refused);
        let draft: Draft | undefined;
        if (run.out) {
          draft = new Draft(options.submission ?? `${run.out}.submission.json`, current);
          checkPlace(draft.path, run.out, [...set.files, ...candidates]);
          console.error(`${set.notices[0]} The best submission so far is kept in ${draft.path}.`);
        }
        await answering.work(() => draft?.refresh());
        draft?.write();

        const [{ answered }, submission] = [answering, current()];
        const ids = answered.map(({ id }) => id);
        const barrier = run.barrier("submission.json", submission, ids);
        const targets = Object.fromEntries(ids.map((id) => [id, set.targets.open(barrier, id)]));
        const scored = score(JSON.parse(submission), targets);
        const judged = judgeAll(answered, scored);
        const refused = [...set.refused, ...answering.refused];
        // The tasks may have moved since, so a rerun keeps the name that they had.
        const name = JSON.parse(run.repeats?.("manifest.json") ?? "{}").puzzle_set ?? set.name;
        return {
          files: {
            ...scored.files,
            ...tablesOf(answered, refused),
            ...methodFiles(method, judged),
            "tasks.csv": outcomesCsv(judged),
            "targets.json": `${JSON.stringify(targets)}\n`,
          },
          receiptFile: "solve_receipt.json",
          receipt: { ...scored.receipt, tasks_unanswered: refused.length },
          manifest: { puzzle_set: name },
          report: report(judged, scored, {
            method,
            name,
            refused,
            rerun: ["bun", "phases/solve.ts", rerun],
            isTimed: timeLimit !== undefined,
            hasOthers: others.length > 0,
          }),
          summary: [
            ...set.notices,
            ...others.map(({ notice }) => notice),
            `The answers are in ${draft?.path}, and in the result's submission.json. Its candidates.jsonl has every candidate.`,
          ],
          faults: [
            ...refused.map(({ message }) => message),
            ...others.flatMap(({ faults }) => faults),
          ],
        };
      },
    };
  },

  rebuild({ barrier, read, has }) {
    barrier("submission.json");
    const [submission, targets] = ["submission.json", "targets.json"].map(read);
    const { files, receipt } = score(JSON.parse(submission), JSON.parse(targets));
    const unanswered = has("unanswered.csv") && {
      tasks_unanswered: fromCsv(read("unanswered.csv")).length,
    };
    return { files, receipt: { ...receipt, ...unanswered } };
  },
};

export default study;
if (import.meta.main) await main(import.meta.path, study);
