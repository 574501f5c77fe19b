// What each instruction of program.ts means, in plain JavaScript.
import { fusedMulAdd } from "../../engine/backends/arithmetic.ts";

const bitsOf = (x) => new Uint32Array(Float32Array.of(x).buffer)[0];
const floatOf = (bits) => new Float32Array(Uint32Array.of(bits).buffer)[0];
const ifLess = (a, b, yes, no) => (a < b ? yes : no);
const isTie = (x) => Math.abs(x % 1) === 0.5;

export const ON_A_LANE = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  mulAdd: fusedMulAdd,
  max: (a, b) => ifLess(a, b, b, a),
  min: (a, b) => ifLess(b, a, b, a),
  sqrt: (a) => Math.sqrt(a),
  round: (a) => (isTie(a) ? 2 * Math.round(a / 2) : Math.round(a)),
  ifLess,
  ifEqual: (a, b, yes, no) => (a === b ? yes : no),
  intoExponent: (a) => floatOf(bitsOf(a) << 23),
  fromExponent: (a) => bitsOf(a) >>> 23,
  lowerHalf: (a) => floatOf(bitsOf(a) << 16),
  upperHalf: (a) => floatOf(bitsOf(a) & 0xffff0000),
  copy: (a) => a,
};

/** Runs `program` on `memory`, a Float32Array whose addresses start at 0. */
export function interpret({ instructions, lanes }, args, memory) {
  const values = new Map();
  const vector = (lane) => Float32Array.from({ length: lanes }, (_, i) => lane(i));

  function step({ op, out, at, number, lanes: list, least, body, args: variables }) {
    const given = variables.map((variable) => values.get(variable));
    const [a, b] = given;
    const place = at && (values.get(at.base) + (values.get(at.index) ?? 0) + (at.offset ?? 0)) / 4;
    const write = (count) => memory.set(a.subarray(0, Math.max(count, 0)), place);
    const meanings = {
      argument: () => (out.kind === "integer" ? args[number] : vector(() => args[number])),
      integer: () => number,
      advance: () => values.get(out) + (a ?? number),
      spread: () => vector(() => a),
      constant: () => Float32Array.from(list),
      shuffle: () => vector((i) => [...a, ...b][list[i]]),
      load: () => vector((i) => memory[place + i]),
      splat: () => vector(() => memory[place]),
      distance: () => a * memory[place],
      store: () => write(lanes),
      storeOne: () => write(1),
      storeFirst: () => write(b),
      prefetch: () => {},
      loop() {
        while (values.get(variables[0]) >= least) body.forEach(step);
      },
    };
    const byLanes = () =>
      out.kind === "integer" ? a : vector((i) => ON_A_LANE[op](...given.map((x) => x[i])));
    const result = (meanings[op] ?? byLanes)();
    if (out) values.set(out, result);
  }
  instructions.forEach(step);
}
