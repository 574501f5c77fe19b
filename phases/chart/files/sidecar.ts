/** Sidecars: a generated scene as the official sampler writes it and the official decoder reads it. */

import { InputError } from "../../run/errors.ts";
import { isBootstrap } from "../sampler.ts";
import { checkSceneSize, columnAt, type Rollout, type SceneSize, type Step } from "../scene.ts";
import {
  decodeRow,
  encode,
  localVoxel,
  type Origin,
  POSITIONS,
  type Row,
  sameColumn,
  WINDOW,
} from "../tokens.ts";
import { field, type TorchArchive } from "./torch-load.ts";
import { int64Tensor, type Saved } from "./torch-save.ts";

export const MAX_SCENE_ROWS = 2_000_000;

/** Each column's positions are local to the window that it was drawn in. */
export function sidecarRecord(rollout: Rollout, sceneIndex: number, codebook: number): Saved {
  const tokens = rollout.steps.map(({ origin }, index) =>
    origin ? encode(rollout.columns[index], origin, codebook).slice(1) : [],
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
export function readSidecar(archive: TorchArchive, record: unknown, codebook: number): Rollout {
  const stored = (name: string) => archive.tensor(field(record, name), name);
  const [sequence, grid] = [stored("tokens_sequence"), stored("column_token_lengths")];
  if (grid.shape.length !== 2 || sequence.shape.length !== 1) {
    throw new InputError("tokens_sequence must be a vector, and column_token_lengths a matrix");
  }
  const size: SceneSize = [grid.shape[0], grid.shape[1]];
  checkSceneSize(size);
  if (sequence.shape[0] > 2 * MAX_SCENE_ROWS)
    throw new InputError(`it has over ${MAX_SCENE_ROWS} rows`);

  const tokens = sequence.read();
  const columns: Row[][] = [];
  const steps: Step[] = [];
  let start = 0;
  for (const [index, length] of grid.read().entries()) {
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
      if (!sameColumn(row, column)) throw refuse("has positions of more than one column");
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

export const isBelow = (value: number, end: number): boolean =>
  Number.isInteger(value) && value >= 0 && value < end;
