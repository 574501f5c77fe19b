/** The engine's public face. `README.md` gives the order in which to read the rest. */
/// <reference lib="esnext.disposable" preserve="true" />
import { setDefaultBackend } from "./backend.ts";
import { openFastest } from "./backends/choose.ts";
import "./plumbing/methods.ts";

setDefaultBackend(openFastest);

export { differentiable } from "./autodiff.ts";
export type { Arithmetic } from "./backends/arithmetic.ts";
export {
  BACKEND_NAMES,
  type BackendInfo,
  type BackendName,
  type BackendOptions,
  closeBackends,
  useBackend,
} from "./backends/choose.ts";
export { computeNow } from "./backends/compute-now.ts";
export { attach, type SharedTensors, share } from "./backends/share.ts";
export { type Compiled, compile } from "./compile/compile.ts";
export { elementwise } from "./elementwise.ts";
export { FormatError, StoredTensor, type StoredValues } from "./formats/elements.ts";
export { PickledObject } from "./formats/pickle.ts";
export * from "./formats/safetensors.ts";
export { loadTorch, readTorch } from "./formats/torch-load.ts";
export { encodeTorch, type TorchArray, type TorchValue } from "./formats/torch-save.ts";
export { updateTorch } from "./formats/torch-update.ts";
export { constant, type Expr, type Formula, formula } from "./formula.ts";
export { isGradEnabled, noGrad } from "./grad-mode.ts";
export { grad } from "./gradients/grad.ts";
export * from "./gradients/gradcheck.ts";
export { type TensorNames, toDot, toMermaid } from "./gradients/graph.ts";
export { recompute } from "./gradients/recompute.ts";
export * from "./layers/attention.ts";
export { Bfloat16Linear } from "./layers/bfloat16.ts";
export * from "./layers/convolution.ts";
export * from "./layers/linear.ts";
export { Module, type StateDict, type UnmatchedKeys } from "./layers/module.ts";
export * from "./layers/normalization.ts";
export * from "./layers/sequential.ts";
export * from "./layers/simple.ts";
export { scope } from "./memory.ts";
export * as portable from "./numbers/portable.ts";
export { Generator, type GeneratorState } from "./numbers/random.ts";
export * from "./numbers/sparse.ts";
export { arange, full, ones, rand, randn, tensor, zeros } from "./ops/create.ts";
export { assign } from "./ops/inplace.ts";
export * from "./ops/mod.ts";
export * from "./optim/adam.ts";
export * from "./optim/average.ts";
export * from "./optim/muon.ts";
export { Optimizer } from "./optim/optimizer.ts";
export type { TorchOptimizerState } from "./optim/saved-state.ts";
export * from "./optim/schedules.ts";
export * from "./optim/sgd.ts";
export * from "./optim/train.ts";
export * from "./plumbing/ndarray.ts";
export { tidy } from "./plumbing/tidy.ts";
export { sumTo } from "./primitives.ts";
export type { Shape } from "./shape.ts";
export { Slot } from "./slot.ts";
export * as special from "./special.ts";
export { type Backward, type Operand, type OpNotes, type Origin, Tensor } from "./tensor.ts";
