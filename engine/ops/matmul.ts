/** Matrix products. For C = A·B, the gradients are dA = dC·Bᵀ and dB = Aᵀ·dC. */
import { differentiable } from "../autodiff.ts";
import { product } from "../primitives.ts";
import { shapeError, sizeOf } from "../shape.ts";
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
  const backward: Backward = (g) => [
    a.requiresGrad && multiplyLike(a, g, transpose(b)),
    b.requiresGrad && multiplyLike(b, transpose(a), g),
  ];
  return differentiable(product(a, b), [a, b], backward, { name: "matmul" });
}

/** left·right in the memory order of `model`, so that a weight and its gradient line up. */
function multiplyLike(model: Tensor, left: Tensor, right: Tensor): Tensor {
  const byColumns = model.stride.at(-2) === 1 && model.stride.at(-1) !== 1;
  return byColumns ? transpose(multiply(transpose(right), transpose(left))) : multiply(left, right);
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
