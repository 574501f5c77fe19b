/** Chunks: window-sized pieces of real or generated scenes, on which quality is measured. */
import { sha256 } from "../../run/mod.ts";
import { type Scene, windowRows } from "../scene.ts";
import { type Column, type Origin, type Row, WINDOW } from "../tokens.ts";

export interface Chunk {
  /** It ends in a digest of the rows, so that features of another chunk cannot pass for its own. */
  id: string;
  /** Local x, y, z and feature of each row in turn. */
  packed: Int32Array;
}

/** A chunk of a generated scene, so many windows along x and y from the first. */
export type Tile = Chunk & { at: Column };

export function chunkAt(scene: Scene, origin: Origin, name: string): Chunk {
  const local = windowRows(scene, origin).flatMap(([x, y, z, feature]) => [
    x - origin[0],
    y - origin[1],
    z,
    feature,
  ]);
  return { id: `${name}/${sha256(local.join()).slice(0, 8)}`, packed: Int32Array.from(local) };
}

export function rowsOf({ packed }: Chunk): Row[] {
  return Array.from({ length: packed.length / 4 }, (_, row): Row => {
    const [x, y, z, feature] = packed.subarray(4 * row, 4 * row + 4);
    return [x, y, z, feature];
  });
}

/** Cuts a scene into whole windows that do not overlap. */
export function tilesOf(scene: Scene, name: string): Tile[] {
  const tiles: Tile[] = [];
  for (let i = 0; (i + 1) * WINDOW <= scene.size[0]; i++) {
    for (let j = 0; (j + 1) * WINDOW <= scene.size[1]; j++) {
      tiles.push({ ...chunkAt(scene, [i * WINDOW, j * WINDOW], `${name}/x${i}y${j}`), at: [i, j] });
    }
  }
  return tiles;
}
