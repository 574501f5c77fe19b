/** Branch E: does a solver that works on raw grids still work on signatures? See specs/branch-e.md. */
import { Option } from "commander";
import {
  type ArcOptions,
  addArcOptions,
  gridToRows,
  loadArc,
  PINNED,
  PROTOCOL_REGISTER,
  type RegisteredTask,
} from "./arc/mod.ts";
import { PROBES } from "./branch-e/arms.ts";
import { judge, RECEIPT_FILE } from "./branch-e/judge.ts";
import { plantedTasks, SUITE_SIZE, SUITES, type Suite } from "./branch-e/planted.ts";
import {
  type Answerer,
  armsOn,
  type Label,
  type Prediction,
  predict,
  type Question,
  questionsOf,
} from "./branch-e/questions.ts";
import { SEALED } from "./branch-e/register.ts";
import { reportOf } from "./branch-e/report/report.ts";
import { caseOf, lossesOf, RAW, score, type Targets } from "./branch-e/score.ts";
import {
  commandFor,
  defineJob,
  InputError,
  main,
  type Run,
  type Study,
  seal,
  toJsonLines,
  workersThatFit,
  yourCopy,
} from "./run/mod.ts";
import { EFFORTS } from "./solver/mod.ts";

const FROZEN = { work: EFFORTS.quick, plantedWork: 6e7, floor: 40 };
const OTHER_TASKS = "the tasks are not the registered ones";

interface Options extends ArcOptions {
  suite?: Suite;
}

/** A registered run asks the sealed tasks, and beside them the planted suites and the protocols' six. */
function registeredQuestions(tasks: readonly RegisteredTask[]) {
  const six = PROTOCOL_REGISTER.filter(({ split }) => split === "test").map(({ taskId }) => taskId);
  const among = (ids: readonly string[]) => tasks.filter(({ taskId }) => ids.includes(taskId));
  return [
    ...among(SEALED).flatMap((task) => questionsOf(task, "main", FROZEN.work)),
    ...among(six).flatMap((task) => questionsOf(task, "six", FROZEN.work, true)),
    ...(Object.keys(SUITES) as Suite[]).flatMap((suite) =>
      plantedTasks(suite).flatMap((task) => questionsOf(task, suite, FROZEN.plantedWork)),
    ),
  ];
}

/** Targets leave this function only under seal. */
async function load({ suite, ...options }: Options) {
  const hasData = options.download || options.data !== undefined;
  if (suite && hasData)
    throw new InputError(
      "--suite runs generated tasks, so it cannot go with --data, ARC_DATA or --download",
    );
  const planted = () =>
    (suite ? [suite] : (["holes", "flips", "shifts"] as const)).flatMap(plantedTasks);
  const chosen = { ...options, register: options.register ?? "all" };
  const { tasks, plan, manifest } = await loadArc(chosen, "branch-e", planted);
  const isRegistered = hasData && options.register === undefined;
  if (isRegistered && manifest.data_hash !== PINNED.trainingDigest) {
    throw new InputError(
      "These are not the 1,000 training tasks of the pinned ARC-AGI-2. Use --download, or choose other tasks with --register.",
    );
  }
  const work = hasData ? FROZEN.work : FROZEN.plantedWork;
  const asked = isRegistered
    ? registeredQuestions(tasks)
    : tasks
        .filter(({ split }) => split === "test")
        .flatMap((task) => questionsOf(task, "main", work));
  if (asked.length === 0) throw new InputError("--register has no task whose split is test");
  return {
    inputs: plan.inputs,
    settings: { work, floor: hasData ? FROZEN.floor : SUITE_SIZE, registered: isRegistered },
    demo: !hasData,
    questions: asked.map(({ question }) => question),
    sealed: seal(
      asked.map(({ question, targets }) => [question.id, targets.map(gridToRows)] as const),
    ),
  };
}

/** The report's command, which names no path of the user's. */
function rerunOf({ suite, register }: Options, { demo }: { demo: boolean }) {
  const isListed = register !== undefined && !["all", "expanded"].includes(register);
  const options = {
    data: !demo && register !== undefined && yourCopy("tasks"),
    download: !demo && register === undefined,
    suite,
    register: isListed ? yourCopy("register.csv") : register,
  };
  return {
    rerun: ["bun", "phases/branch-e.ts", options],
    rerunNote: demo
      ? "It repeats the demo. The real study is run with --download alone."
      : options.download && "It fetches ARC-AGI-2. If you have a copy, give --data PATH instead.",
  };
}

