/** Makes `f(x, y)` available as `x.f(y)`, so that a new op needs no second definition. */
import { backward } from "./autodiff.ts";
import { copy_ } from "./inplace.ts";
import * as ops from "./ops/mod.ts";
import { data, item, tolist } from "./read.ts";
import { Tensor } from "./tensor.ts";

// These do not take the tensor that they work on first.
const { cat: _cat, stack: _stack, where: _where, embedding: _embedding, ...chainable } = ops;
const functions = { ...chainable, backward, copy_, data, item, tolist };

type Methods = {
  [Name in keyof typeof functions]: (typeof functions)[Name] extends (
    x: never,
    ...rest: infer Rest
  ) => infer Result
    ? (...rest: Rest) => Result
    : never;
};

declare module "./tensor.ts" {
  interface Tensor extends Methods {}
}

for (const [name, f] of Object.entries(functions)) {
  Object.defineProperty(Tensor.prototype, name, {
    value(this: Tensor, ...rest: unknown[]): unknown {
      return (f as (...args: unknown[]) => unknown)(this, ...rest);
    },
  });
}
