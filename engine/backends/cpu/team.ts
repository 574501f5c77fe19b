/**
 * Runs kernel calls, on several threads when there is enough work. Threads divide the outputs
 * and never a sum, so their number cannot change a bit of the result.
 */
import type { Arithmetic } from "../arithmetic.ts";
import { type Axis, advance } from "../axes.ts";
import type { Heap } from "./heap.ts";
import type { Machine } from "./machine.ts";
import { createMailbox, MAILBOX_FLOATS, type Mailbox } from "./mailbox.ts";
import { Program } from "./program.ts";

/** Below this many cycles of work a thread, handing it over costs more than it saves. */
const LEAST_SHARE = 8000;

/** Enough for the largest block of a product, or of attention. */
const SCRATCH_FLOATS = 3 << 17;

interface Member {
  mailbox: Mailbox;
  scratch?: number;
}

/** A call that is to be made later, by the thread with this part: of a kernel, or of a function. */
export interface TapedCall {
  part: number;
  kernel: number | ((args: readonly number[]) => void);
  args: number[];
}

export class Team {
  threads = 1;
  /** That of the kernels compiled from now on. */
  arithmetic: Arithmetic = "fused";
  /** Where a planner gets memory that it gives back before it returns. */
  temporaries: Heap;
  /** This thread first, then the helpers, which start when they are first needed. */
  readonly #members: Member[] = [];
  #part = 0;
  #tape: TapedCall[] | undefined;

  constructor(
    readonly machine: Machine,
    readonly heap: Heap,
  ) {
    this.temporaries = heap;
    this.#member(0);
  }

  /** The position, in floats, of private room for the part being planned. */
  scratch(): number {
    const member = this.#members[this.#part];
    member.scratch ??= this.heap.allocate(SCRATCH_FLOATS).address / 4;
    return member.scratch;
  }

  compile(write: (program: Program) => void): number {
    const program = new Program(this.machine.lanes, this.arithmetic);
    write(program);
    return this.machine.install(program.instructions);
  }

  call(kernel: number, args: readonly number[]): void {
    const { mailbox } = this.#members[this.#part];
    if (this.#tape) this.later(kernel, args);
    else if (this.#part === 0) mailbox.call(kernel, args);
    else mailbox.add(kernel, args);
  }

  /** The calls that `plan` would make, with its temporaries in `arena`. None is made. */
  record(arena: Heap, plan: () => void): TapedCall[] {
    this.#tape = [];
    this.temporaries = arena;
    try {
      plan();
      return this.#tape;
    } finally {
      this.#tape = undefined;
      this.temporaries = this.heap;
    }
  }

  /** Adds a call to those being recorded. */
  later(kernel: TapedCall["kernel"], args: readonly number[]): void {
    this.#tape?.push({ part: this.#part, kernel, args: [...args] });
  }

  replay(calls: readonly TapedCall[]): void {
    for (const { part, kernel, args } of calls) {
      if (part !== this.#part) this.#members[this.#part].mailbox.post();
      this.#part = part;
      if (typeof kernel === "number") this.call(kernel, args);
      else kernel(args);
    }
  }

  /**
   * Cuts one of `candidates` into a part per thread, and has `plan` make each part's calls.
   * `plan` gets its own copy of the axes, and where the arrays start.
   */
  divide(
    cycles: number,
    axes: Axis[],
    candidates: (axis: Axis) => boolean,
    starts: number[],
    plan: (axes: Axis[], starts: number[]) => void,
  ): void {
    const parts = Math.min(this.threads, Math.floor(cycles / LEAST_SHARE));
    const axis = parts > 1 ? chooseAxis(axes.filter(candidates), parts) : undefined;
    if (!axis) {
      plan([...axes], starts);
      return;
    }
    const grain = axis.length >= 32 * parts ? 16 : 1; // Whole cache lines, where that is affordable.
    const share = Math.ceil(axis.length / parts / grain) * grain;
    const used = Math.ceil(axis.length / share);
    try {
      for (let part = used - 1; part >= 0; part--) {
        const { mailbox } = this.#member(part);
        const length = Math.min(share, axis.length - part * share);
        const own = axes.map((each) => (each === axis ? { length, steps: axis.steps } : each));
        this.#part = part;
        plan(own, advance(starts, axis, part * share));
        mailbox.post();
      }
    } finally {
      this.#part = 0;
      const meet = (): void => {
        for (const { mailbox } of this.#members.slice(1, used)) mailbox.finish();
      };
      if (this.#tape) this.later(meet, []);
      else meet();
    }
  }

  close(): void {
    for (const { mailbox } of this.#members) mailbox.close();
  }

  #member(part: number): Member {
    while (this.#members.length <= part) {
      const helped = this.#members.length > 0;
      const span = this.heap.allocate(helped ? MAILBOX_FLOATS : 1024);
      this.#members.push({ mailbox: createMailbox(this.machine, span, helped) });
    }
    return this.#members[part];
  }
}

/** The outermost axis that divides evenly enough, or else the longest. */
function chooseAxis(axes: Axis[], parts: number): Axis | undefined {
  const even = axes.find(({ length }) => length % parts === 0 || length >= 8 * parts);
  return even ?? axes.toSorted((a, b) => b.length - a.length)[0];
}
