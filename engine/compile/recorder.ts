/** A back end that computes nothing, and writes down what it is asked to do. */
import {
  type AttentionRule,
  type Backend,
  backend,
  type FusedAttention,
  type Input,
  type View,
} from "../backend.ts";
import type { Fold, Formula } from "../formula.ts";
import { type Draw, type Recording, refuseToRecord } from "../plumbing/recording.ts";
import type { Storage, Tensor } from "../tensor.ts";
import { factsOf } from "./formulas.ts";
import { type Call, isView, type Step } from "./steps.ts";

type Named = View<number>;

const FILLED = { forward: ["result", "shift", "total"], backward: ["dq", "dk", "dv"] };

/** A gradient rule is handed more than it reads, and what it does not read need not be kept. */
function onlyRead(formula: Formula, inputs: Input<number>[]): Input<number>[] {
  const { reads } = factsOf(formula);
  return inputs.map((input, position) => (reads.has(position) ? input : 0));
}

export class Recorder implements Backend<number>, Recording {
  readonly name = "compile";
  readonly description = "a recording";
  // It offers just what the real back end does, so that ops take the same way.
  readonly arithmetic: Backend["arithmetic"];
  readonly readsHalves: boolean | undefined;
  readonly attention: FusedAttention<number> | undefined;
  readonly scatter: Backend<number>["scatter"];
  readonly order: Backend<number>["order"];

  steps: Step[] = [];
  /** The floats in each buffer. */
  readonly sizes: number[] = [];
  /** The memory from outside that the function has used, and the buffers that stand for it. */
  readonly borrowed = new Map<Storage, number>();
  readonly made = new Set<object>();
  readonly watched = new Map<object, { read(): unknown; value: unknown }>();

  constructor(readonly device: Backend) {
    const { attention, scatter, order } = device;
    this.arithmetic = device.arithmetic;
    this.readsHalves = device.readsHalves;
    this.attention = attention && {
      suits: (queries, width) => attention.suits(queries, width),
      forward: (views, rule) => this.#attend("forward", views, rule),
      backward: (views, rule) => this.#attend("backward", views, rule),
    };
    this.scatter =
      scatter &&
      ((source, axis, index, out) => this.#add({ op: "scatter", axis }, [source, index], out));
    this.order =
      order &&
      ((source, axis, descending, out) =>
        this.#add({ op: "order", axis, descending }, [source], out));
  }

  allocate(size: number): number {
    return this.sizes.push(size) - 1;
  }

  free(): void {}

  write(buffer: number, values: Float32Array): void {
    this.#add({ op: "write", values: values.slice() }, [], this.#whole(buffer));
  }

  draw(buffer: number, draw: Draw): void {
    this.#add({ op: "draw", ...draw }, [], this.#whole(buffer));
  }

  read(): never {
    throw refuseToRecord("read");
  }

  map(formula: Formula, inputs: Input<number>[], out: Named): void {
    this.#add({ op: "map", formula }, onlyRead(formula, inputs), out);
  }

  reduce(fold: Fold, formula: Formula, inputs: Input<number>[], axis: number, out: Named): void {
    const read = onlyRead(formula, inputs);
    this.#add({ op: "reduce", formula, fold, axis }, read.some(isView) ? read : inputs, out);
  }

  matmul(a: Named, b: Named, out: Named): void {
    this.#add({ op: "matmul" }, [a, b], out);
  }

  gather(source: Named, axis: number, index: Named, out: Named): void {
    this.#add({ op: "gather", axis }, [source, index], out);
  }

  scatterAdd(source: Named, axis: number, index: Named, out: Named): void {
    this.#add({ op: "scatterAdd", axis }, [source, index], out);
  }

  watch(owner: object, read: () => unknown): void {
    if (!this.made.has(owner)) this.watched.getOrInsert(owner, { read, value: read() });
  }

  use(x: Tensor): number | undefined {
    if (backend() !== this || x.storage.backend !== this.device) return undefined;
    this.watch(x, () => (x.released ? "released" : x.requiresGrad));
    return this.borrowed.getOrInsertComputed(x.storage, () => this.allocate(0));
  }

  #add(call: Call, inputs: Input<number>[], ...outputs: Named[]): void {
    this.steps.push({ ...call, inputs, outputs });
  }

  #whole(buffer: number): Named {
    return { buffer, shape: [this.sizes[buffer]], stride: [1], offset: 0 };
  }

  #attend(pass: "forward" | "backward", views: Record<string, Named>, rule: AttentionRule): void {
    const read = Object.keys(views).filter((name) => !FILLED[pass].includes(name));
    const [inputs, outputs] = [read, FILLED[pass]].map((names) => names.map((name) => views[name]));
    this.#add(
      { op: "attention", pass, names: [...read, ...FILLED[pass]], rule },
      inputs,
      ...outputs,
    );
  }
}
