/** One direction of a compiled function, forward or backward: its steps after the passes. */
import { backend, type View } from "../backend.ts";
import { CpuBackend } from "../backends/cpu/backend.ts";
import type { Span } from "../backends/cpu/machine.ts";
import { allocate } from "../plumbing/allocate.ts";
import { viewOf } from "../primitives.ts";
import { empty, Tensor } from "../tensor.ts";
import { fuse } from "./fuse.ts";
import { follow, type Place, type Plan, plan } from "./plan.ts";
import { prune } from "./prune.ts";
import { perform, type Step } from "./steps.ts";
import { Tape } from "./tape.ts";
import type { Trace } from "./trace.ts";

/** For each buffer of one call, a tensor that begins where the buffer does. */
export type Memory = Map<number, Tensor>;

export function tensorIn(memory: Memory, { buffer, shape, stride, offset }: View<number>): Tensor {
  const start = memory.get(buffer) as Tensor;
  return start.asStrided(shape, stride, start.offset + offset);
}

export class Routine {
  readonly plan: Plan;
  /** The buffers from outside that it uses, and those of them that it writes in place. */
  readonly given: number[];
  readonly changed: number[];
  readonly #wanted: number[];
  readonly #trace: Trace;
  /** By thread count and arithmetic, on which the kernel calls depend. */
  readonly #tapes = new Map<string, Tape>();

  /** The buffers below `firstOwn` are there before it runs, and `wanted` must be there after. */
  constructor(trace: Trace, steps: Step[], firstOwn: number, wanted: Set<number>) {
    const isGiven = (buffer: number): boolean => buffer < firstOwn || trace.borrowed.has(buffer);
    const isKept = (buffer: number): boolean => isGiven(buffer) || wanted.has(buffer);
    this.plan = plan(fuse(prune(steps, isKept), isKept), trace.sizes, isKept);
    this.#trace = trace;
    this.#wanted = [...new Set([...this.plan.kept, ...wanted])];
    this.given = this.#wanted.filter(isGiven);
    const written = steps.flatMap(({ outputs }) => outputs.map(({ buffer }) => buffer));
    this.changed = [...new Set(written)].filter(isGiven);
  }

  /** Adds what it makes to `memory`. */
  run(memory: Memory): void {
    const { borrowed, sizes } = this.#trace;
    for (const buffer of this.#wanted) {
      if (memory.has(buffer)) continue;
      const storage = borrowed.get(buffer);
      memory.set(buffer, storage ? new Tensor(storage, []) : empty([sizes[buffer]]));
    }
    for (const buffer of this.changed) (memory.get(buffer) as Tensor).storage.version++;
    const kept = this.plan.kept.map((buffer) => viewOf(memory.get(buffer) as Tensor));

    const device = backend();
    if (device instanceof CpuBackend) {
      const key = `${device.team.threads} ${device.arithmetic}`;
      const tape = this.#tapes.getOrInsertComputed(key, () => new Tape(device, this.plan));
      tape.replay(kept as Place<Span>[]);
    } else {
      const lend = (size: number) => allocate(device, size);
      follow(this.plan, kept, lend, (...call) => perform(device, ...call));
    }
  }
}
