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
    writable: true,
    configurable: true,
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

/** PyTorch's names that we spell otherwise. JavaScript would give undefined, or set a new field. */
const OUR_SPELLINGS = {
  T: "transpose()",
  max: "amax(dim), argmax(dim) or maximum(y)",
  min: "amin(dim), argmin(dim) or minimum(y)",
  view: "reshape(shape)",
  requires_grad: "requiresGrad",
  requires_grad_: "requiresGrad_()",
};

for (const [name, ours] of Object.entries(OUR_SPELLINGS)) {
  const refuse = (): never => {
    throw new TypeError(`A tensor has no ${name}; write ${ours}`);
  };
  Object.defineProperty(Tensor.prototype, name, {
    get: refuse,
    // A program may still add a method of that name.
    set(value: unknown) {
      if (typeof value !== "function") refuse();
      Object.defineProperty(this, name, { value, writable: true, configurable: true });
    },
    configurable: true,
  });
}
