/** Every differentiable op. Each is also a method of `Tensor`, and has a row in the test table. */
export * from "./arithmetic.ts";
export * from "./attention.ts";
export * from "./dropout.ts";
export { embedding, gather, type Indices, indexSelect, scatterAdd } from "./indexing.ts";
export * from "./losses.ts";
export * from "./matmul.ts";
export * from "./normalization.ts";
export * from "./reductions.ts";
export * from "./rotary.ts";
export * from "./selection.ts";
export * from "./views.ts";
