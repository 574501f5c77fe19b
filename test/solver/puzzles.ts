/** Puzzles with planted rules, at least one for each family and each simplification. */
import seedrandom from "seedrandom";
import { cellAt, crop, makeGrid, transform } from "../../phases/arc/mod.ts";

const square = (side) => ({ height: side, width: side });
const noise = (roll, size, colors) => makeGrid(size, () => colors[roll(colors.length)]);
const mapCells = (grid, color) => makeGrid(grid, (y, x) => color(cellAt(grid, y, x), y, x));

/** Four solid boxes that do not touch, one in each quarter of a grid of side 14. */
function boxes(roll) {
  return [0, 1, 2, 3].map((i) => ({
    top: 7 * (i >> 1) + roll(2),
    left: 7 * (i & 1) + roll(2),
    height: 2 + roll(3),
    width: 2 + roll(3),
  }));
}
const within = ({ top, left, height, width }, y, x) =>
  y >= top && y < top + height && x >= left && x < left + width;
const drawBoxes = (all, color) =>
  makeGrid(square(14), (y, x) => {
    const i = all.findIndex((box) => within(box, y, x));
    return i < 0 ? 0 : color(i);
  });

function fallingDots(roll) {
  const rows = Array.from({ length: 9 }, (_, x) => (x % 2 ? roll(6) : 99));
  const draw = (isDrawn) =>
    makeGrid(square(9), (y, x) => (y === 8 ? 5 : isDrawn(y, rows[x]) ? 2 : 0));
  return [draw((y, top) => y === top), draw((y, top) => y >= top)];
}

