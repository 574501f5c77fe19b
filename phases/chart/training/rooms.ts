/**
 * Seeded flats that stand in for 3D-FRONT: floors, walls, doors and furniture as occupied voxels.
 *
 * They are made for a model that trains on a CPU in minutes. Walls are cut off at 0.8 m, so that a
 * window holds only about 600 rows. And every choice falls at a place that the features mark, between
 * two or three likely options: the sampler's top-p of 0.9 never starts anything that is merely
 * possible everywhere, and would draw bare floors.
 */

import { Generator } from "../../../engine/mod.ts";
import type { Row, Scene } from "../../gaussiangpt/mod.ts";

/** A column's material and occupied heights. The floor is at 1, as in GaussianGPT's windows. */
type Cell = { material: number; heights: number[] };
/** Only what a camera would see is occupied: a bed hides the floor, a table does not. */
type Piece = { size: [number, number]; material: number; inside: number[]; corner: number[] };

const FLOOR: Cell = { material: 0, heights: [1] };
const WALL: Cell = { material: 1, heights: [1, 2, 3, 4] };
const BED: Piece = { size: [5, 7], material: 3, inside: [2], corner: [1, 2] };
const TABLE: Piece = { size: [4, 3], material: 2, inside: [1, 3], corner: [1, 2, 3] };
const CHEST: Piece = { size: [2, 4], material: 2, inside: [1, 2], corner: [1, 2] };
const MATERIALS = 4;

const ROOMS_A_SIDE = 3;
/** From one wall to the next, in columns. */
const SPANS = [13, 16];
const DOOR = { width: 3, offsets: [3, 8] };
/** Places in a room, counted from its low walls, and what may stand there. */
const PLACES = [
  { u: 2, v: 2, options: [BED, TABLE, null] },
  { u: 9, v: 2, options: [CHEST, null] },
  { u: 8, v: 8, options: [TABLE, CHEST, null] },
];
/** Shares of all voxels. */
const FLAWS = { missing: 0.01, speckled: 0.04 };

export const oneOf = <Item>(items: readonly Item[], random: Generator) =>
  items[random.integer(items.length)];

/** For each column along one axis, its distance from the wall before it. Walls are at 0. */
function offsetsAlongAxis(random: Generator): number[] {
  const rooms = Array.from({ length: ROOMS_A_SIDE }, () => oneOf(SPANS, random));
  return [...rooms.flatMap((span) => Array.from({ length: span }, (_, offset) => offset)), 0];
}

/** Cuts a door into each of the room's low walls that is not an outer one, and furnishes it. */
function fitOut(cells: Cell[][], x: number, y: number, random: Generator): void {
  const [doorY, doorX] = [y, x].map((start) => start + oneOf(DOOR.offsets, random));
  for (let i = 0; i < DOOR.width; i++) {
    if (x > 0) cells[x][doorY + i] = FLOOR;
    if (y > 0) cells[doorX + i][y] = FLOOR;
  }
  for (const { u, v, options } of PLACES) {
    const piece = oneOf(options, random);
    if (!piece) continue;
    const { size, material, inside, corner } = piece;
    for (let i = 0; i < size[0]; i++) {
      for (let j = 0; j < size[1]; j++) {
        const atCorner = (i === 0 || i === size[0] - 1) && (j === 0 || j === size[1] - 1);
        cells[x + u + i][y + v + j] = { material, heights: atCorner ? corner : inside };
      }
    }
  }
}

/**
 * The two high bits name the material. The others are like shading: Gray codes of the distances from
 * the room's two low walls, so that neighbours on a surface differ in one bit at most.
 */
function featureId(material: number, u: number, v: number, codebook: number): number {
  const shades = codebook / MATERIALS;
  const levels = 1 << ((31 - Math.clz32(shades)) >> 1);
  const gray = (offset: number) => {
    const level = Math.min(offset, Math.floor((offset * levels) / Math.max(...SPANS)));
    return level ^ (level >> 1);
  };
  return material * shades + gray(u) * levels + gray(v);
}

/** As in a scan. A model that has seen no flaw never recovers from its own first slip. */
function withFlaws(column: Row[], codebook: number, random: Generator): Row[] {
  return column.flatMap(([x, y, z, feature]): Row[] => {
    if (random.uniform() < FLAWS.missing) return [];
    const speckle = random.uniform() < FLAWS.speckled ? random.integer(codebook / MATERIALS) : 0;
    return [[x, y, z, feature ^ speckle]];
  });
}

/** Flat number `index`. The codebook is a power of two, 4 or more; 1,024 tells all places apart. */
export function generateFlat(index: number, codebook: number): Scene {
  const random = new Generator(`flat/${index}`);
  const [us, vs] = [offsetsAlongAxis(random), offsetsAlongAxis(random)];
  const cells = us.map((u) => vs.map((v) => (u === 0 || v === 0 ? WALL : FLOOR)));
  const lowWalls = (offsets: number[]) => [...offsets.keys()].filter((i) => offsets[i + 1] === 1);
  for (const x of lowWalls(us)) for (const y of lowWalls(vs)) fitOut(cells, x, y, random);

  const columns = cells.flatMap((slice, x) =>
    slice.map(({ material, heights }, y) => {
      const feature = featureId(material, us[x], vs[y], codebook);
      const rows = heights.map((z): Row => [x, y, z, feature]);
      return withFlaws(rows, codebook, random);
    }),
  );
  return { size: [us.length, vs.length], columns };
}
