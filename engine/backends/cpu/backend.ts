/** The `wasm` and `native` back ends: the same kernels and plans, on different machines. */
import type { Backend, Input, View } from "../../backend.ts";
import type { Fold, Formula } from "../../formula.ts";
import type { Arithmetic } from "../arithmetic.ts";
import { carriesErrors, scatterAdd } from "../indexing.ts";
import { Attention } from "./attention.ts";
import { Blocks } from "./blocks.ts";
import { Formulas } from "./formulas.ts";
import { Heap } from "./heap.ts";
import { LONGEST_ARRAY, partsOf, reachOf } from "./large-views.ts";
import { LookUps } from "./look-ups.ts";
import type { Machine, Span, Target } from "./machine.ts";
import { order } from "./order.ts";
import { Products } from "./products.ts";
import { openMachine } from "./targets.ts";
import { Team } from "./team.ts";

/** The planners of one arithmetic, which keep the kernels that they have compiled for it. */
function plannersFor(team: Team) {
  const formulas = new Formulas(team);
  const blocks = new Blocks(team, formulas);
  const [products, attention] = [new Products(blocks), new Attention(blocks)];
  return { formulas, products, attention, lookUps: new LookUps(formulas) };
}

export class CpuBackend implements Backend<Span> {
  readonly name: string;
  readonly description: string;
  readonly readsHalves = true;
  readonly team: Team;
  readonly #planners: Record<Arithmetic, ReturnType<typeof plannersFor>>;
  #closed = false;

  constructor(target: Target) {
    const machine = openMachine(target);
    this.name = target.name;
    this.description = machine.description;
    this.team = new Team(machine, new Heap(machine));
    this.#planners = { fused: plannersFor(this.team), separate: plannersFor(this.team) };
  }

  get arithmetic(): Arithmetic {
    return this.team.arithmetic;
  }

  get attention(): Attention {
    return this.#planners[this.arithmetic].attention;
  }

  get machine(): Machine {
    return this.team.machine;
  }

  allocate(size: number): Span {
    return this.team.heap.allocate(size);
  }

  free(buffer: Span): void {
    this.team.heap.free(buffer);
  }

  /** The buffer's own memory, not a copy. */
  floats({ address, bytes }: Span, offset = 0, size = bytes / 4): Float32Array {
    if (this.#closed) throw new Error(`This tensor's ${this.name} back end has been closed`);
    if (size > LONGEST_ARRAY) {
      throw new RangeError(
        `JavaScript can see only 4 GiB of a tensor at once, and not ${size} floats. Ops have no ` +
          "such limit, but to read or sort it, take a part with narrow or split.",
      );
    }
    return this.machine.floats(address + 4 * offset, size);
  }

  peek(buffer: Span, position: number): number {
    return this.floats(buffer, position, 1)[0];
  }

  write(buffer: Span, values: Float32Array): void {
    this.floats(buffer, 0, values.length).set(values);
  }

  async read(buffer: Span, offset: number, size: number): Promise<Float32Array> {
    return this.floats(buffer, offset, size).slice();
  }

  map(formula: Formula, inputs: Input<Span>[], out: View<Span>): void {
    this.#planners[this.arithmetic].formulas.map(formula, inputs, out);
  }

  reduce(fold: Fold, formula: Formula, inputs: Input<Span>[], axis: number, out: View<Span>): void {
    this.#planners[this.arithmetic].formulas.reduce(fold, formula, inputs, axis, out);
  }

  matmul(a: View<Span>, b: View<Span>, out: View<Span>): void {
    this.#planners[this.arithmetic].products.matmul(a, b, out);
  }

  gather(source: View<Span>, axis: number, index: View<Span>, out: View<Span>): void {
    this.#planners[this.arithmetic].lookUps.run("gather", source, axis, index, out);
  }

  scatter(source: View<Span>, axis: number, index: View<Span>, out: View<Span>): void {
    this.#planners[this.arithmetic].lookUps.run("scatter", out, axis, index, source);
  }

  scatterAdd(source: View<Span>, axis: number, index: View<Span>, out: View<Span>): void {
    if (!carriesErrors(index, axis)) {
      this.#planners[this.arithmetic].lookUps.run("scatterAdd", out, axis, index, source);
      return;
    }
    // Carrying takes float64, which kernels do not have.
    for (const part of partsOf(out, axis, index, source)) {
      this.#onHost(part, ([table, indices, list]) => scatterAdd(list, axis, indices, table));
    }
  }

  order(source: View<Span>, axis: number, descending: boolean, out: View<Span>): void {
    this.#onHost([source, out], ([from, to]) => order(from, axis, descending, to));
  }

  close(): void {
    this.#closed = true;
    this.team.close();
    this.machine.close();
  }

  /** Runs a loop in JavaScript on the views' own memory. */
  #onHost(views: View<Span>[], loop: (views: View<Float32Array>[]) => void): void {
    const addresses = views.map(({ buffer }) => buffer.address);
    this.team.inTurn(addresses, (now) => {
      const arrayOf = (view: View<Span>, i: number): View<Float32Array> => {
        const buffer = this.floats({ address: now[i], bytes: 0 }, view.offset, reachOf(view));
        return { buffer, shape: view.shape, stride: view.stride, offset: 0 };
      };
      loop(views.map(arrayOf));
    });
  }
}
