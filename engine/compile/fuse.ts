/**
 * The second pass: a map's formula moves into the maps and folds that read its result, which then
 * is never stored. Every operation still rounds and every sum keeps its order, so no bit changes.
 */
import type { Input, View } from "../backend.ts";
import { foldsAdjacent } from "../backends/arithmetic.ts";
import { axesOf } from "../backends/axes.ts";
import { sameShape, sizeOf } from "../shape.ts";
import { compose, factsOf, type Wiring } from "./formulas.ts";
import { isView, type Step } from "./steps.ts";

type MapStep = Extract<Step, { op: "map" }>;
type FormulaStep = Extract<Step, { op: "map" | "reduce" }>;

/** What any GPU can bind, and about what a CPU has registers for. */
const [MOST_VIEWS, MOST_INPUTS, MOST_OPERATIONS] = [6, 16, 120];

export function fuse(recorded: Step[], isKept: (buffer: number) => boolean): Step[] {
  const readers = new Map<number, Set<number>>();
  const writers = new Map<number, number[]>();
  recorded.forEach(({ inputs, outputs }, at) => {
    for (const { buffer } of inputs.filter(isView)) readers.getOrInsert(buffer, new Set()).add(at);
    for (const { buffer } of outputs) writers.getOrInsert(buffer, []).push(at);
  });

  const steps = [...recorded];
  const isAbsorbed = (at: number): boolean => {
    const producer = steps[at];
    const [{ buffer }] = producer.outputs;
    if (producer.op !== "map" || isKept(buffer) || writers.get(buffer)?.length !== 1) return false;
    const changesLater = (view: View<number>) => writers.get(view.buffer)?.some((i) => i > at);
    if (producer.inputs.filter(isView).some(changesLater)) return false;

    const places = [...(readers.get(buffer) ?? [])];
    const fused = places.flatMap((place) => inline(producer, steps[place]) ?? []);
    if (fused.length < places.length) return false;
    const apart = [producer, ...places.map((place) => steps[place] as FormulaStep)];
    if (costOfAll(fused) > costOfAll(apart)) return false;
    for (const [i, place] of places.entries()) steps[place] = fused[i];
    return true;
  };
  return [...steps.keys()].filter((at) => !isAbsorbed(at)).map((at) => steps[at]);
}

function isSame(a: Input<number>, b: Input<number>): boolean {
  if (!isView(a) || !isView(b)) return Object.is(a, b);
  return a.buffer === b.buffer && a.offset === b.offset && sameShape(a.stride, b.stride);
}

/** `reader`, computing for itself what it read of the producer's result, if it can. */
function inline(producer: MapStep, reader: Step): FormulaStep | undefined {
  if (reader.op !== "map" && reader.op !== "reduce") return undefined;
  const inputs: Input<number>[] = [];
  const wire = (input: Input<number>): number => {
    const found = inputs.findIndex((other) => isSame(input, other));
    return found < 0 ? inputs.push(input) - 1 : found;
  };
  const wiring: Wiring = [];
  for (const input of reader.inputs) {
    if (isView(input) && input.buffer === producer.outputs[0].buffer) {
      const sources = sourcesOf(input, producer);
      if (!sources) return undefined;
      wiring.push(sources.map(wire));
    } else wiring.push(wire(input));
  }
  const views = inputs.filter(isView).length;
  if (views > MOST_VIEWS || inputs.length > MOST_INPUTS) return undefined;
  const formula = compose(reader.formula, producer.formula, wiring, inputs.length);
  if (factsOf(formula).operations > MOST_OPERATIONS) return undefined;
  if (reader.op === "reduce") {
    // A fold takes its shape from a view, and its order from whether its terms are adjacent.
    const wasAdjacent = foldsAdjacent(reader.formula, reader.inputs, reader.axis);
    if (views === 0 || foldsAdjacent(formula, inputs, reader.axis) !== wasAdjacent)
      return undefined;
  }
  return { ...reader, formula, inputs };
}

/**
 * The producer's inputs, laid out to match `seen`, which is a view of its result. A position in the
 * result is a number with a digit for each of the producer's loops. Strides can follow the view as
 * long as no digit carries into the next.
 */
function sourcesOf(seen: View<number>, producer: MapStep): Input<number>[] | undefined {
  const [{ shape, stride, offset }] = producer.outputs;
  const strides = producer.inputs.map((input) => (isView(input) ? input.stride : undefined));
  const loops = axesOf(shape, [...strides, stride]);
  const isRowMajor = axesOf(shape, [stride]).every(({ steps }) => steps[0] === 1);
  if (offset !== 0 || !isRowMajor) return undefined;

  const digitsOf = (position: number): number[] =>
    loops.map(({ length, steps }) => Math.floor(position / steps[strides.length]) % length);
  const first = digitsOf(seen.offset);
  const moves = seen.stride.map((step, axis) => digitsOf(seen.shape[axis] > 1 ? step : 0));
  const carries = ({ length }: { length: number }, digit: number): boolean =>
    moves.reduce((last, move, axis) => last + move[digit] * (seen.shape[axis] - 1), first[digit]) >=
    length;
  if (loops.some(carries)) return undefined;

  return producer.inputs.map((input, i) => {
    if (!isView(input)) return input;
    const distance = (digits: number[]): number =>
      digits.reduce((sum, digit, loop) => sum + digit * loops[loop].steps[i], 0);
    const start = input.offset + distance(first);
    return { buffer: input.buffer, shape: seen.shape, stride: moves.map(distance), offset: start };
  });
}

const [LANES, CYCLES_PER_CALL] = [16, 100];

/**
 * Roughly the cycles of a step. Fusing saves loads and stores, but it can repeat work where a result
 * was broadcast or read twice, and can bring a long formula into a loop too short for a vector.
 */
function costOf(step: FormulaStep): number {
  const { formula, inputs, outputs } = step;
  const arrays = [...inputs.filter(isView), ...outputs];
  const loops = axesOf(
    outputs[0].shape,
    arrays.map(({ stride }) => stride),
  );
  if (step.op === "reduce") {
    const along = { length: arrays[0].shape[step.axis], steps: [] };
    loops.splice(foldsAdjacent(formula, inputs, step.axis) ? loops.length : -1, 0, along);
  }
  const lengths = loops.map(({ length }) => length);
  const columns = lengths.pop() ?? 1;
  const isStrided = loops.at(-1)?.steps.some((each) => each > 1);
  const vectors = isStrided ? columns : Math.ceil(columns / LANES);
  const perRow = arrays.length + vectors * (3 * arrays.length + factsOf(formula).operations / 2);
  return sizeOf(lengths.slice(0, -1)) * CYCLES_PER_CALL + sizeOf(lengths) * perRow;
}

const costOfAll = (steps: FormulaStep[]): number => steps.reduce((sum, x) => sum + costOf(x), 0);
