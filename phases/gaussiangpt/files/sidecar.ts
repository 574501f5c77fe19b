/** Sidecars: a generated scene as the official sampler writes it and the official decoder reads it. */

import { encodeTorch, type TorchValue } from "../../../engine/mod.ts";
import { InputError } from "../../run/mod.ts";
import { isBootstrap } from "../sampler.ts";
import { checkSceneSize, columnAt, type Rollout, type SceneSize, type Step } from "../scene.ts";
import {
  compareColumns,
  decodeRow,
  localVoxel,
  type Origin,
  POSITIONS,
  type Row,
  rowTokens,
  WINDOW,
} from "../tokens.ts";
import { int64Tensor, isBelow, storedTensor } from "./input.ts";

export const MAX_SCENE_ROWS = 2_000_000;

/** The official name of a generated scene: `scene_0000000`. */
export const sidecarName = (index: number): string => `scene_${String(index).padStart(7, "0")}`;

/** The files that the official sampler writes, by path: a sidecar a scene, and a shard of them all. */
export async function sidecarFiles(
  rollouts: readonly Rollout[],
  metadata: Record<string, TorchValue>,
): Promise<Record<string, Uint8Array>> {
  const scenes = rollouts.map(sidecarRecord);
  const files: Record<string, Uint8Array> = {};
  for (const [index, record] of scenes.entries()) {
    files[`tokens/rank_0000/${sidecarName(index)}.pt`] = await encodeTorch(record);
  }
  return { ...files, "shards/rank_0000.pt": await encodeTorch({ scenes, metadata }) };
}

/** Each column's positions are local to the window that it was drawn in. */
export function sidecarRecord(rollout: Rollout, sceneIndex: number) {
  const tokens = rollout.steps.map(({ origin }, index) =>
    origin ? rowTokens(rollout.columns[index], origin) : [],
  );
  return {
    scene_idx: sceneIndex,
    tokens_sequence: int64Tensor(tokens.flat()),
    column_token_lengths: int64Tensor(
      tokens.map(({ length }) => length),
      [...rollout.size],
    ),
  };
}

/** The windows are not recorded, but a column's place less its local position is its origin. */
export async function readSidecar(record: unknown, codebook: number): Promise<Rollout> {
  const sequence = storedTensor(record, "tokens_sequence");
  const grid = storedTensor(record, "column_token_lengths");
  if (grid.shape.length !== 2 || sequence.shape.length !== 1) {
    throw new InputError("tokens_sequence must be a vector, and column_token_lengths a matrix");
  }
  const size: SceneSize = [grid.shape[0], grid.shape[1]];
  checkSceneSize(size);
  if (sequence.shape[0] > 2 * MAX_SCENE_ROWS)
    throw new InputError(`it has over ${MAX_SCENE_ROWS} rows`);

  const tokens = await sequence.data();
  const columns: Row[][] = [];
  const steps: Step[] = [];
  let start = 0;
  for (const [index, length] of (await grid.data()).entries()) {
    const column = columnAt(size, index);
    const refuse = (cause: string) => new InputError(`column (${column}) ${cause}`);
    if (length < 0 || length > 2 * WINDOW || length % 2 !== 0) throw refuse(`has ${length} tokens`);
    if (start + length > tokens.length) throw refuse("runs past the end of tokens_sequence");
    const [x, y] = localVoxel(tokens[start]);
    const origin: Origin = [column[0] - x, column[1] - y];
    const rows: Row[] = [];
    for (const end = start + length; start < end; start += 2) {
      const [position, feature] = [tokens[start], tokens[start + 1]];
      if (!isBelow(position, POSITIONS)) throw refuse(`has ${position} where a position belongs`);
      if (!isBelow(feature - POSITIONS, codebook)) {
        throw refuse(`has the token ${feature}, no feature of the checkpoint's ${codebook}`);
      }
      const row = decodeRow(position, feature, origin);
      if (compareColumns(row, column) !== 0) throw refuse("has positions of more than one column");
      if (row[2] <= (rows.at(-1)?.[2] ?? -1)) throw refuse("has heights that do not ascend");
      rows.push(row);
    }
    columns.push(rows);
    steps.push({
      origin: length > 0 ? origin : null,
      bootstrap: isBootstrap(column),
      retried: false,
    });
  }
  if (start < tokens.length) throw new InputError("tokens_sequence is longer than its columns");
  return { size, columns, steps };
}
