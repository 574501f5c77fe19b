/**
 * On a CPU, most of a small op's time goes into choosing its loops and kernel. A tape holds those
 * choices as bare kernel calls. Only the addresses in them change from one replay to the next.
 */
import type { Input, View } from "../backend.ts";
import type { CpuBackend } from "../backends/cpu/backend.ts";
import { Heap } from "../backends/cpu/heap.ts";
import type { Span } from "../backends/cpu/machine.ts";
import type { TapedCall } from "../backends/cpu/team.ts";
import { allocate } from "../plumbing/allocate.ts";
import { follow, type Place, type Plan } from "./plan.ts";
import { perform, type Step } from "./steps.ts";

/** The other steps are loops in JavaScript. */
const HAVE_KERNELS = ["map", "reduce", "matmul", "attention"];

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

/** Such a step goes on the tape as a function, whose arguments are the addresses of its views. */
function tapeLoop(device: CpuBackend, step: Step, views: View<Span>[]): void {
  const moved = views.map((view) => ({ ...view, buffer: { ...view.buffer } }));
  const [inputs, outputs] = [moved.slice(0, -1), moved.slice(-1)];
  const loop = (addresses: readonly number[]): void => {
    for (const [i, { buffer }] of moved.entries()) buffer.address = addresses[i];
    perform(device, step, inputs, outputs);
  };
  const addresses = views.map(({ buffer }) => buffer.address);
  device.team.later(loop, addresses);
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
    if (HAVE_KERNELS.includes(step.op)) perform(device, step, inputs, outputs);
    else tapeLoop(device, step, [...(inputs as View<Span>[]), ...outputs]);
  };
  const calls = device.team.record(arena, () => follow(plan, kept, lend, visit));
  return { calls, floats: arena.floats };
}

export class Tape {
  readonly #calls: TapedCall[];
  readonly #floats: number;
  /** The arguments that are addresses: each lies `bytes` into a block. */
  readonly #addresses: { args: number[]; position: number; block: number; bytes: number }[] = [];

  /** Rehearsing twice, with each block moved by another amount, shows what points into which. */
  constructor(
    readonly device: CpuBackend,
    plan: Plan,
  ) {
    const { calls, floats } = rehearse(device, plan, () => LINE);
    const moved = rehearse(device, plan, (block) => LINE * (2 + block)).calls;
    calls.forEach(({ args }, call) => {
      args.forEach((arg, position) => {
        const block = (moved[call].args[position] - arg) / LINE - 1;
        if (block >= 0) this.#addresses.push({ args, position, block, bytes: arg - LINE });
      });
    });
    this.#calls = calls;
    this.#floats = floats;
  }

  replay(kept: Place<Span>[]): void {
    const arena = allocate(this.device, this.#floats);
    const starts = [(arena.buffer as Span).address];
    for (const { buffer, offset } of kept) starts.push(buffer.address + 4 * offset);
    for (const { args, position, block, bytes } of this.#addresses) {
      args[position] = starts[block] + bytes;
    }
    try {
      this.device.team.replay(this.#calls);
    } finally {
      arena.free();
    }
  }
}
