/** Writing into an existing tensor, as optimisers and caches do. No gradient passes through. */

import { type Formula, IDENTITY } from "../formula.ts";
import { isGradEnabled } from "../grad-mode.ts";
import { commonShape, map, mapInto } from "../primitives.ts";
import { sameShape, shapeError } from "../shape.ts";
import { needsGrad, type Operand, type Tensor } from "../tensor.ts";

/** target = formula(...operands), in one pass. The target may be one of the operands. */
export function assign(target: Tensor, formula: Formula, operands: readonly Operand[]): Tensor {
  if (isGradEnabled() && (target.requiresGrad || operands.some(needsGrad))) {
    throw new Error("A write in place has no gradient: put it under `using _ = noGrad()`");
  }
  const shape = commonShape("assign", [target, ...operands]);
  if (!sameShape(shape, target.shape)) {
    throw shapeError("assign", shape, target.shape, "differ: source and target");
  }
  if (target.numel() > 0 && shape.some((length, axis) => length > 1 && !target.stride[axis])) {
    throw new Error("assign: the elements of an expanded tensor share memory");
  }
  // Another view of the same memory could be overwritten before it has been read.
  const overlaps = (x: Operand): boolean =>
    x !== target && typeof x !== "number" && x.storage === target.storage;
  target.storage.version++;
  return operands.some(overlaps)
    ? mapInto(target, IDENTITY, [map(formula, operands)])
    : mapInto(target, formula, operands);
}

/** Overwrites `target` with `source`, which is broadcast to fit. */
export function copy_(target: Tensor, source: Operand): Tensor {
  return assign(target, IDENTITY, [source]);
}
