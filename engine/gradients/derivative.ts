/** The derivative of a formula, as another formula. Second derivatives come from here. */
import { constant, type Expr, type Formula, formula } from "../formula.ts";

const [ZERO, ONE] = [constant(0), constant(1)];

/** A slope of 0 stays 0, even against a value that has overflowed. */
const times = (a: Expr, b: Expr): Expr => a.ifEqual(0, 0, b.ifEqual(0, 0, a.mul(b)));

/** How fast a step changes, given how fast its arguments do. */
function slopeOf(step: Expr, [da, db, dc, dd]: Expr[]): Expr {
  const [a, b, c, d] = step.args;
  switch (step.op) {
    case "add":
      return da.add(db);
    case "sub":
      return da.sub(db);
    case "mul":
      return times(da, b).add(times(a, db));
    case "div":
      return times(da.sub(times(step, db)), ONE.div(b));
    case "sqrt":
      return times(da, constant(0.5).div(step));
    case "max":
      return a.ifLess(b, db, da);
    case "min":
      return b.ifLess(a, db, da);
    case "ifLess":
      return a.ifLess(b, dc, dd);
    case "ifEqual":
      // A special case for one point, which agrees there with the general case, has its slope.
      return a.ifEqual(b, da.ifEqual(db, dc, c.ifEqual(d, dd, dc)), dd);
    case "round":
    case "twoToThe":
    case "exponent":
    case "input":
    case "constant":
      return ZERO;
  }
}

/** d(value)/d(input) */
function differentiate(value: Expr, input: Expr): Expr {
  const known = new Map([[input, ONE]]);
  const visit = (step: Expr): Expr =>
    known.getOrInsertComputed(step, () => {
      const slopes = step.args.map(visit);
      return slopes.every((slope) => slope === ZERO) ? ZERO : slopeOf(step, slopes);
    });
  return visit(value);
}

const rules = new WeakMap<Formula, Formula[]>();

/** From a gradient of the result and the inputs, to the gradient of the input at `position`. */
export function ruleOf(of: Formula, position: number): Formula {
  const known = rules.getOrInsert(of, []);
  known[position] ??= formula(
    (g, ...inputs) => times(g, differentiate(of.of(...inputs), inputs[position])),
    1 + of.arity,
  );
  return known[position];
}
