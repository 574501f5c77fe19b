// Comparing tensors, and lists of them, with plain nested values.
import { expect } from "bun:test";
import { Tensor } from "../../engine/mod.ts";

/** Tensors become nested arrays, and true and false 1 and 0. */
export async function listed(value) {
  if (value instanceof Tensor) return value.tolist();
  if (Array.isArray(value)) return Promise.all(value.map(listed));
  return typeof value === "boolean" ? Number(value) : value;
}

/** Matches the same nesting, with numbers that agree to `digits` decimals. */
export function nearly(value, digits) {
  if (Array.isArray(value)) return value.map((item) => nearly(item, digits));
  return typeof value === "number" ? expect.closeTo(value, digits) : value;
}
