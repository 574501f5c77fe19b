/** A function, compiled for one set of arguments' shapes. */
import type { View } from "../backend.ts";
import { whileRecording } from "../gradients/grad.ts";
import { rowMajor, type Strides } from "../shape.ts";
import type { Storage, Tensor } from "../tensor.ts";
import { linkBranches } from "./branches.ts";
import { changeBetween } from "./compare.ts";
import { mapNested } from "./nested.ts";
import { linesOf, linesOfViews } from "./print.ts";
import { type Memory, Routine, tensorIn } from "./routine.ts";
import type { Step } from "./steps.ts";
import { type Gradient, type Outer, type Trace, trace } from "./trace.ts";

type AnyFunction = (...args: never[]) => unknown;

/** Recording costs more than running uncompiled, so it cannot be done again at every call. */
const MOST_CALLS_BETWEEN_CHECKS = 256;

interface BackwardPass extends Pick<Gradient, "seed" | "flows"> {
  routine: Routine;
}

const viewsOf = ({ results }: Trace): View<number>[] =>
  results.flatMap((result) => ("view" in result ? result.view : []));

function backwardPassOf(traced: Trace): BackwardPass {
  const { steps, seed, flows } = traced.gradient as Gradient;
  const wanted = new Set(flows.map(({ view }) => view.buffer));
  return { seed, flows, routine: new Routine(traced, steps, seed + 1, wanted) };
}

/** With no `backward` steps, only the forward pass. */
function listing(traced: Trace, forward: Step[], backward?: Step[]): string[] {
  const lines = [...linesOf(forward), ...linesOfViews("results", viewsOf(traced))];
  if (!backward || !traced.gradient) return lines;
  const { seed, flows } = traced.gradient;
  const gradients = linesOfViews(
    "gradients",
    flows.map(({ view }) => view),
  );
  return [...lines, `backward, from the gradient t${seed}:`, ...linesOf(backward), ...gradients];
}

export class Replayer {
  readonly #f: AnyFunction;
  readonly #trace: Trace;
  readonly #forward: Routine;
  /** By the strides of the result's gradient. */
  readonly #backward = new Map<string, BackwardPass>();
  /** The buffers that a call keeps for its backward pass. */
  readonly #saved: number[] = [];
  #calls = 0;
  #nextCheck = 2;

  constructor(f: AnyFunction, args: unknown[], tensors: number) {
    this.#f = f;
    this.#trace = trace(f, args);
    const { gradient, results, steps } = this.#trace;
    if (gradient) {
      const pass = backwardPassOf(this.#trace);
      const { view } = results[gradient.root] as { view: View<number> };
      this.#backward.set(String(rowMajor(view.shape)), pass);
      this.#saved = [view.buffer, ...pass.routine.given.filter((each) => each !== gradient.seed)];
    }
    const wanted = new Set([...viewsOf(this.#trace).map(({ buffer }) => buffer), ...this.#saved]);
    this.#forward = new Routine(this.#trace, steps, tensors, wanted);
  }

  /** Whether modes, slots and the tensors that it closed over are as they were. */
  holds(): boolean {
    return this.#trace.watched.every(({ read, value }) => read() === value);
  }

  /** The passes took its inputs to lie apart, which matters if it writes into one. */
  writesSharedMemory(tensors: Tensor[]): boolean {
    const { changed } = this.#forward;
    if (changed.length === 0) return false;
    const { borrowed } = this.#trace;
    const uses = new Map<Storage, number>();
    for (const storage of [...tensors.map((x) => x.storage), ...borrowed.values()]) {
      uses.set(storage, 1 + (uses.get(storage) ?? 0));
    }
    return changed.some(
      (buffer) => uses.get(borrowed.get(buffer) ?? tensors[buffer].storage) !== 1,
    );
  }

  call(args: unknown[], tensors: Tensor[]): unknown {
    if (++this.#calls >= this.#nextCheck) {
      this.#traceAgain(args);
      this.#nextCheck = this.#calls + Math.min(this.#calls, MOST_CALLS_BETWEEN_CHECKS);
    }

    const memory: Memory = new Map(tensors.entries());
    this.#forward.run(memory);
    const { results, gradient, nesting } = this.#trace;
    const find = (outer: Outer): Tensor => (typeof outer === "number" ? tensors[outer] : outer);
    const made = results.map((x) => ("view" in x ? tensorIn(memory, x.view) : find(x.outer)));
    if (gradient) {
      const saved = this.#saved.map((buffer) => memory.get(buffer) as Tensor);
      const targets = gradient.flows.map(({ to }) => find(to));
      const rule = this.#ruleFor(mapNested(args, (each) => each) as unknown[], saved);
      linkBranches(made[gradient.root], gradient.branches, targets, rule, saved);
    }
    return mapNested(nesting, (position) => made[position as number]);
  }

  explain(): { before: string; after: string } {
    const { steps, gradient } = this.#trace;
    const [pass] = this.#backward.values();
    return {
      before: listing(this.#trace, steps, gradient?.steps).join("\n"),
      after: listing(this.#trace, this.#forward.plan.steps, pass?.routine.plan.steps).join("\n"),
    };
  }

  #ruleFor(args: unknown[], saved: Tensor[]): (grad: Tensor) => Tensor[] {
    const versionOf = (): number => saved.reduce((sum, x) => sum + x.storage.version, 0);
    const version = versionOf();
    return (grad) => {
      if (version !== versionOf()) {
        throw new Error("backward: a tensor that a compiled function needs was changed in place");
      }
      const { seed, flows, routine } = this.#backward.getOrInsertComputed(String(grad.stride), () =>
        backwardPassOf(whileRecording(() => this.#traceAgain(args, grad.stride))),
      );
      // From the seed on, each backward pass numbers its buffers in its own way.
      const memory: Memory = new Map();
      for (const [i, buffer] of this.#saved.entries())
        if (buffer < seed) memory.set(buffer, saved[i]);
      routine.run(memory.set(seed, grad));
      return flows.map(({ view }) => tensorIn(memory, view));
    };
  }

  /** Throws unless the function still does what was recorded. */
  #traceAgain(args: unknown[], seed?: Strides): Trace {
    const traced = trace(this.#f, args, seed);
    const change = changeBetween(this.#trace, traced, !seed);
    if (!change) return traced;
    this.#nextCheck = 0;
    throw new Error(
      `compile: the function no longer does what was recorded: ${change}. It closes over ` +
        "something that has changed. Pass that as an argument, in a tensor if it changes often",
    );
  }
}
