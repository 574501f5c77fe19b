/** The most that one core can multiply and add: a loop that touches nothing but registers. */
import type { Arithmetic } from "../../engine/backends/arithmetic.ts";
import { Heap } from "../../engine/backends/cpu/heap.ts";
import type { Target } from "../../engine/backends/cpu/machine.ts";
import { Program } from "../../engine/backends/cpu/program.ts";
import { openMachine } from "../../engine/backends/cpu/targets.ts";
import { type Contender, timed } from "../timing.ts";

const TURNS = 100_000;

export function peak(
  target: Target,
  arithmetic: Arithmetic,
): { contender: Contender; flops: number } {
  const machine = openMachine(target);
  const chains = machine.lanes === 16 ? 12 : 6;
  const program = new Program(machine.lanes);
  const [turns, out, one] = [program.argument(), program.argument(), program.argument("vector")];
  const registers = Array.from({ length: 2 * chains }, (_, i) => program.copy(program.constant(i)));
  program.loop(turns, () => {
    for (const [i, x] of [...registers, ...registers].entries()) {
      if (arithmetic === "fused") program.mulAdd(one, one, x, x);
      else program.apply(i % 2 ? "mul" : "add", [x, one], x);
    }
  });
  // Storing the results keeps a Wasm compiler from dropping the loop.
  for (const [i, x] of registers.entries()) program.store({ base: out, offset: 64 * (i + 1) }, x);

  const kernel = machine.install(program.instructions);
  const { address } = new Heap(machine).allocate(1024);
  const { buffer, byteOffset } = machine.floats(address, 6);
  new Float64Array(buffer, byteOffset, 3).set([TURNS, address, 1]);
  const flops = TURNS * 4 * chains * machine.lanes * (arithmetic === "fused" ? 2 : 1);
  return { contender: timed(() => machine.run(kernel, address)), flops };
}
