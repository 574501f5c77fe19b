/** Every op. Each is also a method of `Tensor`, and has a row in the test table. */
export * from "./arithmetic.ts";
export * from "./attention.ts";
export { type ConvOptions, conv1d, conv2d } from "./convolution.ts";
export * from "./cumulative.ts";
export * from "./dropout.ts";
export * from "./einsum.ts";
export {
  type EmbeddingOptions,
  embedding,
  gather,
  type Indices,
  indexSelect,
  oneHot,
  scatter,
  scatterAdd,
} from "./indexing.ts";
export * from "./interpolate.ts";
export * from "./losses.ts";
export * from "./matmul.ts";
export * from "./multinomial.ts";
export * from "./normalization.ts";
export * from "./pad.ts";
export {
  type AvgPoolOptions,
  avgPool1d,
  avgPool2d,
  type MaxPoolOptions,
  maxPool1d,
  maxPool2d,
  type PoolOptions,
} from "./pooling.ts";
export * from "./pow.ts";
export * from "./rearrange.ts";
export { all, amax, amin, any, argmax, argmin, logsumexp, mean, prod, sum } from "./reductions.ts";
export * from "./rotary.ts";
export * from "./selection.ts";
export * from "./sorting.ts";
export * from "./spread.ts";
export {
  type ConvTransposeOptions,
  convTranspose1d,
  convTranspose2d,
} from "./transposed-convolution.ts";
export * from "./trigonometry.ts";
export {
  cat,
  chunk,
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
