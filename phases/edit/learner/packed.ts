/** A step here takes a fraction of a millisecond, so it pays to move parameters and rows in bulk. */
import { cat, type Tensor, tensor } from "../../../engine/mod.ts";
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

/**
 * Gives a batch's rows, or them all: [rows, width]. Every batch has one size. Copying rows whole is
 * far quicker than a gather by element.
 */
export function rowTaker(table: number[][]): (batch?: Int32Array) => Tensor {
  const rows = table.map((row) => Float32Array.from(row));
  const [all, width] = [tensor(rows), rows[0].length];
  let copy: Float32Array | undefined;
  return (batch) => {
    if (!batch) return all;
    copy ??= new Float32Array(batch.length * width);
    for (let i = 0; i < batch.length; i++) copy.set(rows[batch[i]], i * width);
    return tensor(copy, [batch.length, width]);
  };
}
