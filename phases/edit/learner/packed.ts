/**
 * Parameters laid end to end in one tensor. A step here takes a fraction of a millisecond, so it
 * pays to clip and update them all at once, and not one small tensor at a time.
 */
import { cat, type Tensor } from "../../../engine/mod.ts";

export function pack(parts: Record<string, Tensor>): Tensor {
  const flattened = Object.values(parts).map((part) => part.reshape([-1]));
  return cat(flattened, 0);
}

export class Packed<Name extends string> {
  /** What the optimiser updates. */
  readonly flat: Tensor;
  /** What the model computes with: views of `flat`, each with a gradient of its own. */
  readonly parts: Record<Name, Tensor>;

  constructor(firstValues: Record<Name, Tensor>) {
    const named = Object.entries<Tensor>(firstValues);
    const values = pack(firstValues);
    let end = 0;
    const views = named.map(([name, part]) => {
      end += part.numel();
      const view = values.narrow(0, end - part.numel(), part.numel()).reshape(part.shape);
      return [name, view.requiresGrad_()];
    });
    this.parts = Object.fromEntries(views);
    this.flat = values.detach().requiresGrad_();
  }

  /** Takes the parts' gradients away from them, laid out like `flat`. */
  takeGradient(): Tensor {
    const gradients = Object.values<Tensor>(this.parts).map((part) => {
      if (!part.grad) throw new Error("a parameter got no gradient");
      return part.grad.reshape([-1]);
    });
    for (const part of Object.values<Tensor>(this.parts)) part.grad = undefined;
    return cat(gradients, 0);
  }
}
