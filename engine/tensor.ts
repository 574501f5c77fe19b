/** A tensor is a strided view of a back end's buffer, and remembers the op that made it. */
import { type Backend, backend } from "./backend.ts";
import { Resource, releasedError } from "./memory.ts";
import { rowMajor, type Shape, type Strides, sizeOf } from "./shape.ts";

export class Storage extends Resource {
  /** Counts writes in place, so that a gradient never reads a value that has since changed. */
  version = 0;

  constructor(
    readonly backend: Backend,
    readonly buffer: unknown,
  ) {
    super();
  }

  protected override free(): void {
    this.backend.free(this.buffer);
  }
}

/** From the gradient of an op's result to those of its inputs; false where none is needed. */
export type Backward = (grad: Tensor) => readonly (Tensor | false)[];

export interface Origin {
  readonly inputs: readonly Operand[];
  readonly backward: Backward;
  /** The sum of the versions of the result and inputs when the op ran. */
  readonly version: number;
}

export type Operand = Tensor | number;

/** Float32 values. `methods.ts` adds every op as a method. */
export class Tensor extends Resource {
  requiresGrad = false;
  #origin: Origin | undefined;
  #grad: Tensor | undefined;

  constructor(
    readonly storage: Storage,
    readonly shape: Shape,
    readonly stride: Strides = rowMajor(shape),
    readonly offset = 0,
  ) {
    super();
    this.hold(storage);
  }

  get ndim(): number {
    return this.shape.length;
  }

  numel(): number {
    return sizeOf(this.shape);
  }

  isContiguous(): boolean {
    for (let axis = this.ndim - 1, step = 1; axis >= 0; step *= this.shape[axis--]) {
      if (this.shape[axis] > 1 && this.stride[axis] !== step) return false;
    }
    return true;
  }

  requiresGrad_(requiresGrad = true): this {
    this.requiresGrad = requiresGrad;
    return this;
  }

  /** What `backward` has added up for this leaf. It lives until replaced, or as long as the leaf. */
  get grad(): Tensor | undefined {
    return this.#grad;
  }

  set grad(next: Tensor | undefined) {
    this.exchange(this.#grad, next);
    this.#grad = next;
  }

  /** The op that made this tensor; undefined for a leaf. */
  get origin(): Origin | undefined {
    return this.#origin;
  }

  /** Joins the graph. `saved` names any other tensors that the backward rule reads. */
  link(origin: Origin, saved: readonly Tensor[]): void {
    this.#origin = origin;
    this.requiresGrad = true;
    for (const input of origin.inputs) if (input instanceof Tensor) this.hold(input);
    for (const tensor of saved) this.hold(tensor);
  }

  /** The same memory under another layout, outside the graph. */
  asStrided(shape: Shape, stride: Strides, offset = this.offset): Tensor {
    if (this.released) throw releasedError();
    return new Tensor(this.storage, shape, stride, offset);
  }

  detach(): Tensor {
    return this.asStrided(this.shape, this.stride);
  }
}

/** A tensor with arbitrary contents, for a primitive to fill. */
export function empty(shape: Shape, device: Backend = backend()): Tensor {
  return new Tensor(new Storage(device, device.allocate(sizeOf(shape))), shape);
}

export function shapeOf(operand: Operand): Shape {
  return typeof operand === "number" ? [] : operand.shape;
}

export function needsGrad(operand: Operand): operand is Tensor {
  return typeof operand !== "number" && operand.requiresGrad;
}
