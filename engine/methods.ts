/** Makes `f(x, y)` available as `x.f(y)`, so that a new op needs no second definition. */
import { backward } from "./autodiff.ts";
import { copy_ } from "./inplace.ts";
import * as ops from "./ops/mod.ts";
import { describe } from "./print.ts";
import { data, item, tolist } from "./read.ts";
import { Tensor } from "./tensor.ts";

// These do not take the tensor that they work on first.
const { cat: _cat, stack: _stack, where: _where, embedding: _embedding, ...chainable } = ops;
const functions = { ...chainable, backward, copy_, data, item, tolist, toString: describe };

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

Object.defineProperties(Tensor.prototype, {
  // What `console.log` calls, under Bun and Node.
  [Symbol.for("nodejs.util.inspect.custom")]: { value: Tensor.prototype.toString },
  // What JavaScript calls for `a * b` or `loss < 1`, which would otherwise give NaN or false.
  valueOf: {
    value() {
      throw new TypeError("Operators do not work on tensors: write a.mul(b), or await a.item()");
    },
  },
});
