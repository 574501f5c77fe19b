/** Branch E from top to bottom: predict, open the targets, probe the losses, judge, report. */
import { parse } from "node:path";
import {
  defineJob,
  type Job,
  type Outcome,
  type Rebuilt,
  type Run,
  type StoredResult,
  type Study,
  toJsonLines,
  workersThatFit,
} from "../run/mod.ts";
import type { Arm, Arms } from "./arm.ts";
import { ARMS, PRIMARY, PROBES, RAW, withArms } from "./arms.ts";
import { isProbing, judge, RECEIPT_FILE } from "./judge.ts";
import { caseOf, lossesOf } from "./losses.ts";
import { METHODS } from "./methods.ts";
import { addOptions, type Options, prepare, rerunOf, slateOf, whyNotRegistered } from "./plan.ts";
import { powerTool } from "./power.ts";
import { type Explained, type Prediction, predict, type Unit, unitOf } from "./predict.ts";
import type { Question } from "./questions.ts";
import { listGrids } from "./rebuilt.ts";
import { SEALED } from "./register.ts";
import { reportOf } from "./report/report.ts";
import { score, type Targets } from "./score.ts";
import { FIRST_REGISTRATION, LEARNER, type Settings, settingsOf } from "./settings.ts";

const AMENDMENTS = [
  "After its first run ended in a bounded failure, the study was registered again on the same tasks: with a new solver, a reconstruction tuned again on development tasks and given work of its own, Student's intervals, controls on a sample of the tasks, and a ladder of repairs.",
];

const SHARDS: Record<string, number> = { predictions: 16 };

type PredictJob = Job<Pick<Settings, "method" | "steps">, Unit, Explained>;
type Prepared = Awaited<ReturnType<typeof prepare>>;

/** The baseline and the arms of `--rebuilt` are given grids, so their way back is the raw arm's. */
const armNamed = (arms: Arms, name: string): Arm => (arms.get(name) ?? arms.get(RAW)) as Arm;

/** Asks each question of the arms on its slate, and puts their predictions on disk. */
async function ask(
  run: Run,
  job: PredictJob,
  { questions, arms, settings: { method, steps } }: Prepared,
  stage: string,
  slate: (question: Question) => readonly string[],
) {
  const units: Unit[] = [];
  for (const question of questions) {
    for (const name of slate(question))
      units.push(await unitOf(question, name, armNamed(arms, name)));
  }
  const places = new Map(questions.map(({ id }, i) => [id, i]));
  const each = Math.max(...questions.map(METHODS[method].bytesNeeded));
  const answers = await run.stage({
    name: stage,
    job,
    context: { method, steps },
    units,
    key: ({ question, arm }) => `${question.id} ${arm}`,
    // A question's arms stay together, since many of them rebuild the same problem.
    group: ({ question }) => question.id,
    shard: ({ question }) => (places.get(question.id) ?? 0) % (SHARDS[stage] ?? 1),
    maxWorkers: workersThatFit(run.memory, { purpose: `the ${method}`, each }),
  });
  const predictions = answers.map(({ prediction }) => prediction);
  const ids = predictions.map(({ id }) => id);
  const barrier = run.barrier(`${stage}.jsonl`, toJsonLines(predictions), ids);
  return { answers, predictions, barrier };
}

