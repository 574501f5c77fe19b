/**
 * `cummax` and `shift`: how a cell hears from the others in its row, column and diagonals. Both take
 * and give [4, places]. Channels 0 and 2 travel in their slice's direction, and 1 and 3 against it.
 */
import type { Expr, Shape, Tensor } from "../../engine/mod.ts";
import { differentiable, elementwise, tensor, tidy } from "../../engine/mod.ts";
import { normalize, placesOf } from "./state.ts";
import { covers, type Task } from "./task.ts";

type Op = (v: Tensor) => Tensor;

/** The step in x and in y of each direction. The odd ones are diagonal. */
const STEP_X = [1, 1, 0, -1, -1, -1, 0, 1];
const STEP_Y = [0, 1, 1, 1, 0, -1, -1, -1];

/** The result has the channels that travel forwards first. */
const RESULT_CHANNEL = [0, 2, 1, 3];

/** For each element of a matrix, the flat position that it comes from. -1 stands for a 0. */
const noSources = ([rows, columns]: Shape) => new Float32Array(rows * columns).fill(-1);

const ifSourced = elementwise("ifSourced", (source, value) => source.ifLess(0, 0, value));

function gatherer(sources: Float32Array, shape: Shape): Op {
  const given = tensor(sources);
  const index = given.maximum(0);
  return (v) => tidy(() => ifSourced(given, v.detach().flatten().gather(0, index)).reshape(shape));
}

/** Moves elements, none to two places. So its gradient is a gather too, which moves them back. */
function route(sources: Float32Array, before: Shape, after: Shape): Op {
  const targets = noSources(before);
  for (let to = 0; to < sources.length; to++) if (sources[to] >= 0) targets[sources[to]] = to;
  const [forth, back] = [gatherer(sources, after), gatherer(targets, before)];
  return (v) => differentiable(forth(v), [v], (g) => [back(g)], { name: "route" });
}

/** How far up its line's span a running maximum lies. `low` is the line's minimum, negated. */
function measure(top: Expr, high: Expr, low: Expr, penalty: Expr, diagonal: Expr) {
  const [rise, span] = [top, high].map((value) => value.add(penalty).add(low.add(penalty)));
  const divisor = span.add(diagonal.ifEqual(1, 1e-5, 0.002));
  return { share: rise.add(diagonal.ifEqual(1, 0, 0.001)).div(divisor), span, divisor };
}

/** Puts that share on a scale from -1 to 1. */
const rescale = elementwise(
  "rescale",
  (top, high, low, p, diagonal) => measure(top, high, low, p, diagonal).share.mul(2).sub(1),
  (g, top, high, low, p, diagonal) => {
    const { share, span, divisor } = measure(top, high, low, p, diagonal);
    // On a line of one cell the three terms are huge and cancel, but their rounding would not.
    const slope = span.ifEqual(0, 0, g.mul(2).div(divisor));
    return [slope, slope.mul(share).neg(), slope.sub(slope.mul(share)), 0, 0];
  },
);

export function alongLines(task: Task, name: string): { cummax: Op; shift: Op } {
  const { e: E, x: X, y: Y } = task.lengths;
  const exists = (x: number, y: number): boolean => x >= 0 && x < X && y >= 0 && y < Y;
  const places = placesOf(task, name);
  const planes = places / (X * Y); // Of one channel: directions × examples × colours.
  // Every line becomes a column of one table, so that one scan serves them all. A canvas has
  // 2(X + Y) straight lines and 4(X + Y - 1) diagonal ones, over its eight directions.
  const lines = 4 * (planes / 8) * (6 * (X + Y) - 4);
  const [flat, table] = [[4, places] as Shape, [Math.max(X, Y), lines]];
  const [behind, intoTable, outOfTable] = [flat, table, flat].map(noSources);
  // A penalty keeps uncovered cells from winning, and a far larger one the slots past a line's end.
  const penalties = noSources(table).fill(1e9);
  const diagonals: number[] = [];

  for (let plane = 0; plane < planes; plane++) {
    const [d, example] = [
      Math.floor(plane / (planes / 8)),
      Math.floor(plane / (planes / 8 / E)) % E,
    ];
    RESULT_CHANNEL.forEach((resultChannel, channel) => {
      const [dx, dy] = [STEP_X, STEP_Y].map((steps) => (channel % 2 ? -steps[d] : steps[d]));
      const [from, to] = [channel, resultChannel].map((each) => each * places + plane * X * Y);
      for (let start = 0; start < X * Y; start++) {
        let [x, y] = [Math.floor(start / Y), start % Y];
        if (exists(x - dx, y - dy)) continue; // A line starts at an edge.
        const column = diagonals.push(d % 2) - 1;
        for (let slot = column; exists(x, y); x += dx, y += dy, slot += lines) {
          const [cell, covered] = [x * Y + y, covers(task, example, x, y)];
          penalties[slot] = covered ? 0 : 1000;
          if (covered) intoTable[slot] = from + cell;
          if (covered || d % 2 === 0) outOfTable[to + cell] = slot;
          if (covered && exists(x + dx, y + dy)) behind[to + cell + dx * Y + dy] = from + cell;
        }
      }
    });
  }
  const [toTable, toFlat] = [route(intoTable, flat, table), route(outOfTable, table, flat)];
  const step = route(behind, flat, flat);
  const [penalty, diagonal] = [tensor(penalties, table), tensor(diagonals)];
  const negated = penalty.neg();

  return {
    /** Each covered cell hands its value to the next on its line. */
    shift: (v) => normalize(step(v)),
    /** Each cell gets the largest value so far on its line. */
    cummax(v) {
      const values = toTable(v); // [steps along a line, lines]
      const top = values.sub(penalty).cummax(0).values;
      const [high, low] = [top.narrow(0, -1, 1), negated.sub(values).amax(0, true)];
      return normalize(toFlat(rescale(top, high, low, penalty, diagonal)));
    },
  };
}
