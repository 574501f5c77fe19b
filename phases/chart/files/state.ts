/** A state as JSON: `rows` of `[x, y, z, feature]`, and a `target` column. */

import { z } from "zod";
import { InputError } from "../../run/errors.ts";
import type { State } from "../states.ts";
import { compareColumns, compareRows, WINDOW } from "../tokens.ts";
import { parseJson, reading, readText, validated } from "./input.ts";

export function readState(path: string, codebook: number): State {
  const below = (end: number) =>
    z
      .int()
      .min(0)
      .max(end - 1);
  const schema = z.object({
    rows: z.array(z.tuple([z.int(), z.int(), below(WINDOW), below(codebook)])),
    target: z.tuple([z.int(), z.int()]),
  });
  return reading(path, () => {
    const state = validated(schema, parseJson(readText(path)));
    const rows = state.rows.toSorted(compareRows);
    for (const [i, row] of rows.entries()) {
      if (i > 0 && compareRows(rows[i - 1], row) === 0) {
        throw new InputError(`the voxel (${row.slice(0, 3)}) is in rows twice`);
      }
      if (compareColumns(row, state.target) > 0) {
        throw new InputError(`the row [${row}] comes after the target column (${state.target})`);
      }
    }
    return { rows, target: state.target };
  });
}
