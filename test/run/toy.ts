/** A small study with two sharded stages, for testing what all studies share. */
import { appendFileSync, existsSync } from "node:fs";
import { Option } from "commander";
import {
  barChart,
  defineJob,
  finite,
  fromCsv,
  gate,
  histogram,
  InputError,
  linePlot,
  main,
  reportPage,
  type Study,
  section,
  sha256,
  sideBySide,
  table,
  toCsv,
  toJsonLines,
  wholeNumber,
} from "../../phases/run/mod.ts";

/** Tests watch the units in TOY_LOG. The one named in TOY_HOLD waits until the file TOY_GO exists. */
async function observe(event: string) {
  const { TOY_IMPORT, TOY_LOG, TOY_HOLD, TOY_GO = "", TOY_BAD, TOY_NAN, TOY_EXIT } = process.env;
  if (TOY_LOG) appendFileSync(TOY_LOG, `${event}\n`);
  if (TOY_BAD === event) throw new InputError(`${event} is bad`);
  if (TOY_NAN === event) finite(Number.NaN, `the loss of ${event}`);
  if (TOY_IMPORT === event) await import(`./${event}.ts`);
  if (TOY_EXIT === event) process.exit(1);
  while (TOY_HOLD === event && !existsSync(TOY_GO)) await Bun.sleep(20);
}

const square = defineJob(import.meta.url, "square", (scale: number) => async (n: number) => {
  await observe(`square ${n}`);
  return scale * n * n;
});

const addUp = defineJob(
  import.meta.url,
  "addUp",
  (squares: number[]) => async (power: number, tools) => {
    let { next, sum } = tools.restore<{ next: number; sum: number }>() ?? { next: 0, sum: 0 };
    for (; next < squares.length; next++) {
      tools.save({ next, sum });
      await observe(`sum ${power} step ${next}`);
      sum += power === 1 ? squares[next] : squares[next] * squares[next];
      tools.progress((next + 1) / squares.length);
    }
    return Float64Array.of(sum);
  },
);

const scaleWeights = defineJob(
  import.meta.url,
  "scaleWeights",
  (_: null, { w }) =>
    (by: number) =>
      w.mul(by).data(),
);

/** A subcommand whose workers compute with the same weights. */
const tensors: Study = {
  name: "tensors",
  description: "Scales a tensor.",
  engine: true,
  specs: {},
  plan: () => ({
    inputs: {},
    settings: {},
    demo: true,
    reasons: [],
    bindingPath: "results/tensors",
    async execute(run) {
      const { tensor } = await import("../../engine/mod.ts");
      const weights = { w: tensor([1, 2]) };
      const scaled = await run.stage({
        name: "scale",
        job: scaleWeights,
        context: null,
        units: [1, 2, 3],
        key: String,
        weights,
      });
      const receipt = { branch: "scaled", values: scaled.flatMap((row) => [...row]) };
      const manifest = { cost: run.costOf("scale", "2") };
      return { files: {}, receiptFile: "receipt.json", receipt, manifest, summary: [] };
    },
  }),
};

/** A subcommand that does all it can to outlive its shard: it falls back, or tries for ever. */
const stubborn: Study<{ retry?: boolean }> = {
  name: "stubborn",
  description: "Catches everything.",
  options: (command) => command.option("--retry"),
  sharded: true,
  specs: {},
  plan: ({ retry }) => ({
    inputs: {},
    settings: {},
    demo: true,
    reasons: [],
    bindingPath: "results/stubborn",
    shards: { squares: 2 },
    async execute(run) {
      const stage = { name: "squares", job: square, context: 1, units: [1, 2], key: String };
      let values: number[];
      do values = await run.stage(stage).catch(() => []);
      while (retry && values.length === 0);
      return { files: {}, receiptFile: "receipt.json", receipt: { values }, summary: [] };
    },
  }),
};

