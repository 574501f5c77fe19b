/** Makes `f(x, y)` available as `x.f(y)`, so that an op is written once. */

import { backward } from "../autodiff.ts";
import { Expr } from "../formula.ts";
import { copy_ } from "../ops/inplace.ts";
import * as ops from "../ops/mod.ts";
import { data, item, tolist } from "../ops/read.ts";
import { Tensor } from "../tensor.ts";
import { ARITY } from "./arity.ts";
import { warnOnce } from "./options.ts";
import { describe } from "./print.ts";
import { addField, refuseExtra, refuseNames } from "./refusals.ts";

// These do not take the tensor that they work on first.
const {
  cat: _cat,
  stack: _stack,
  where: _where,
  embedding: _embedding,
  einsum: _einsum,
  ...chainable
} = ops;
const functions = { ...chainable, backward, copy_, data, item, tolist };

type Methods = {
  [Name in keyof typeof functions]: (typeof functions)[Name] extends (
    x: never,
    ...rest: infer Rest
  ) => infer Result
    ? (...rest: Rest) => Result
    : never;
};

declare module "../tensor.ts" {
  interface Tensor extends Methods {
    /** The shape and values, as PyTorch prints them. */
    toString(): string;
  }
}

const arity: { [Name in keyof Methods]: Required<Parameters<Methods[Name]>>["length"] } = ARITY;
const TAKE_A_LIST = ["expand", "flip", "permute", "repeat", "reshape", "squeeze"];

for (const [name, f] of Object.entries(functions)) {
  const most = arity[name as keyof Methods];
  Object.defineProperty(Tensor.prototype, name, {
    value(this: Tensor, ...rest: unknown[]): unknown {
      if (rest.length > most) {
        const advice = TAKE_A_LIST.includes(name)
          ? `give one list, as in ${name}([${rest.join(", ")}])`
          : `it takes ${most}, and any options go in an object, as PYTORCH.md shows`;
        refuseExtra(name, rest.slice(most), advice);
      }
      return (f as (...args: unknown[]) => unknown)(this, ...rest);
    },
    writable: true,
    configurable: true,
  });
}

const readData = Tensor.prototype.data;

function toText(this: Tensor): string {
  return describe(this);
}

Object.defineProperties(Tensor.prototype, {
  toString: { value: toText, writable: true, configurable: true },
  // What `console.log` calls, under Bun and Node.
  [Symbol.for("nodejs.util.inspect.custom")]: { value: toText },
  // What JavaScript calls for `a * b` or `loss < 1`, which would otherwise give NaN or false.
  valueOf: {
    value() {
      throw new TypeError("Operators do not work on tensors: write a.mul(b), or await a.item()");
    },
  },
  // What `JSON.stringify` calls. It would seem to have saved a model.
  toJSON: {
    value() {
      warnOnce("toJSON", "JSON holds none of a tensor's values; use tolist or encodeSafetensors.");
      return this;
    },
    writable: true,
    configurable: true,
  },
  // In PyTorch, `w.data = …` replaces the values. Here it would only hide the method.
  data: {
    get: () => readData,
    set(value: unknown) {
      if (typeof value !== "function") {
        throw new TypeError("A tensor's data cannot be set; write noGrad(() => x.copy_(values))");
      }
      addField(this, "data", value);
    },
  },
});

refuseNames(Tensor.prototype, "A tensor", {
  T: "transpose()",
  max: "amax(dim), topk(1, dim) for the values and indices, or maximum(y)",
  min: "amin(dim), topk(1, dim, { largest: false }) for the values and indices, or minimum(y)",
  view: "reshape(shape)",
  size: "shape or numel()",
  dim: "ndim",
  requires_grad: "requiresGrad",
  requires_grad_: "requiresGrad_()",
});

refuseNames(Expr.prototype, "A formula's number", {
  exp: "special.exp(x)",
  log: "special.log(x)",
  tanh: "special.tanh(x)",
  sigmoid: "special.sigmoid(x)",
  pow: "x.square(), x.mul(x) or special.exp(special.log(x).mul(y))",
  relu: "x.max(0)",
  maximum: "x.max(y)",
  minimum: "x.min(y)",
  clamp: "x.max(least).min(most)",
});