async function execute(run: Run, job: PredictJob, prepared: Prepared) {
  const { questions, arms, settings } = prepared;
  const first = await ask(run, job, prepared, "predictions", slateOf(questions, settings));
  const targets: Targets = Object.fromEntries(
    questions.map(({ id }) => [id, prepared.targets.open(first.barrier, id)]),
  );

  // Which questions are asked again depends on the targets, but no answer does.
  const main = score(first.predictions, targets).filter(({ set }) => set === "main");
  const lost = isProbing(settings) ? lossesOf(main, PRIMARY).map(({ id }) => id) : [];
  const probes = ({ id }: Question) => (lost.includes(id) ? [...PROBES.keys()] : []);
  const second = await ask(run, job, prepared, "probes", probes);

  const judgement = judge(score([...first.predictions, ...second.predictions], targets), settings);
  const answerOf = (id: string, arm: string) =>
    first.answers.find(
      ({ prediction }) => prediction.id === id && prediction.arm === arm,
    ) as Explained;
  const cases = judgement.losses.map(({ id, arm }) => {
    const question = questions.find((one) => one.id === id) as Question;
    return caseOf(question, targets, answerOf(id, RAW), answerOf(id, arm));
  });
  return {
    files: {
      ...judgement.files,
      "cases.jsonl": toJsonLines(cases),
      "targets.json": `${JSON.stringify(targets)}\n`,
    },
    receiptFile: RECEIPT_FILE,
    receipt: judgement.receipt,
    gates: judgement.gates,
    report: reportOf(judgement, { arms, cases }, run.standing),
    summary: prepared.demo ? ["These are generated tasks. For real ones, give --download."] : [],
  } satisfies Outcome;
}

function rebuild({ barrier, read, settings: recorded }: StoredResult): Rebuilt {
  const settings = { ...FIRST_REGISTRATION, ...recorded } as unknown as Settings;
  const predictions = ["predictions.jsonl", "probes.jsonl"].flatMap((file): Prediction[] => {
    barrier(file);
    return (read(file).match(/[^\n]+/g) ?? []).map((line) => JSON.parse(line));
  });
  const scored = score(predictions, JSON.parse(read("targets.json")));
  const { files, receipt, gates } = judge(scored, settings);

  const tasks = new Set(scored.filter(({ set }) => set === "main").map(({ task }) => task));
  const frozen = settingsOf("sealed", settings.method, [PRIMARY]);
  const registered =
    tasks.isSubsetOf(new Set(SEALED)) &&
    tasks.size === (settings.method === "search" ? SEALED.length : LEARNER.tasks) &&
    Object.entries(recorded).every(([name, value]) =>
      Bun.deepEquals(value, Reflect.get(frozen, name)),
    );
  return { files, receipt, gates, reasons: whyNotRegistered({ ...settings, registered }) };
}

/**
 * Branch E, with these arms on trial in place of the signature. Call it at the top level of a script,
 * with its `import.meta.url`: workers load that script to find the arms.
 */
export function branchE(scriptUrl: string, own: Record<string, Arm> = {}): Study<Options> {
  const arms = withArms(ARMS, Object.entries(own));
  const { name } = parse(Bun.fileURLToPath(scriptUrl));
  const script = `${arms.size === ARMS.size ? "phases" : "path/to"}/${name}.ts`;
  const job: PredictJob = defineJob(scriptUrl, "branch-e", ({ method, steps = 0 }) => {
    const solver = METHODS[method].start(steps);
    return (unit, tools) => predict(unit, armNamed(arms, unit.arm), solver, tools);
  });

  return {
    name,
    description:
      "Does a solver that works on raw grids still work on their signatures, or on your own representation?",
    specs: { spec_hash: "specs/branch-e.md", learner_spec_hash: "specs/branch-e-learner.md" },
    amendments: AMENDMENTS,
    engine: ({ method }) => method === "learner",
    sharded: true,
    subcommands: [listGrids, powerTool],
    options: addOptions,
    rebuild,

    async plan(options) {
      const prepared = await prepare(options, arms);
      const { inputs, demo, settings } = prepared;
      return {
        inputs,
        demo,
        settings: { ...settings },
        reasons: whyNotRegistered(settings),
        bindingPath: `results/arc/${name}${settings.method === "learner" ? "-learner" : ""}`,
        shards: SHARDS,
        async execute(run) {
          const outcome = await execute(run, job, prepared);
          return {
            ...outcome,
            report: { ...outcome.report, ...rerunOf(script, options, settings) },
          };
        },
      };
    },
  };
}
