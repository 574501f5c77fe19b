/** Gives each variable of a program one home for its whole life: a register, or the stack. */
import type { Instruction, Value } from "./program.ts";

/** From the instruction that first sets a variable to the last one that may read it. */
interface Life {
  value: Value;
  start: number;
  end: number;
  /** The deepest loop that touches it. */
  depth: number;
}

function livesOf(instructions: Instruction[]): Life[] {
  const lives = new Map<Value, Life>();
  let now = 0;
  const visit = (block: Instruction[], depth: number): void => {
    for (const instruction of block) {
      now++;
      const at = "at" in instruction ? instruction.at : undefined;
      const out = "out" in instruction ? instruction.out : undefined;
      for (const value of [...instruction.args, at?.base, at?.index, out]) {
        if (!value) continue;
        const life = lives.getOrInsert(value, { value, start: now, end: now, depth });
        life.end = value === out ? now + 0.5 : now;
        life.depth = Math.max(life.depth, depth);
      }
      if (instruction.op !== "loop") continue;
      const entry = now;
      visit(instruction.body, depth + 1);
      now++;
      // What comes into a loop from outside is needed again on every turn.
      for (const life of lives.values()) if (life.start < entry && life.end > entry) life.end = now;
    }
  };
  visit(instructions, 0);
  return [...lives.values()];
}

/** Inner loops choose first, and short lives before long ones. A variable left out gets none. */
export function assignRegisters(
  instructions: Instruction[],
  available: Record<Value["kind"], readonly number[]>,
): Map<Value, number> {
  const lives = livesOf(instructions);
  lives.sort((a, b) => b.depth - a.depth || a.end - a.start - (b.end - b.start));
  const tenants = { integer: new Map<number, Life[]>(), vector: new Map<number, Life[]>() };
  const registers = new Map<Value, number>();
  for (const life of lives) {
    const tenantsOf = (register: number): Life[] =>
      tenants[life.value.kind].getOrInsert(register, []);
    const register = available[life.value.kind].find((candidate) =>
      tenantsOf(candidate).every((other) => other.end <= life.start || life.end <= other.start),
    );
    if (register === undefined) continue;
    tenantsOf(register).push(life);
    registers.set(life.value, register);
  }
  return registers;
}
