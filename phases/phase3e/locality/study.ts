/** `phase3e.ts locality`: which representation's nearest contexts need the same kind of rule? */
import { Option } from "commander";
import {
  type ArcOptions,
  addArcOptions,
  type Context,
  rebuildArc,
  repairedSignature,
  splitCsv,
} from "../../arc/mod.ts";
import {
  InputError,
  intervalRule,
  nonEmpty,
  type Study,
  toJsonLines,
  total,
  workersThatFit,
} from "../../run/mod.ts";
import { isPrimary, loadContexts } from "../contexts.ts";
import { ORACLES, type OracleOptions, oracleOption } from "../oracle/mod.ts";
import { jsonLines } from "../output/files.ts";
import { SPECS } from "../settings.ts";
import { sketchContexts } from "../stages.ts";
import { NEIGHBOR_FILE, neighborRows, outcomeOf, RECEIPT_FILE, SKETCH_FILE } from "./findings.ts";
import { type Related, shownGrids, withRelated } from "./grids.ts";
import { NEIGHBORS, nearestUnder } from "./nearest.ts";
import { report } from "./report.ts";
import {
  builtIn,
  readRepresentations,
  VECTOR_METRICS,
  type VectorMetric,
} from "./representations.ts";

interface Options extends ArcOptions, OracleOptions {
  features?: string[];
  metric: VectorMetric;
}

const EXPLORATORY = "the test by rank is not part of the protocol";

/** The contexts that take part. A result from before the amendment kept no tasks apart. */
function primaryOf(contexts: readonly Context[]): Related<Context>[] {
  const own = contexts.filter(isPrimary);
  const primary: Related<Context>[] = intervalRule() === "percentile" ? own : withRelated(own);
  const tasks = new Map(primary.map(({ taskId, related = [] }) => [taskId, related]));
  if (tasks.size < 3) {
    throw new InputError("the register needs three tasks or more in the test split");
  }
  if ([...tasks.values()].filter((related) => related.length < tasks.size - 1).length < 3) {
    throw new InputError("nearly all test tasks share grids, and such tasks cannot be neighbours");
  }
  return primary;
}

export const locality: Study<Options> = {
  name: "locality",
  description:
    "Ranks representations, yours too, by whether their nearest contexts need like rules.",
  options(command) {
    addArcOptions(command);
    command
      .option(
        "--features <files...>",
        "a vector for each grid that `grids` lists: .npy, .npz, .jsonl or .safetensors",
        (file, earlier: string[] = []) => [...earlier, nonEmpty(file)],
      )
      .addOption(
        new Option("--metric <name>", "how two vectors are compared")
          .choices(VECTOR_METRICS)
          .default("cosine"),
      )
      .addOption(oracleOption());
  },
  specs: { ...SPECS, locality_spec_hash: "specs/phase3e-locality.md" },
  // It is loaded only to read a safetensors file.
  code: ["engine/mod.ts"],
  amendments: [
    "Tasks that share a grid are no longer compared, and intervals are Student's, since noise had shown a false lift and intervals that were too narrow.",
    "The repaired signature, which Branch E found, joined the ranking.",
  ],

  async plan(options) {
    const { features = [], metric } = options;
    const oracle = ORACLES[options.oracle];
    const { plan, contexts, register, ...data } = await loadContexts(options, "locality");
    const primary = primaryOf(contexts);
    const ids = [...shownGrids(contexts).keys()];
    const own = await readRepresentations(features, metric, ids);
    const digests = Object.fromEntries(own.map(({ name, digest }) => [`features ${name}`, digest]));
    return {
      inputs: { ...plan.inputs, ...digests },
      settings: { oracle: oracle.name, metric, neighbors: NEIGHBORS },
      demo: plan.demo,
      reasons: plan.demo ? plan.reasons : [EXPLORATORY],
      bindingPath: `results/arc/phase3e-locality-${oracle.name}`,

      async execute(run) {
        // Before the barrier: each representation's neighbours. A worker holds one at a time.
        const sizes = own.map(({ bytes }) => bytes);
        const needs = {
          purpose: "comparing these features",
          shared: total(sizes),
          each: 2 * Math.max(0, ...sizes),
        };
        const workers = workersThatFit(run.memory, needs);
        const found = [];
        for (const [i, one] of [...own, ...builtIn(shownGrids(primary), metric)].entries()) {
          const neighbors = await nearestUnder(run, `${i + 1}`, one, primary, workers);
          found.push({ name: one.name, neighbors });
        }
        // It is of whole pairs, and not of single grids, so it has contexts of its own.
        const repaired = primary.map((one) => ({
          ...one,
          conditioning: repairedSignature(one.conditioning),
        }));
        const rung = {
          name: "signature_repaired",
          metric: "raw_grid",
          items: shownGrids(repaired),
        } as const;
        found.push({
          name: rung.name,
          neighbors: await nearestUnder(run, "repaired", rung, repaired, workers),
        });
        const rows = neighborRows(primary, found);
        const covered = rows.map((row) => row.context_id);
        const barrier = run.barrier(NEIGHBOR_FILE, toJsonLines(rows), covered);

        // After it: how alike their sketches are.
        const sketched = await sketchContexts(run, oracle, data.open(barrier, primary));
        const { files, receipt, gates, ranking } = outcomeOf(oracle, rows, sketched);
        const shown = { oracle, metric, ranking, gates, register, tasks: receipt.tasks };
        return {
          files: { ...files, "split.csv": splitCsv(register) },
          receiptFile: RECEIPT_FILE,
          receipt,
          gates,
          manifest: { ...data.manifest, target_barrier_hash: barrier.sha256 },
          report: report({ ...shown, contexts: sketched }, run.standing),
          summary: [...data.notices],
        };
      },
    };
  },

  rebuild(result) {
    const oracle = ORACLES[result.settings.oracle as Options["oracle"]];
    const read = (file: string) => jsonLines(result.read(file));
    const { files, receipt, gates } = outcomeOf(oracle, read(NEIGHBOR_FILE), read(SKETCH_FILE));
    const manifest = {
      ...rebuildArc(result).manifest,
      target_barrier_hash: result.barrier(NEIGHBOR_FILE),
    };
    return { files, receipt, gates, manifest, reasons: [EXPLORATORY] };
  },
};
