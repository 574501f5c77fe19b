/** A step here takes a fraction of a millisecond, so it pays to update all parameters at once. */
import { cat, type Tensor } from "../../../engine/mod.ts";
import { mapValues } from "../keys.ts";

export function pack(parts: Tensor[]): Tensor {
  const flattened = parts.map((part) => part.reshape([-1]));
  return cat(flattened, 0);
}

/**
 * Lays parameters end to end in `flat`, which is clipped and updated at once. The model computes
 * with `parts`: views of `flat`, each with a gradient of its own.
 */
export function packParameters<Parts extends Record<string, Tensor>>(firstValues: Parts) {
  const values = pack(Object.values(firstValues));
  let end = 0;
  const parts = mapValues(firstValues, (part) => {
    end += part.numel();
    const view = values.narrow(0, end - part.numel(), part.numel());
    return view.reshape(part.shape).requiresGrad_();
  });
  return { parts: parts as Parts, flat: values.detach().requiresGrad_() };
}

/** Takes the parts' gradients away from them, laid out like `flat`. */
export function takeGradient(parts: Tensor[]): Tensor {
  const gradients = parts.map(({ grad }) => grad).filter((grad) => grad !== undefined);
  if (gradients.length < parts.length) throw new Error("a parameter got no gradient");
  const flat = pack(gradients);
  for (const part of parts) part.grad = undefined;
  return flat;
}

/** A batch's rows of `table`, or with no batch, all of them. */
export const rowsOf = (table: Tensor, batch?: Tensor): Tensor =>
  batch ? table.indexSelect(0, batch) : table;
