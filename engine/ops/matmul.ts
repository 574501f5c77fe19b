/** Matrix products. For C = A·B, the gradients are dA = dC·Bᵀ and dB = Aᵀ·dC. */
import { differentiable } from "../autodiff.ts";
import { PLUS } from "../formula.ts";
import { mapInto, product } from "../primitives.ts";
import { shapeError, sizeOf, stretchesTo } from "../shape.ts";
import { type Backward, shapeOf, type Tensor } from "../tensor.ts";
import { add } from "./arithmetic.ts";
import { reshape, squeeze, transpose, unsqueeze } from "./views.ts";

/**
 * [..., M, K] times [..., K, N]. Leading dims broadcast, and a vector counts as a row or column.
 *
 * @example
 * tensor([[1, 2], [3, 4]]).matmul(tensor([1, 10])); // [21, 43]
 */
export function matmul(a: Tensor, b: Tensor): Tensor {
  const [left, right] = [shapeOf("matmul", a), shapeOf("matmul", b)];
  if (left.length === 0 || left.at(-1) !== right.at(b.ndim === 1 ? 0 : -2)) {
    throw shapeError("matmul", left, right, "do not share an inner length");
  }
  if (b.ndim === 1) return squeeze(matmul(a, unsqueeze(b, 1)), -1);
  if (b.ndim === 2 && a.ndim !== 2) {
    // One tall product in place of many small ones, whose gradients would have to be summed.
    const leading = a.shape.slice(0, -1);
    return reshape(matmul(reshape(a, [sizeOf(leading), b.shape[0]]), b), [...leading, b.shape[1]]);
  }
  if (a.ndim === 1) return squeeze(matmul(unsqueeze(a, 0), b), -2);

  return multiply(a, b);
}

function multiply(a: Tensor, b: Tensor): Tensor {
  return differentiable(product(a, b), [a, b], (g) => toFactors(g, a, b), { name: "matmul" });
}

function toFactors(g: Tensor, a: Tensor, b: Tensor): ReturnType<Backward> {
  return [
    a.requiresGrad && multiplyLike(a, g, transpose(b)),
    b.requiresGrad && multiplyLike(b, transpose(a), g),
  ];
}

/** left·right in the memory order of `model`, so that a weight and its gradient line up. */
function multiplyLike(model: Tensor, left: Tensor, right: Tensor): Tensor {
  const byColumns = model.stride.at(-2) === 1 && model.stride.at(-1) !== 1;
  return byColumns ? transpose(multiply(transpose(right), transpose(left))) : multiply(left, right);
}

/**
 * x + a·b, for matrices `a` and `b`. The graph keeps no copy of the product, so a residual layer
 * takes less memory than with `matmul` and `add`, for the same values.
 *
 * @example
 * tensor([5]).addmm(tensor([[1, 2]]), tensor([[10], [100]])); // [[215]]
 */
export function addmm(x: Tensor, a: Tensor, b: Tensor): Tensor {
  const [term, left, right] = [shapeOf("addmm", x), shapeOf("addmm", a), shapeOf("addmm", b)];
  if (left.length !== 2 || right.length !== 2 || left[1] !== right[0]) {
    throw shapeError("addmm", left, right, "are not [M, K] and [K, N]");
  }
  const y = product(a, b);
  if (!stretchesTo(term, y.shape)) {
    throw shapeError("addmm", term, y.shape, "do not broadcast to the second, the product's");
  }
  mapInto(y, PLUS, [y, x]);
  return differentiable(y, [x, a, b], (g) => [g, ...toFactors(g, a, b)], { name: "addmm" });
}

/**
 * x·weightᵀ + bias, with `weight` [out, in].
 *
 * @example
 * tensor([1, 2]).linear(tensor([[10, 100]]), tensor([5])); // [215]
 */
export function linear(x: Tensor, weight: Tensor, bias?: Tensor): Tensor {
  if (weight.ndim !== 2 || shapeOf("linear", x).at(-1) !== weight.shape[1]) {
    throw shapeError("linear", x.shape, weight.shape, "are not [..., in] and [out, in]");
  }
  const y = matmul(x, transpose(weight));
  return bias ? add(y, bias) : y;
}
