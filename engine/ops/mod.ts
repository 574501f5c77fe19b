/** Every op. Each is also a method of `Tensor`, and has a row in the test table. */
export * from "./arithmetic.ts";
export * from "./attention.ts";
export { type ConvOptions, conv1d, conv2d } from "./convolution.ts";
export * from "./cumsum.ts";
export * from "./dropout.ts";
export { embedding, gather, type Indices, indexSelect, oneHot, scatterAdd } from "./indexing.ts";
export * from "./losses.ts";
export * from "./matmul.ts";
export * from "./multinomial.ts";
export * from "./normalization.ts";
export * from "./pad.ts";
export * from "./plain-attention.ts";
export * from "./pooling.ts";
export * from "./pow.ts";
export { amax, amin, argmax, argmin, logsumexp, mean, sum } from "./reductions.ts";
export * from "./rotary.ts";
export * from "./selection.ts";
export * from "./sorting.ts";
export * from "./spread.ts";
export * from "./trigonometry.ts";
export {
  cat,
  clone,
  contiguous,
  type Dims,
  expand,
  flatten,
  narrow,
  permute,
  reshape,
  select,
  split,
  squeeze,
  stack,
  transpose,
  unsqueeze,
} from "./views.ts";
export type { Pair } from "./windows.ts";
