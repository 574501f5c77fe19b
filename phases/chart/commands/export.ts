/** `export`: chart pairs for training elsewhere, and the chunks that `evaluate` scores. */

import { encodeSafetensors, Generator, openSafetensors } from "../../../engine/mod.ts";
import { positionToken, type Row } from "../../gaussiangpt/mod.ts";
import { fromCsv, InputError, type Plan, type Study, toCsv, wholeNumber } from "../../run/mod.ts";
import { type Chunk, chunkOf, realScenes } from "../outcomes/chunks.ts";
import { observe } from "../outcomes/figures.ts";
import { measureAll } from "../outcomes/measure.ts";
import { PROFILES } from "../profiles.ts";
import { toTable } from "../tables.ts";
import { Batches } from "../training/batches.ts";
import { type Corpus, scenesNote, standInReasons } from "../training/corpus.ts";
import {
  addSceneOptions,
  COMMON,
  type GivenSystem,
  givenSystems,
  openCorpus,
  planInputs,
  type SceneOptions,
  systemOption,
} from "./inputs.ts";
import { checkpointOption } from "./options.ts";

const FORMAT = { format_version: "1" };
const MOST_PAIRS = 20_000;

interface Options extends SceneOptions {
  checkpoint: string;
  system?: GivenSystem[];
  pairs: number;
}

const integers = (values: ArrayLike<number>, ...inner: number[]) => ({
  values: Int32Array.from(values),
  shape: [values.length / inner.reduce((a, b) => a * b, 1), ...inner],
});

/** Pairs are drawn as training draws them. specs/chart-study.md gives the layout. */
async function pairFiles(corpus: Corpus, count: number) {
  const batches = new Batches(corpus);
  const generator = new Generator("exported pairs");
  const drawn = [];
  for (let i = 0; i < count; i++) drawn.push(await batches.drawSequence(generator));
  const sequences = drawn.map(({ sequence }) => sequence);

  const offsets = [0];
  for (const [i, { charts }] of sequences.entries())
    offsets.push(offsets[i] + charts[0].tokens.length);
  const slots = sequences.flatMap(({ charts, slots }, pair) =>
    slots.flatMap(({ index, target, event, feature }) => {
      const targets = charts.map(({ origin }) => positionToken(target, 0, origin));
      return [pair, index, ...targets, event, feature ?? -1];
    }),
  );
  const origins = sequences.flatMap(({ charts }) => charts.flatMap(({ origin }) => origin));
  const tensors = {
    tokens_a: integers(sequences.flatMap(({ charts }) => charts[0].tokens)),
    tokens_b: integers(sequences.flatMap(({ charts }) => charts[1].tokens)),
    offsets: integers(offsets),
    origins: integers(origins, 2, 2),
    slots: integers(slots, 6),
  };
  const metadata = { ...FORMAT, codebook: `${corpus.codebook}` };
  const scenes = drawn.map(({ scene }, pair) => ({ pair, scene }));
  return {
    "pairs.safetensors": await encodeSafetensors(tensors, metadata),
    "pairs.csv": toCsv(["pair", "scene"], scenes),
  };
}

const NO_VERDICT = "an export decides nothing";

async function outcomeOf(chunks: readonly Chunk[], pairs: number, inputs: Plan["inputs"]) {
  const tensors = Object.fromEntries(chunks.map(({ id, rows }) => [id, integers(rows.flat(), 4)]));
  const files = {
    "chunks.safetensors": await encodeSafetensors(tensors, FORMAT),
    "chunks.csv": toTable(chunks.map(({ id, rows }) => ({ id, rows: rows.length }))),
  };
  const receipt = { branch: "exported", pairs, chunks: chunks.length, scenes: scenesNote(inputs) };
  return { files, receipt };
}

export const exportCommand: Study<Options> = {
  name: "export",
  description:
    "Write chart pairs for training elsewhere and, with --system, the chunks that evaluate scores",
  ...COMMON,
  sharded: true,

  options(command) {
    command
      .addOption(checkpointOption())
      .addOption(systemOption())
      .option("--pairs <n>", "how many paired sequences to draw", wholeNumber(0, MOST_PAIRS), 1000);
    addSceneOptions(command, "full");
  },

  async plan(options) {
    const { checkpoint, pairs } = options;
    const { config, systems, paths } = await givenSystems(checkpoint, options.system);
    if (pairs === 0 && systems.length === 0)
      throw new InputError("--pairs 0 needs a --system to export");
    const corpus = await openCorpus(options, config, pairs > 0 ? ["train", "test"] : ["test"]);
    const planned = await planInputs(corpus, { checkpoint, ...paths }, [NO_VERDICT]);
    const { scenes } = PROFILES[options.profile];
    const measuring = { corpus, part: "test", stretches: 0, scenes } as const;
    return {
      ...planned,
      settings: { profile: options.profile, pairs },
      bindingPath: "results/chart-export",
      shards: { measure: Math.max(1, systems.length) },

      async execute(run) {
        const paired = await pairFiles(corpus, pairs);
        const real = await realScenes(corpus, "test");
        const tiles = (await measureAll(run, "measure", measuring, systems)).flatMap((system) =>
          observe(system, real).generated.flatMap((scene) => scene.tiles),
        );
        const chunks = [...real.chunks.flat(), ...tiles];
        const { files, receipt } = await outcomeOf(chunks, pairs, planned.inputs);
        const summary = [
          `Wrote ${pairs} chart pairs, and ${chunks.length} chunks of which ${tiles.length} are generated.`,
        ];
        return { files: { ...paired, ...files }, receiptFile: "receipt.json", receipt, summary };
      },
    };
  },

  async rebuild({ read, bytes, inputs }) {
    const chunks: Chunk[] = [];
    const { tensors } = await openSafetensors(bytes("chunks.safetensors"));
    for (const [id, { data, shape }] of Object.entries(tensors)) {
      const values = await data();
      const rowAt = (i: number) => [...values.subarray(4 * i, 4 * i + 4)] as unknown as Row;
      const rows = Array.from({ length: shape[0] }, (_, i) => rowAt(i));
      chunks.push(chunkOf(rows, id.slice(0, id.lastIndexOf("/"))));
    }
    const outcome = await outcomeOf(chunks, fromCsv(read("pairs.csv")).length, inputs);
    return { ...outcome, reasons: [...standInReasons(inputs), NO_VERDICT] };
  },
};
