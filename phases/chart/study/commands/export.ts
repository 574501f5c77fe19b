/** `export`: chart pairs for training elsewhere, and the chunks that `evaluate` scores. */
import { encodeSafetensors, Generator } from "../../../../engine/mod.ts";
import { fromCsv, InputError, type Study, toCsv, wholeNumber } from "../../../run/mod.ts";
import { checkpointOption } from "../../commands/options.ts";
import { checkpointConfig } from "../../files/checkpoint.ts";
import type { Chunk } from "../../outcomes/chunks.ts";
import { realScenes } from "../../outcomes/real.ts";
import { positionToken } from "../../tokens.ts";
import { Batches } from "../../training/batches.ts";
import type { Corpus } from "../../training/corpus.ts";
import {
  addSceneOptions,
  COMMON,
  checkedSystems,
  type GivenSystem,
  openCorpus,
  pathsOf,
  planInputs,
  type SceneOptions,
  scenesNote,
  seedsOf,
  systemOption,
} from "../inputs.ts";
import { PROFILES } from "../profiles.ts";
import { baseSystems, measureAll } from "../stages.ts";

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
  const tensors = {
    tokens_a: integers(sequences.flatMap(({ charts }) => charts[0].tokens)),
    tokens_b: integers(sequences.flatMap(({ charts }) => charts[1].tokens)),
    offsets: integers(offsets),
    origins: integers(
      sequences.flatMap(({ charts }) => charts.flatMap(({ origin }) => origin)),
      2,
      2,
    ),
    slots: integers(slots, 6),
  };
  return {
    "pairs.safetensors": await encodeSafetensors(tensors, {
      ...FORMAT,
      codebook: `${corpus.codebook}`,
    }),
    "pairs.csv": toCsv(
      ["pair", "scene"],
      drawn.map(({ scene }, pair) => ({ pair, scene })),
    ),
  };
}

async function chunkFiles(chunks: readonly Chunk[]) {
  const tensors = Object.fromEntries(chunks.map(({ id, packed }) => [id, integers(packed, 4)]));
  const rows = chunks.map(({ id, packed }) => ({ id, rows: packed.length / 4 }));
  return {
    "chunks.safetensors": await encodeSafetensors(tensors, FORMAT),
    "chunks.csv": toCsv(["id", "rows"], rows),
  };
}

const countsIn = (read: (file: string) => string) => ({
  branch: "exported",
  pairs: fromCsv(read("pairs.csv")).length,
  chunks: fromCsv(read("chunks.csv")).length,
});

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
      .option(
        "--pairs <n>",
        "paired sequences to draw from the training scenes",
        wholeNumber(0, MOST_PAIRS),
        1000,
      );
    addSceneOptions(command, "full");
  },

  async plan(options) {
    const { checkpoint, pairs } = options;
    const config = await checkpointConfig(checkpoint);
    const given = await checkedSystems(options.system ?? [], config);
    if (pairs === 0 && given.length === 0)
      throw new InputError("--pairs 0 needs a --system to export");
    const corpus = openCorpus(options, config, pairs > 0 ? ["train", "test"] : ["test"]);
    const systems = [...baseSystems(checkpoint, seedsOf(given)), ...given];
    return {
      ...(await planInputs(corpus, { checkpoint, ...pathsOf(given) }, [
        "an export decides nothing",
      ])),
      settings: { profile: options.profile, pairs },
      bindingPath: "results/chart-export",
      shards: { measure: Math.max(1, systems.length) },

      async execute(run) {
        const paired = await pairFiles(corpus, pairs);
        const { chunks, seamScale } = realScenes(corpus, "test");
        const { scenes } = PROFILES[options.profile];
        const measuring = { corpus, part: "test", stretches: 0, scenes, seamScale } as const;
        const measured = await measureAll(run, "measure", measuring, systems);
        const tiles = measured.flatMap(({ generated }) =>
          generated.flatMap((scene) => scene.tiles),
        );
        const all = [...chunks.flat(), ...tiles];
        return {
          files: { ...paired, ...(await chunkFiles(all)) },
          receiptFile: "receipt.json",
          receipt: { branch: "exported", pairs, chunks: all.length, scenes: scenesNote(corpus) },
          summary: [
            `Wrote ${pairs} chart pairs, and ${all.length} chunks of which ${tiles.length} are generated.`,
          ],
        };
      },
    };
  },

  rederive: countsIn,
};