/** A subcommand without shards, which clears its work folder when it ends. */
const brief: Study = {
  name: "brief",
  description: "Squares numbers, and writes many files.",
  specs: {},
  plan: () => ({
    inputs: {},
    settings: {},
    demo: true,
    reasons: [],
    bindingPath: "results/brief",
    async execute(run) {
      const values = await run.stage({
        name: "squares",
        job: square,
        context: 1,
        units: [1, 2, 3],
        key: String,
      });
      function* last() {
        if (process.env.TOY_KILL) process.kill(process.pid, "SIGKILL");
        yield "the end";
      }
      const files = Object.fromEntries(Array.from({ length: 100 }, (_, i) => [`${i}.txt`, `${i}`]));
      return {
        files: { ...files, last },
        receiptFile: "receipt.json",
        receipt: { values },
        summary: [],
      };
    },
  }),
};

const verdictOf = (total: number) => (total > 100 ? "large" : "small");

const study: Study<{ data?: string; scale: number }> = {
  name: "toy",
  description: "Adds up squares.",
  options: (command) =>
    command
      .addOption(new Option("--data <file>", "numbers as JSON").env("TOY_DATA"))
      .option("--scale <n>", "multiplies each square", wholeNumber(0), 1),
  sharded: true,
  specs: { spec_hash: "LICENSE" },
  subcommands: [tensors, stubborn, brief],

  async plan({ data, scale }) {
    if (data && !existsSync(data)) throw new InputError(`${data} does not exist`);
    const numbers: number[] = data ? await Bun.file(data).json() : [1, 2, 3, 4, 5, 6];
    return {
      inputs: Object.fromEntries(numbers.map((n, i) => [`number ${i}`, sha256(String(n))])),
      settings: { scale },
      demo: !data,
      reasons: scale === 1 ? [] : ["the scale is not 1"],
      bindingPath: "results/toy-v1",
      shards: { squares: 3, sums: 2 },

      async execute(run) {
        run.barrier("numbers.jsonl", toJsonLines(numbers));
        const squares = await run.stage({
          name: "squares",
          job: square,
          context: scale,
          units: numbers,
          key: String,
        });
        const sums =
          scale === 0
            ? [[0]]
            : await run.stage({
                name: "sums",
                job: addUp,
                context: squares,
                units: [1, 2],
                key: String,
              });
        const total = sums[0][0];
        if (total === 1) run.doesNotBind("the total is only 1");
        const rows = numbers.map((n, i) => ({ n, square: squares[i] }));
        const labels = { xLabel: "n", yLabel: "square" };
        const report = reportPage({
          title: "Toy study",
          verdict: verdictOf(total),
          lead: `The squares add up to ${total}.`,
          standing: run.standing,
          body: section(
            "Squares",
            table(
              ["n", "square"],
              rows.map((row) => [row.n, row.square]),
            ),
            sideBySide(
              linePlot({
                title: "Line",
                ...labels,
                series: [
                  { name: "squares", points: rows.map(({ n, square }) => ({ x: n, y: square })) },
                ],
              }),
              histogram({
                title: "Histogram",
                ...labels,
                values: squares,
                xMarks: [{ at: 10, label: "ten" }],
              }),
              barChart({
                title: "Bars",
                bars: rows.map(({ n, square }) => ({ label: `n = ${n}`, value: square })),
              }),
            ),
          ),
        });
        return {
          files: { "squares.csv": toCsv(["n", "square"], rows), "report.html": report },
          receiptFile: "receipt.json",
          receipt: { branch: verdictOf(total), total },
          gates: [
            gate({ name: "total", subject: "The total", figure: total, threshold: { above: 100 } }),
          ],
          summary: [`Verdict: ${verdictOf(total)}`],
        };
      },
    };
  },

  rebuild({ read }) {
    const total = fromCsv(read("squares.csv")).reduce((sum, row) => sum + Number(row.square), 0);
    return { receipt: { branch: verdictOf(total), total } };
  },
};

export default study;
if (import.meta.main) await main(import.meta.path, study);