/** Each takes a die and the pair's number, and gives an input and its output. */
export const RULES = {
  tiles(roll) {
    const input = noise(roll, square(3), [1, 2, 3, 4]);
    const turned = transform(input, "rot90");
    return [
      input,
      makeGrid({ height: 3, width: 6 }, (y, x) => cellAt(x < 3 ? input : turned, y, x % 3)),
    ];
  },
  panels(roll) {
    const [a, b] = [1, 2].map((color) => noise(roll, square(4), [0, color]));
    const input = makeGrid({ height: 4, width: 9 }, (y, x) =>
      x === 4 ? 5 : cellAt(a, y, x) + cellAt(b, y, x - 5),
    );
    return [input, mapCells(a, (color, y, x) => (!color === !cellAt(b, y, x) ? 0 : 3))];
  },
  symmetry(roll) {
    const quarter = noise(roll, square(8), [1, 2, 3, 4, 5]);
    const whole = makeGrid(square(14), (y, x) =>
      cellAt(quarter, Math.min(y, 15 - y), Math.min(x, 15 - x)),
    );
    const hole = { top: 2 + roll(3), left: 2 + roll(3), height: 2 + roll(2), width: 3 };
    return [mapCells(whole, (color, y, x) => (within(hole, y, x) ? 9 : color)), crop(whole, hole)];
  },
  products(roll) {
    const input = noise(roll, square(4), [0, 6]);
    const stamp = transform(input, "reflect_h");
    return [
      input,
      makeGrid(square(16), (y, x) =>
        cellAt(input, y >> 2, x >> 2) ? 0 : cellAt(stamp, y % 4, x % 4),
      ),
    ];
  },
  objects(roll) {
    const all = boxes(roll);
    const moved = all.map((box, i) => (i % 3 ? box : { ...box, left: box.left + 1 }));
    return [all, moved].map((each) => drawBoxes(each, (i) => (i % 3 ? 1 : 2)));
  },
  neighbors(roll) {
    const input = noise(roll, square(8), [0, 1, 2]);
    return [
      input,
      mapCells(input, (color, y, x) => (color === 1 && cellAt(input, y - 1, x) === 2 ? 4 : color)),
    ];
  },
  rewrites(roll) {
    const all = boxes(roll).map((box, i) => ({ ...box, height: 1 + (i % 2), width: 2 - (i % 2) }));
    const input = mapCells(
      drawBoxes(all, () => 1),
      (color, y, x) => color || +(y === 6 && x % 3 === 0),
    );
    return [input, mapCells(input, (color, y) => (color && y !== 6 ? 3 : color))];
  },
  sweeps(roll) {
    const input = makeGrid(square(11), (y) => (y === 0 && roll(3) === 0 ? 2 : 0));
    const grown = (y, x) =>
      x < 0 || x > 10
        ? 0
        : y === 0
          ? cellAt(input, 0, x)
          : grown(y - 1, x - 1) | grown(y - 1, x + 1);
    return [input, makeGrid(input, grown)];
  },
  stacks(roll) {
    const input = noise(roll, { height: 5 + roll(3), width: 5 + roll(3) }, [0, 0, 3, 4]);
    const flipped = transform(input, "reflect_v");
    return [
      crop(input, { top: -1 - roll(3), left: -1 - roll(3), height: 12, width: 12 }),
      mapCells(input, (color, y, x) => (color === 3 ? 8 : cellAt(flipped, y, x))),
    ];
  },
  readouts(roll) {
    const [first, least] = [roll(4), 1 + roll(2)];
    const all = boxes(roll).map((box, i) => ({
      ...box,
      height: 1,
      width: least + ((i + first) % 4),
    }));
    const colors = all.map((_, i) => 1 + 2 * i + roll(2));
    const size = { height: 4, width: Math.max(...all.map(({ width }) => width)) };
    const order = [0, 1, 2, 3].sort((a, b) => all[b].width - all[a].width);
    return [
      drawBoxes(all, (i) => colors[i]),
      makeGrid(size, (y, x) => (x < all[order[y]].width ? colors[order[y]] : 0)),
    ];
  },
  jigsaws(roll) {
    const cuts = [1, 3, 2 + roll(2)];
    const whole = makeGrid({ height: 3, width: 4 + roll(2) }, (y, x) => (x < cuts[y] ? 3 : 6));
    const [dy, dx] = [roll(3), roll(3)];
    const piece = (color, y, x) => (cellAt(whole, y, x) === color ? color : 0);
    return [
      makeGrid(square(12), (y, x) => piece(3, y - 6 - dy, x - dx - 5) || piece(6, y - dx, x - dy)),
      whole,
    ];
  },
  /** A bar as long as each box is wide hangs from it. */
  lengths(roll) {
    const all = boxes(roll).map((box) => ({ ...box, height: 1 }));
    const input = drawBoxes(all, () => 1);
    const bars = all.map((box) => ({ ...box, top: box.top + 1, height: box.width - 1 }));
    const hung = drawBoxes(bars, () => 3);
    return [input, mapCells(input, (color, y, x) => color || cellAt(hung, y, x))];
  },
  background: (roll, i) =>
    fallingDots(roll).map((grid) => mapCells(grid, (color) => color || [1, 3, 4, 6, 7][i])),
  upright: (roll, i) =>
    fallingDots(roll).map((grid) =>
      transform(grid, ["identity", "rot90", "rot180", "identity", "rot270"][i]),
    ),
};

/** Four demonstrations and a query, with the query's true output. */
export function planted(name) {
  const random = seedrandom(name);
  const roll = (sides) => Math.floor(random() * sides);
  const pairs = [0, 1, 2, 3, 4]
    .map((i) => RULES[name](roll, i))
    .map(([input, output]) => ({ input, output }));
  const { input, output } = pairs.pop();
  return { problem: { demonstrations: pairs, queries: [input] }, target: output };
}

/** No rule explains it, so the search runs until its work is spent. */
export function hopeless(side = 9, demonstrations = 3, queries = 1, colors = 4n) {
  const grid = (seed) =>
    makeGrid(square(side), (y, x) => Number(BigInt(Bun.hash(`${seed} ${y} ${x}`)) % colors));
  return {
    demonstrations: Array.from({ length: demonstrations }, (_, i) => ({
      input: grid(i + 1),
      output: grid(-i - 1),
    })),
    queries: Array.from({ length: queries }, (_, i) => grid(100 + i)),
  };
}
