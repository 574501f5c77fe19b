// Programs that use every instruction, with as many live variables as a test asks for.
import { Program } from "../../engine/backends/cpu/program.ts";
import { Generator } from "../../engine/mod.ts";
import { ON_A_LANE } from "./interpreter.ts";

const AWKWARD = [0, -0, 1, -1, 0.5, -0.5, 1.5, 2.5, 1e-40, 3e38, Infinity, -Infinity, NaN];
/** Each side of what an instruction can hold, on either instruction set. */
const OFFSETS = [0, 4, 16, 252, 256, 260, 4092, 4096, 16380, 16384, 65520, 65536, 1e8];
const INTEGERS = [...OFFSETS, ...OFFSETS.map((offset) => 0 - offset), 2 ** 31 - 1e9];

/** In floats: inputs with NaN among them, inputs without, and then the outputs. */
const [NUMBERS, OUTPUTS] = [512, 1024];

/** The kernel takes the address of `memory`, and 0.1. */
export function randomProgram(lanes, seed, { vectors, integers }) {
  const random = new Generator(seed);
  const below = (count) => Math.floor(random.uniform() * count);
  const pick = (list) => list[below(list.length)];
  const several = (count, make) => Array.from({ length: count }, make);
  const number = () => (below(3) ? 3 * random.normal() : pick(AWKWARD));

  const program = new Program(lanes);
  const [start, tenth] = [program.argument(), program.argument("vector")];
  const pool = several(vectors, () => program.copy(tenth));
  const registers = several(integers, () => program.integer(below(100)));

  /** An address that comes to float `position`, in one of the many ways that it can. */
  function addressOf(position) {
    const [offset, indexed] = [pick(OFFSETS) * pick([1, 1, -1]) + 0, below(2) * pick(OFFSETS)];
    const first = below(integers);
    const base = program.copy(start, registers[first]);
    program.advance(base, 4 * position - offset - indexed);
    if (!indexed) return { base, offset };
    const index = registers[(first + 1) % integers];
    return { base, index: program.copy(program.integer(indexed), index), offset };
  }
  let written = OUTPUTS;
  const output = () => {
    written += lanes;
    return addressOf(written - lanes);
  };
  const input = (from = 0) => addressOf(from + below(NUMBERS - lanes));
  const loaded = (from) => program.copy(program.load(input(from)), pick(pool));
  const operand = (from) => (below(3) ? loaded(from) : program.splat(input(from)));
  const integer = (list) => program.copy(program.integer(pick(list)), pick(registers));
  const spread = (value) => program.apply("spread", [value]);
  const show = (value) => program.store(output(), value);

  const arithmetic = Object.entries(ON_A_LANE).map(([op, { length }]) => () => {
    const args = [];
    // The bits of a NaN are not specified, so the ops that look at bits get none.
    const from = /Exponent|Half/.test(op) ? NUMBERS : 0;
    while (args.length < length) args.push(args[0] && !below(5) ? pick(args) : operand(from));
    show(program.apply(op, args, pick([undefined, pick(pool), pick(args)])));
  });
  const zip = (half) => (lane) => half * (lanes / 2) + (lane >> 1) + (lane % 2) * lanes;
  const steps = [
    ...arithmetic,
    () => show(program.constant(pick([number(), number]))),
    () =>
      show(program.shuffle(operand(), operand(), pick([zip(0), zip(1), () => below(2 * lanes)]))),
    () => {
      const at = output();
      program.store(at, pick(pool), program.integer(below(lanes + 3)));
    },
    () => {
      // One address serves again after its base has moved, in a loop or out of one.
      const at = input(NUMBERS);
      const move = () => program.advance(at.base, -4);
      const loads = [() => {}, move, () => program.loop(program.integer(1), move)].map((change) => {
        change();
        return program.load(at);
      });
      loads.forEach(show);
    },
    () => program.storeOne(output(), pick(pool)),
    () => {
      const place = written;
      program.storeOne(output(), program.constant(pick([0, 3, 2 ** 24])));
      show(spread(program.distance(addressOf(place), program.integer(pick(OFFSETS)))));
    },
    () => program.prefetch({ base: pick(registers), offset: pick(OFFSETS) }),
    () => {
      const sum = integer(INTEGERS);
      program.advance(sum, below(2) ? pick(INTEGERS) : program.integer(pick(INTEGERS)));
      show(spread(sum));
    },
    () => {
      const [stride, total] = [pick([1, 4, 5000]), loaded()];
      const counter = integer([-1, 0, stride - 1, stride, 3 * stride + 1]);
      const turn = () => program.apply("add", [total, tenth], total);
      program.loop(counter, turn, stride, pick([1, stride]));
      for (const value of [total, spread(counter)]) show(value);
    },
  ];
  for (let round = 0; round < 3; round++) for (const step of steps) step();
  // Reading every variable last keeps them all alive, and shows one that was overwritten.
  for (const register of registers) program.prefetch({ base: register });
  const cursor = program.copy(start);
  for (const [i, value] of pool.entries()) {
    program.store({ base: cursor, offset: 4 * (written + i * lanes) }, value);
  }

  const memory = Float32Array.from({ length: written + vectors * lanes }, (_, i) => {
    if (i >= OUTPUTS) return 77;
    const x = number();
    return i >= NUMBERS && Number.isNaN(x) ? 7 : x;
  });
  return { program, memory };
}
