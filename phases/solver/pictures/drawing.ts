/** Operations that recolour a picture or draw from it. */
import type { Box } from "../../arc/mod.ts";
import { SIDES, type Vector } from "../steps.ts";
import { COLORS, commonest, rarest } from "../tools.ts";
import { shift, transpose } from "./geometry.ts";
import * as masks from "./masks.ts";
import type { Picture } from "./picture.ts";
import * as pictures from "./picture.ts";
import { fullRow, shiftRow } from "./rows.ts";

const { colored, complement, filled, flooded, grown, masked, maskOf, painted, unfilled } = masks;
const { blank, copyOf, countColors, filledRow, mainColor, overlaid, slipUnder } = pictures;
type Mask = masks.Mask;

/** Only the cells of one colour. */
export const keep = (picture: Picture, color: number): Picture =>
  masked(picture, colored(picture, color));

/** All but the cells of one colour. */
export const drop = (picture: Picture, color: number): Picture =>
  masked(picture, complement(picture, colored(picture, color)));

/** Every filled cell in one colour. */
export const paint = (picture: Picture, color: number): Picture =>
  painted(picture, filled(picture), color);

/** The transparent cells, in the main colour. */
export const invert = (picture: Picture): Picture =>
  painted(picture, unfilled(picture), mainColor(picture) || 1);

/** The commonest and the rarest colour change places. */
export function swapColors(picture: Picture): Picture {
  const counts = countColors(picture);
  const common = commonest(counts);
  const rare = rarest(counts.with(common, 0));
  const swapped = [paint(keep(picture, common), rare), paint(keep(picture, rare), common)];
  return overlaid([...swapped, picture], picture);
}

/** Reshapes the cells of each colour on their own. */
function byColor(picture: Picture, reshape: (cells: Mask) => Mask): Picture {
  const result = blank(picture);
  const counts = countColors(picture);
  for (const color of COLORS) {
    if (counts[color]) slipUnder(result, painted(picture, reshape(colored(picture, color)), color));
  }
  return result;
}

/** The transparent cells that the picture encloses, in its main colour. */
export function holes(picture: Picture): Picture {
  return painted(picture, masks.enclosed(picture, filled(picture)), mainColor(picture));
}

/** The cells that each colour encloses, in that colour, over the picture. */
export function fillHoles(picture: Picture): Picture {
  return overlaid([byColor(picture, (cells) => masks.enclosed(picture, cells)), picture], picture);
}

/** The cells with no transparent neighbour. */
export const interior = (picture: Picture): Picture =>
  masked(picture, masks.shrunk(picture, filled(picture)));

/** The cells with a transparent neighbour. */
export const outline = (picture: Picture): Picture => masked(picture, unfilled(interior(picture)));

/** The transparent neighbours of each colour, in that colour. */
export function halo(picture: Picture, diagonal: boolean): Picture {
  const around = byColor(picture, (cells) => grown(picture, cells, diagonal));
  return masked(around, unfilled(picture));
}

/** Without the cells that touch no other of their colour at a side. */
export function withoutSpecks(picture: Picture): Picture {
  const beside = (cells: Mask, y: number) =>
    (cells[y] << 1) | (cells[y] >>> 1) | (cells[y - 1] ?? 0) | (cells[y + 1] ?? 0);
  return byColor(picture, (cells) => cells.map((row, y) => row & beside(cells, y)));
}

/** Only the rows and columns that are all of one colour. */
export function plainLines(picture: Picture): Picture {
  return byColor(picture, (cells) => {
    const columns = cells.reduce((all, row) => all & row);
    return cells.map((row) => (row === fullRow(picture.width) ? row : columns));
  });
}

/** The cells that lie in a square of one colour. */
export function solidParts(picture: Picture, side: number): Picture {
  return byColor(picture, (cells) => masks.inSquares(picture, cells, side));
}

/** A box, all in one colour. */
export const block = (box: Box, color: number): Picture =>
  painted(box, unfilled(blank(box)), color);

