/** Arguments and results may be nested in arrays and plain objects. */
import { Tensor } from "../tensor.ts";

export const isPlain = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;

/** The same nesting, with each thing in it changed. */
export function mapNested(value: unknown, change: (item: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => mapNested(item, change));
  if (!isPlain(value)) return change(value);
  const entries = Object.entries(value).map(([key, item]) => [key, mapNested(item, change)]);
  return Object.fromEntries(entries);
}

/** Adds the tensors in `value` to `tensors`, and to `key` all else that a recording depends on. */
export function takeApart(value: unknown, key: unknown[], tensors: Tensor[]): void {
  if (value instanceof Tensor) {
    tensors.push(value);
    key.push(Tensor, value.requiresGrad, value.ndim);
    for (let axis = 0; axis < value.ndim; axis++) key.push(value.shape[axis], value.stride[axis]);
  } else if (Array.isArray(value)) {
    key.push(Array, value.length);
    for (const item of value) takeApart(item, key, tensors);
  } else if (isPlain(value)) {
    const names = Object.keys(value);
    key.push(Object, names.length, ...names);
    for (const item of Object.values(value)) takeApart(item, key, tensors);
  } else if (ArrayBuffer.isView(value) || value instanceof Map || value instanceof Set) {
    throw new TypeError(
      `compile would not see a change in a ${value.constructor.name}. ` +
        "Pass tensors, alone or in arrays and plain objects",
    );
  } else key.push(value);
}
