/**
 * On a CPU, most of a small op's time goes into choosing its loops and kernel. A tape holds those
 * choices as bare kernel calls. Only the addresses in them change from one replay to the next.
 */
import type { Input, View } from "../backend.ts";
import type { CpuBackend } from "../backends/cpu/backend.ts";
import { Heap } from "../backends/cpu/heap.ts";
import type { Span } from "../backends/cpu/machine.ts";
import type { Calls } from "../backends/cpu/team.ts";
import { allocate } from "../plumbing/allocate.ts";
import { follow, type Place, type Plan } from "./plan.ts";
import { perform, type Step } from "./steps.ts";

const LINE = 64;

/** Pretended memory, to find out where in one block each short-lived buffer can lie. */
class Arena extends Heap {
  floats = 0;

  constructor(readonly start: number) {
    super({ claim: () => ({ address: start, bytes: Number.MAX_SAFE_INTEGER - start }) });
  }

  override allocate(floats: number): Span {
    const span = super.allocate(floats);
    this.floats = Math.max(this.floats, (span.address + span.bytes - this.start) / 4);
    return span;
  }
}

/** Block 0 is the arena, and the kept buffers follow. Block i is taken to begin at `startOf(i)`. */
function rehearse(device: CpuBackend, plan: Plan, startOf: (block: number) => number) {
  const arena = new Arena(startOf(0));
  const kept = plan.kept.map((_, i) => ({
    buffer: { address: startOf(1 + i), bytes: 0 },
    offset: 0,
  }));
  const lend = (size: number) => {
    const buffer = arena.allocate(size);
    return { buffer, free: () => arena.free(buffer) };
  };
  const visit = (step: Step, inputs: Input<Span>[], outputs: View<Span>[]): void => {
    if (step.op === "write" || step.op === "draw") {
      // These copy from JavaScript, so they are made at each replay, wherever the buffer then lies.
      device.team.inTurn([outputs[0].buffer.address], ([address]) =>
        perform(device, step, [], [{ ...outputs[0], buffer: { address, bytes: 0 } }]),
      );
    } else perform(device, step, inputs, outputs);
  };
  const calls = device.team.record(arena, () => follow(plan, kept, lend, visit));
  return { calls, floats: arena.floats };
}

export class Tape {
  readonly #calls: Calls<Float64Array>;
  readonly #floats: number;
  /** Three numbers for each word that is an address: its position, its block and its bytes into that. */
  readonly #addresses: Float64Array;

  /** Rehearsing twice, with each block moved by another amount, shows what points into which. */
  constructor(
    readonly device: CpuBackend,
    plan: Plan,
  ) {
    const { calls, floats } = rehearse(device, plan, () => LINE);
    const moved = rehearse(device, plan, (block) => LINE * (2 + block)).calls.words;
    const addresses: number[] = [];
    calls.words.forEach((word, position) => {
      const block = (moved[position] - word) / LINE - 1;
      if (block >= 0) addresses.push(position, block, word - LINE);
    });
    this.#calls = { ...calls, words: Float64Array.from(calls.words) };
    this.#addresses = Float64Array.from(addresses);
    this.#floats = floats;
  }

  replay(kept: Place<Span>[]): void {
    const arena = allocate(this.device, this.#floats);
    const starts = [(arena.buffer as Span).address];
    for (const { buffer, offset } of kept) starts.push(buffer.address + 4 * offset);
    const [{ words }, addresses] = [this.#calls, this.#addresses];
    for (let i = 0; i < addresses.length; i += 3) {
      words[addresses[i] | 0] = starts[addresses[i + 1] | 0] + addresses[i + 2];
    }
    try {
      this.device.team.replay(this.#calls);
    } finally {
      arena.free();
    }
  }
}
