/** A tensor is a strided view of a back end's buffer, and remembers the op that made it. */
import { type Backend, backend } from "./backend.ts";
import { Resource, releasedError } from "./memory.ts";
import { allocate } from "./plumbing/allocate.ts";
import { recording, refuseToRecord } from "./plumbing/recording.ts";
import { rowMajor, type Shape, type Strides, sizeOf } from "./shape.ts";

/** From the gradient of an op's result to those of its inputs; false where none is needed. */
export type Backward = (grad: Tensor) => readonly (Tensor | false)[];

/** What an op may tell `differentiable` besides its rule. */
export interface OpNotes {
  /** For printing, drawing and error messages. */
  readonly name?: string;
  /** Tensors that the rule reads, other than the result and the inputs. They are kept alive. */
  readonly saved?: readonly Tensor[];
  /** The same op composed of others. An op that saves tensors needs it for a second derivative. */
  readonly plain?: ((...inputs: never[]) => Tensor) | undefined;
}

/** The record of one op: a node of the graph. */
export interface Origin extends OpNotes {
  readonly name: string;
  readonly saved: readonly Tensor[];
  /** What the op was given. */
  readonly inputs: readonly Operand[];
  /** Its gradient rule. */
  readonly backward: Backward;
  /** The sum of the versions of the result and inputs when the op ran. */
  readonly version: number;
}

/** A tensor, or one number that stands for every element. */
export type Operand = Tensor | number;

/** Float32 values with a shape. Every op is also a method: `add(x, y)` is `x.add(y)`. */
export class Tensor extends Resource {
  /** Whether ops on this tensor are recorded. */
  requiresGrad = false;
  #origin: Origin | undefined;
  #grad: Tensor | undefined;

  constructor(
    /** The memory, which views share. */
    readonly storage: Storage,
    /** The length of each dim. */
    readonly shape: Shape,
    /** How many floats lie between neighbours along each dim. */
    readonly stride: Strides = rowMajor(shape),
    /** Where in the storage the first element is. */
    readonly offset = 0,
  ) {
    super();
    this.hold(storage);
  }

  /** The number of dims. */
  get ndim(): number {
    return this.shape.length;
  }

  /** The number of elements. */
  numel(): number {
    return sizeOf(this.shape);
  }

  /** Whether the elements lie in row-major order, without gaps. */
  isContiguous(): boolean {
    for (let axis = this.ndim - 1, step = 1; axis >= 0; step *= this.shape[axis--]) {
      if (this.shape[axis] > 1 && this.stride[axis] !== step) return false;
    }
    return true;
  }

  /** Marks a leaf as one whose `grad` is wanted, and gives it back. */
  requiresGrad_(requiresGrad = true): this {
    this.requiresGrad = requiresGrad;
    return this;
  }

  /** What `backward` has added up for this leaf. It lives until replaced, or as long as the leaf. */
  get grad(): Tensor | undefined {
    refuseToRecord("grad");
    return this.#grad;
  }

  set grad(next: Tensor | undefined) {
    refuseToRecord("grad");
    this.exchange(this.#grad, next);
    this.#grad = next;
  }

  /** The op that made this tensor; undefined for a leaf. */
  get origin(): Origin | undefined {
    return this.#origin;
  }

  /** Joins the graph, and keeps alive what the rule will read. `differentiable` calls it. */
  link(origin: Origin): void {
    this.#origin = origin;
    this.requiresGrad = true;
    for (const input of origin.inputs) if (input instanceof Tensor) this.hold(input);
    for (const tensor of origin.saved) this.hold(tensor);
  }

  /** The same memory under another layout, outside the graph. */
  asStrided(shape: Shape, stride: Strides, offset = this.offset): Tensor {
    if (this.released) throw releasedError();
    recording?.use(this);
    return new Tensor(this.storage, shape, stride, offset);
  }

  /** The same values and memory, outside the graph. */
  detach(): Tensor {
    return this.asStrided(this.shape, this.stride);
  }
}

/** A back end's buffer, which goes back to it when the last view does. */
export class Storage extends Resource {
  /** Counts writes in place, so that a gradient never reads a value that has since changed. */
  version = 0;

  constructor(
    readonly backend: Backend,
    readonly buffer: unknown,
    free?: () => void,
  ) {
    super(free);
  }
}

/** A tensor with arbitrary contents, for a primitive to fill. */
export function empty(shape: Shape, device: Backend = backend()): Tensor {
  const { buffer, free } = allocate(device, sizeOf(shape));
  return new Tensor(new Storage(device, buffer, free), shape);
}

export function shapeOf(op: string, operand: Operand): Shape {
  if (operand instanceof Tensor) return operand.shape;
  if (typeof operand === "number") return [];
  throw new TypeError(`${op} takes tensors and numbers, by position; wrap an array in tensor(…)`);
}

export function needsGrad(operand: Operand): operand is Tensor {
  return typeof operand !== "number" && operand.requiresGrad;
}
