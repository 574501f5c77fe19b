// Each native emitter of this machine against the interpreter. arm.slow.test.ts runs this file on NEON.
import { expect, test } from "bun:test";
import { VECTORS } from "../../engine/backends/cpu/instruction-sets.ts";
import { nativeMachine, nativeWidths } from "../../engine/backends/cpu/native-machine.ts";
import { interpret } from "./interpreter.ts";
import { randomProgram } from "./random-program.ts";

const CROWDS = [
  { where: "in registers", vectors: 3, integers: 2, runs: 6 },
  { where: "partly on the stack", vectors: 45, integers: 40, runs: 20 },
  { where: "far down the stack", vectors: 4300, integers: 40, runs: 1 },
];

for (const lanes of nativeWidths()) {
  const name = `${VECTORS[lanes].description} runs every instruction, with variables $where`;
  test.each(CROWDS)(name, ({ runs, ...crowd }) => {
    const machine = nativeMachine(lanes);
    const { address } = machine.claim(1 << 20);
    for (let seed = 0; seed < runs; seed++) {
      const { program, memory } = randomProgram(lanes, seed, crowd);
      const { buffer, byteOffset } = machine.floats(address, 4);
      new Float64Array(buffer, byteOffset, 2).set([address + 64, 0.1]);
      const actual = machine.floats(address + 64, memory.length);
      actual.set(memory);
      machine.run(machine.install(program.instructions), address);
      interpret(program, [0, 0.1], memory);
      const at = memory.findIndex((x, i) => !Object.is(x, actual[i]));
      expect({ seed, at, value: actual[at] }).toEqual({ seed, at: -1, value: memory[at] });
    }
    machine.close();
  });
}
