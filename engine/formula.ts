/**
 * Scalar expressions. An elementwise op is written once, as a formula on single numbers, and
 * each back end evaluates or compiles it. Every step rounds to float32 as IEEE 754 prescribes,
 * so a formula has one value on every CPU.
 */

export type Operator =
  | "add"
  | "sub"
  | "mul"
  | "div"
  | "max"
  | "min"
  | "sqrt"
  | "round"
  | "twoToThe"
  | "exponent"
  | "ifLess"
  | "ifEqual";

/** What a formula computes with: an earlier step, or a constant. */
export type Term = Expr | number;

/** One step of a formula: an input, a constant, or an operator applied to earlier steps. */
export class Expr {
  constructor(
    readonly op: Operator | "input" | "constant",
    readonly args: readonly Expr[],
    /** A constant's value, or an input's position. */
    readonly value = 0,
    /** Marks the sum that `mulAdd` makes. A back end that pays no heed rounds twice. */
    readonly fuses = false,
  ) {}

  add(other: Term): Expr {
    return apply("add", this, other);
  }
  sub(other: Term): Expr {
    return apply("sub", this, other);
  }
  mul(other: Term): Expr {
    return apply("mul", this, other);
  }
  div(other: Term): Expr {
    return apply("div", this, other);
  }
  /** this·factor + term, rounded once under `fused` arithmetic. */
  mulAdd(factor: Term, term: Term): Expr {
    return new Expr("add", [this.mul(factor), toExpr(term)], 0, true);
  }
  /** `other` if it is greater, else this. So a NaN here survives, and a NaN there does not. */
  max(other: Term): Expr {
    return apply("max", this, other);
  }
  /** `other` if it is less, else this. */
  min(other: Term): Expr {
    return apply("min", this, other);
  }
  sqrt(): Expr {
    return apply("sqrt", this);
  }
  /** The nearest whole number; a tie goes to the even one. */
  round(): Expr {
    return apply("round", this);
  }
  /** 2ⁿ for a whole n from -126 to 127, and 0 for -127. */
  twoToThe(): Expr {
    return apply("twoToThe", this);
  }
  /** ⌊log₂ x⌋ for a positive, normal x. */
  exponent(): Expr {
    return apply("exponent", this);
  }
  ifLess(other: Term, then: Term, otherwise: Term): Expr {
    return apply("ifLess", this, other, then, otherwise);
  }
  ifEqual(other: Term, then: Term, otherwise: Term): Expr {
    return apply("ifEqual", this, other, then, otherwise);
  }
  neg(): Expr {
    return this.mul(-1);
  }
  square(): Expr {
    return this.mul(this);
  }
  abs(): Expr {
    return this.max(this.neg());
  }
  /** JavaScript calls this for `x * x` or `Math.abs(x)`, which would otherwise give NaN. */
  valueOf(): never {
    throw new TypeError(
      "A formula is built from methods, not operators: x.mul(x), x.ifLess(0, a, b), special.exp(x)",
    );
  }
}

/** A number as a step, for a formula that starts with one: `constant(1).div(x)`. */
export function constant(value: number): Expr {
  return new Expr("constant", [], Math.fround(value));
}

function toExpr(term: Term): Expr {
  if (typeof term === "number") return constant(term);
  if (term instanceof Expr) return term;
  throw new TypeError("A formula must use and return only its own inputs, their steps and numbers");
}

function apply(op: Operator, ...terms: Term[]): Expr {
  return new Expr(op, terms.map(toExpr));
}

/** A traced expression, ready for a back end to run on every element. */
export interface Formula {
  /** Each step comes after its arguments, and the last is the result. */
  readonly steps: readonly Expr[];
  readonly arity: number;
  /** The same formula as a function, to build larger ones from. */
  readonly of: (...inputs: Expr[]) => Expr;
}

/** Back ends key a kernel by its inputs' layouts, packed into one number. */
const MOST_INPUTS = 24;

/** Traces `define` once. Make a formula once and reuse it: back ends cache what they compile. */
export function formula(define: (...inputs: Expr[]) => Term, arity = define.length): Formula {
  if (arity > MOST_INPUTS) throw new RangeError(`A formula takes ${MOST_INPUTS} inputs at most`);
  const of = (...inputs: Expr[]): Expr => toExpr(define(...inputs));
  const steps = new Set<Expr>();
  const visit = (step: Expr): void => {
    if (steps.has(step)) return;
    step.args.forEach(visit);
    steps.add(step);
  };
  visit(of(...Array.from({ length: arity }, (_, position) => new Expr("input", [], position))));
  return { steps: [...steps], arity, of };
}

export const IDENTITY: Formula = formula((x) => x);
export const SQUARE: Formula = formula((x) => x.square());
export const PLUS: Formula = formula((a, b) => a.add(b));
export const TIMES: Formula = formula((a, b) => a.mul(b));

/** A way to fold many numbers into one, in any order. */
export interface Fold {
  /** The result of folding nothing. */
  readonly start: number;
  readonly combine: Formula;
}

export const SUM: Fold = { start: 0, combine: PLUS };

/** Skips NaNs, which makes it one instruction. */
export const MAX: Fold = { start: -Infinity, combine: formula((top, x) => top.max(x)) };