const answer = defineJob(
  import.meta.url,
  "answer",
  () =>
    ({ question, arm }: { question: Question; arm: Answerer }) =>
      predict(question, arm),
);

/** Asks each question of some answerers, and puts their predictions on disk. */
async function ask(
  run: Run,
  name: string,
  questions: readonly Question[],
  answerers: (question: Question) => readonly Answerer[],
) {
  const answers = await run.stage({
    name,
    job: answer,
    context: null,
    units: questions.flatMap((question) => answerers(question).map((arm) => ({ question, arm }))),
    key: ({ question, arm }) => `${question.id} ${arm}`,
    maxWorkers: workersThatFit(run.memory, { purpose: "the solver", each: 128 << 20 }),
  });
  const predictions = answers.map(({ prediction }) => prediction);
  const ids = predictions.map(({ id }) => id);
  const barrier = run.barrier(`${name}.jsonl`, toJsonLines(predictions), ids);
  return { answers, predictions, barrier };
}

const study: Study<Options> = {
  name: "branch-e",
  description:
    "Does a solver that works on raw grids still work when it sees only their signatures?",
  specs: { spec_hash: "specs/branch-e.md" },
  sharded: true,

  options(command) {
    addArcOptions(command);
    const suite = new Option("--suite <name>", "one planted suite, in place of the demo");
    command.addOption(suite.choices(Object.keys(SUITES)));
  },

  async plan(options) {
    const { questions, sealed, ...plan } = await load(options);
    return {
      ...plan,
      reasons: plan.settings.registered ? [] : [OTHER_TASKS],
      bindingPath: "results/arc/branch-e",
      shards: { predictions: 16 },

      async execute(run) {
        const first = await ask(run, "predictions", questions, ({ set, lane }) => [
          "baseline",
          ...(set === "six" ? ([RAW] as const) : armsOn(lane)),
        ]);
        const targets: Targets = Object.fromEntries(
          questions.map(({ id }) => [id, sealed.open(first.barrier, id)]),
        );

        // Which questions are asked again depends on the targets, but no answer does.
        const lost = new Set(lossesOf(score(first.predictions, targets)).map(({ id }) => id));
        const again = questions.filter(({ id }) => lost.has(id));
        const second = await ask(run, "probes", again, () => Object.keys(PROBES) as Answerer[]);

        const scored = score([...first.predictions, ...second.predictions], targets);
        const judgement = judge(scored, plan.settings.floor);
        const inFull = (one: Label) => caseOf(one, questions, first.answers, targets);
        return {
          files: {
            ...judgement.files,
            "cases.jsonl": toJsonLines(judgement.losses.map(inFull)),
            "targets.json": `${JSON.stringify(targets)}\n`,
          },
          receiptFile: RECEIPT_FILE,
          receipt: judgement.receipt,
          gates: judgement.gates,
          report: {
            ...reportOf(judgement, { scored, caseOf: inFull }, run.standing),
            ...rerunOf(options, plan),
          },
          summary: plan.demo
            ? [`For the real study: ${commandFor("phases/branch-e.ts", ["--download"])}`]
            : [],
        };
      },
    };
  },

  rebuild({ barrier, read, settings }) {
    const predictions = ["predictions.jsonl", "probes.jsonl"].flatMap((file): Prediction[] => {
      barrier(file);
      return (read(file).match(/[^\n]+/g) ?? []).map((line) => JSON.parse(line));
    });
    const scored = score(predictions, JSON.parse(read("targets.json")));
    const { files, receipt, gates } = judge(scored, settings.floor as number);
    const tasks = new Set(scored.filter(({ set }) => set === "main").map(({ task }) => task));
    const isRegistered =
      tasks.size === SEALED.length &&
      SEALED.every((id) => tasks.has(id)) &&
      settings.floor === FROZEN.floor &&
      settings.work === FROZEN.work;
    return { files, receipt, gates, reasons: isRegistered ? [] : [OTHER_TASKS] };
  },
};

export default study;
if (import.meta.main) await main(import.meta.path, study);
