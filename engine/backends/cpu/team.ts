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

/** Enough for a formula of 24 inputs under a fold. */
const MOST_ARGUMENTS = 128;

type Action = (addresses: ArrayLike<number> & Iterable<number>) => void;

/**
 * Calls that are to be made later. Each is its thread's part, its kernel, its number of arguments
 * and the arguments. A kernel of -1 stands for the next of the `actions`.
 */
export interface Calls<Words = number[]> {
  words: Words;
  actions: Action[];
}

export class Team {
  threads = 1;
  /** That of the kernels compiled from now on. */
  arithmetic: Arithmetic = "fused";
  /** Where a planner gets memory that it gives back before it returns. */
  temporaries: Heap;
  /** The arguments of the next call, where a kernel on this thread reads them. */
  readonly args: Float64Array;
  readonly #argsAddress: number;
  /** By part. Part 0 is this thread's, and so has no mailbox. Helpers start when first needed. */
  readonly #mailboxes: Mailbox[] = [];
  readonly #scratches: number[] = [];
  #part = 0;
  #tape: Calls | undefined;

  constructor(
    readonly machine: Machine,
    readonly heap: Heap,
  ) {
    this.temporaries = heap;
    this.#argsAddress = heap.allocate(2 * MOST_ARGUMENTS).address;
    const { buffer, byteOffset } = machine.floats(this.#argsAddress, 2 * MOST_ARGUMENTS);
    this.args = new Float64Array(buffer, byteOffset, MOST_ARGUMENTS);
  }

  /** The position, in floats, of private room for the part being planned. */
  scratch(): number {
    this.#scratches[this.#part] ??= this.heap.allocate(SCRATCH_FLOATS).address / 4;
    return this.#scratches[this.#part];
  }

  compile(write: (program: Program) => void): number {
    const program = new Program(this.machine.lanes, this.arithmetic);
    write(program);
    return this.machine.install(program.instructions);
  }

  call(kernel: number, args: readonly number[]): void {
    for (let i = 0; i < args.length; i++) this.args[i] = args[i];
    this.send(kernel, args.length);
  }

  /** `call`, for a planner that has written `count` arguments into `args` itself. */
  send(kernel: number, count: number): void {
    if (this.#tape) {
      this.#tape.words.push(this.#part, kernel, count);
      for (let i = 0; i < count; i++) this.#tape.words.push(this.args[i]);
    } else if (this.#part === 0) this.machine.run(kernel, this.#argsAddress);
    else this.#mailboxes[this.#part].add(kernel, this.args, count);
  }

  /** JavaScript between two calls. On a tape it waits its turn, and `addresses` may have moved. */
  inTurn(addresses: number[], action: Action): void {
    if (this.#tape) {
      this.#tape.actions.push(action);
      this.call(-1, addresses);
    } else action(addresses);
  }

  /** The calls that `plan` would make, with its temporaries in `arena`. None is made. */
  record(arena: Heap, plan: () => void): Calls {
    this.#tape = { words: [], actions: [] };
    this.temporaries = arena;
    try {
      plan();
      return this.#tape;
    } finally {
      this.#tape = undefined;
      this.temporaries = this.heap;
    }
  }

  replay({ words, actions }: Calls<Float64Array>): void {
    for (let at = 0, done = 0; at < words.length; ) {
      const part = words[at] | 0;
      const kernel = words[at + 1];
      const start = at + 3;
      at = start + (words[at + 2] | 0);
      if (part !== this.#part) this.#mailboxes[this.#part]?.post();
      this.#part = part;
      if (kernel < 0) actions[done++](words.subarray(start, at));
      else {
        for (let i = start; i < at; i++) this.args[i - start] = words[i];
        this.send(kernel, at - start);
      }
    }
  }

  /**
   * Cuts one of `candidates` into a part per thread, and has `plan` make each part's calls.
   * `plan` gets axes that it may use up, and where the arrays start.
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
      plan(axes, starts);
      return;
    }
    const grain = axis.length >= 32 * parts ? 16 : 1; // Whole cache lines, where that is affordable.
    const share = Math.ceil(axis.length / parts / grain) * grain;
    const used = Math.ceil(axis.length / share);
    try {
      for (let part = used - 1; part >= 0; part--) {
        if (part > 0) this.#mailboxes[part] ??= this.#startHelper();
        const length = Math.min(share, axis.length - part * share);
        const own = axes.map((each) => (each === axis ? { length, steps: axis.steps } : each));
        this.#part = part;
        plan(own, advance(starts, axis, part * share));
        this.#mailboxes[part]?.post();
      }
    } finally {
      this.#part = 0;
      this.inTurn([], () => {
        for (let part = 1; part < used; part++) this.#mailboxes[part]?.finish();
      });
    }
  }

  close(): void {
    for (const mailbox of this.#mailboxes) mailbox?.close();
  }

  #startHelper(): Mailbox {
    return createMailbox(this.machine, this.heap.allocate(MAILBOX_FLOATS));
  }
}

/** The outermost axis that divides evenly enough, or else the longest. */
function chooseAxis(axes: Axis[], parts: number): Axis | undefined {
  const even = axes.find(({ length }) => length % parts === 0 || length >= 8 * parts);
  return even ?? axes.toSorted((a, b) => b.length - a.length)[0];
}
