/** my-study, from top to bottom. Its protocol is spec.md, beside this file. */
import {
  defineJob,
  main,
  type Study,
  seal,
  sha256,
  toCsv,
  toJson,
  wholeNumber,
} from "gaugelab/study";
import { judge } from "./judge.ts";
import { drawPoints, type Labelled, nearestLabel, type Point } from "./points.ts";

const FROZEN = { seed: 1, examples: 200, questions: 100 };

/** The questions' labels leave this function only under seal. */
function load(seed: number) {
  const points = drawPoints(seed, FROZEN.examples + FROZEN.questions);
  const asked = points.slice(FROZEN.examples);
  return {
    digest: sha256(toJson(points)),
    examples: points.slice(0, FROZEN.examples),
    questions: asked.map(({ id, x, y }) => ({ id, x, y })),
    labels: seal(asked.map(({ id, label }) => [id, label] as const)),
  };
}

/** Each worker is given the examples once, and then one question at a time. */
const predict = defineJob(
  import.meta.url,
  "predict",
  (examples: Labelled[]) => (question: Point) => ({
    id: question.id,
    label: nearestLabel(examples, question),
  }),
);

const study: Study<{ seed: number }> = {
  name: "my-study",
  description: "Can the nearest labelled point tell whether a new point lies inside a circle?",
  specs: { spec_hash: "path/to/spec.md" },
  sharded: true,
  options: (command) =>
    command.option("--seed <n>", "draws the points", wholeNumber(0), FROZEN.seed),

  plan({ seed }) {
    const { digest, examples, questions, labels } = load(seed);
    return {
      inputs: { points: digest },
      settings: { ...FROZEN, seed },
      demo: false,
      reasons: seed === FROZEN.seed ? [] : ["the seed is not the registered one"],
      bindingPath: "results/my-study",
      shards: { predict: 4 },

      async execute(run) {
        const rows = await run.stage({
          name: "predict",
          job: predict,
          context: examples,
          units: questions,
          key: ({ id }) => id,
        });
        const ids = rows.map(({ id }) => id);
        const predictions = toCsv(["id", "label"], rows);
        const barrier = run.barrier("predictions.csv", predictions, ids);
        const opened = questions.map((one) => ({ ...one, label: labels.open(barrier, one.id) }));
        return judge(predictions, toCsv(["id", "x", "y", "label"], opened), seed);
      },
    };
  },

  rebuild({ barrier, read, settings }) {
    barrier("predictions.csv");
    return judge(read("predictions.csv"), read("labels.csv"), Number(settings.seed));
  },
};

export default study;
if (import.meta.main) await main(import.meta.path, study);
