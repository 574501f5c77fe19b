/** The vectors of chunks that FID and KID compare: a fixed description of the tokens, or a user's own. */

import { openSafetensors } from "../../../engine/mod.ts";
import { type Row, sceneFromRows, WINDOW } from "../../gaussiangpt/mod.ts";
import { InputError, mean, messageOf, standardDeviation } from "../../run/mod.ts";
import { bitCount, seamBetween } from "../seam.ts";
import type { Vector } from "./algebra.ts";
import type { Chunk } from "./chunks.ts";

/** Columns are counted by their number of rows, in bins that start here. */
const ROW_COUNT_BINS = [0, 1, 2, 3, 5, 9];
/** Columns are compared at these offsets: neighbours, and 0.8 m apart. */
const OFFSETS = [
  [1, 0],
  [0, 1],
  [4, 0],
  [0, 4],
];
/** Added to each deviation, so that an entry that is constant in real chunks does not swamp the rest. */
const DEVIATION_FLOOR = 0.02;

const shareOf = <Item>(items: readonly Item[], test: (item: Item) => boolean) =>
  items.filter(test).length / Math.max(1, items.length);

function texture(columns: Row[][], [dx, dy]: number[], codebook: number): number[] {
  const seams = [];
  for (let x = dx; x < WINDOW; x++) {
    for (let y = dy; y < WINDOW; y++) {
      const [here, there] = [x * WINDOW + y, (x - dx) * WINDOW + y - dy];
      seams.push(seamBetween(columns[here], columns[there], codebook));
    }
  }
  return [
    mean(seams.map((seam) => seam.deficit)) ?? 0,
    mean(seams.flatMap((seam) => seam.jump ?? [])) ?? 0,
  ];
}

/** Shares from 0 to 1: occupancy by height, column fullness, texture, and the use of each bit. */
export function describe({ rows }: Chunk, codebook: number): number[] {
  const { columns } = sceneFromRows([WINDOW, WINDOW], rows);
  const byHeight = new Array<number>(WINDOW).fill(0);
  for (const [, , z] of rows) byHeight[z]++;
  const bins = columns.map((column) => ROW_COUNT_BINS.findLastIndex((n) => n <= column.length));
  const bits = Array.from({ length: bitCount(codebook - 1) }, (_, bit) => 1 << bit);
  return [
    ...byHeight.map((count) => count / columns.length),
    ...ROW_COUNT_BINS.map((_, bin) => shareOf(bins, (found) => found === bin)),
    ...OFFSETS.flatMap((offset) => texture(columns, offset, codebook)),
    ...bits.map((bit) => shareOf(rows, (row) => (row[3] & bit) !== 0)),
  ];
}

export type Embedding = (chunk: Chunk) => Vector;

/** The descriptor, standardised on real chunks. No model is involved. */
export function latentEmbedding(real: readonly Chunk[], codebook: number): Embedding {
  const described = real.map((chunk) => describe(chunk, codebook));
  const scales = described[0].map((_, i) => {
    const values = described.map((vector) => vector[i]);
    return { centre: mean(values) ?? 0, unit: (standardDeviation(values) ?? 0) + DEVIATION_FLOOR };
  });
  return (chunk) =>
    describe(chunk, codebook).map((x, i) => (x - scales[i].centre) / scales[i].unit);
}

/** A user's own features, such as Inception's of rendered chunks: safetensors, a vector for each id. */
export async function readFeatures(file: Blob | Uint8Array, name: string): Promise<Embedding> {
  const refusal = (cause: string) => new InputError(`${name}: ${cause}`);
  const refuse = (error: unknown) => Promise.reject(refusal(messageOf(error)));
  const { tensors } = await openSafetensors(file).catch(refuse);
  const vectors = new Map<string, Float64Array>();
  let length: number | undefined;
  for (const [id, tensor] of Object.entries(tensors)) {
    const values = Float64Array.from(await tensor.data().catch(refuse));
    length ??= values.length;
    if (values.length === 0 || values.length !== Math.max(...tensor.shape)) {
      throw refusal(`${id} has the shape [${tensor.shape.join(", ")}], and must be one vector`);
    }
    if (values.length !== length) {
      throw refusal(`${id} has ${values.length} features, but the first chunk has ${length}`);
    }
    if (!values.every(Number.isFinite)) throw refusal(`${id} holds a value that is not finite`);
    vectors.set(id, values);
  }
  return ({ id }) => {
    const vector = vectors.get(id);
    if (vector) return vector;
    throw refusal(`it has no features for ${id}; export chunks with the same options as here`);
  };
}