/** The box around the content, in its main colour. */
export function solidBox(picture: Picture): Picture | undefined {
  const box = masks.contentBox(picture);
  return box && block(box, mainColor(picture));
}

/** The one, two or four cells in the middle of the content, in its main colour. */
export function center(picture: Picture): Picture | undefined {
  const box = masks.contentBox(picture);
  if (!box) return undefined;
  const [top, left] = [box.top + ((box.height - 1) >> 1), box.left + ((box.width - 1) >> 1)];
  const middle = { top, left, height: 2 - (box.height & 1), width: 2 - (box.width & 1) };
  return block(middle, mainColor(picture));
}

/** Each cell runs on in a direction, until another takes over or a wall stops it. */
function ray(picture: Picture, [dy, dx]: Vector, walls?: Mask): Picture {
  const { height, width } = picture;
  const result = copyOf(picture);
  const { planes } = result;
  for (let i = dy ? 1 : 0; i < height; i++) {
    const y = dy < 0 ? height - 1 - i : i;
    let free = fullRow(width) & ~filledRow(picture, y) & ~(walls ? walls[y] : 0);
    // Between rows, one step carries the ray on. Along a row, the stride doubles each time.
    for (let stride = 1; free && stride < (dy ? 2 : width); stride *= 2) {
      for (let p = 0; p < 4; p++) {
        planes[4 * y + p] |= shiftRow(planes[4 * (y - dy) + p], dx * stride) & free;
      }
      free &= shiftRow(free, dx * stride);
    }
  }
  return result;
}

/** Rays from every cell in several directions. */
export function rays(picture: Picture, directions: readonly Vector[], walls?: Mask): Picture {
  const drawn = directions.map((direction) => ray(picture, direction, walls));
  return overlaid(drawn, picture);
}

/** Lines between cells of one colour that see each other along these directions. */
export function connect(picture: Picture, directions: readonly Vector[]): Picture {
  const result = blank(picture);
  for (const [dy, dx] of directions) {
    const [there, back] = [ray(picture, [dy, dx]), ray(picture, [-dy, -dx])];
    const agree = maskOf(picture, (y) => {
      let differ = 0;
      for (let i = 4 * y; i < 4 * y + 4; i++) differ |= there.planes[i] ^ back.planes[i];
      return ~differ;
    });
    slipUnder(result, masked(there, agree));
  }
  return result;
}

/** Each colour spreads through the cells of `room` that it touches. */
export function flood(picture: Picture, room: Mask): Picture {
  return byColor(picture, (cells) => flooded(grown(picture, cells, false), room, false));
}

/** The cells of `ground` that are connected to the picture. */
export function attached(picture: Picture, ground: Picture): Picture {
  const touching = grown(ground, filled(pictures.framed(picture, ground)), false);
  return masked(ground, flooded(touching, filled(ground), true));
}

/** Every transparent cell takes the colour of the nearest filled one. */
export function spread(picture: Picture): Picture {
  const result = copyOf(picture);
  const before = blank(picture);
  while (result.planes.some((row, i) => row !== before.planes[i])) {
    before.planes.set(result.planes);
    for (const step of SIDES) slipUnder(result, shift(before, step));
  }
  return result;
}

/** Single cells fall in a straight direction and pile up. */
export function fall(picture: Picture, [dy, dx]: Vector): Picture {
  if (dx) return transpose(fall(transpose(picture), [dx, 0]));
  const result = copyOf(picture);
  const { planes, height } = result;
  for (let i = 1; i < height; i++) {
    for (let y = dy < 0 ? i : height - 1 - i; y + dy >= 0 && y + dy < height; y += dy) {
      const falling = filledRow(result, y) & ~filledRow(result, y + dy);
      if (!falling) break;
      for (let p = 0; p < 4; p++) {
        planes[4 * (y + dy) + p] |= planes[4 * y + p] & falling;
        planes[4 * y + p] &= ~falling;
      }
    }
  }
  return result;
}
