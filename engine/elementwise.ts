/** Turns a scalar formula and its derivatives into a differentiable op on tensors. */
import { differentiable } from "./autodiff.ts";
import { type Expr, type Formula, formula, type Term } from "./formula.ts";
import { ruleOf } from "./gradients/derivative.ts";
import { map } from "./primitives.ts";
import { needsGrad, type Operand, type Tensor } from "./tensor.ts";

/**
 * Defines an op that works on each element alone, and broadcasts its inputs. `value` takes the
 * inputs. `gradient` takes the result's gradient, the inputs and then the result, and gives a
 * list with one term for each input. Without it, the op passes no gradient on.
 *
 * @example
 * const cube = elementwise("cube", (x) => x.square().mul(x), (g, x) => [g.mul(x.square()).mul(3)]);
 */
export function elementwise(
  name: string,
  value: (...inputs: Expr[]) => Term,
  gradient?: (grad: Expr, ...inputsThenResult: Expr[]) => Term[],
): (...operands: Operand[]) => Tensor {
  if (typeof value !== "function" || typeof name === "function") {
    throw new TypeError(
      'elementwise: give a name first, as in elementwise("twice", (x) => x.mul(2))',
    );
  }
  const forward = formula(value);
  if (!gradient) return (...operands) => map(forward, operands, name);

  const rules = Array.from({ length: forward.arity }, (_, position) =>
    formula((grad, ...rest) => {
      const term = gradient(grad, ...rest)?.[position];
      if (term !== undefined && term !== null) return term;
      throw new TypeError(`${name}: its gradient must be a list with a term, or 0, for each input`);
    }, forward.arity + 2),
  );
  // A rule that only hands the gradient on, as addition's does, needs no copy.
  const handsOn = rules.map(({ steps }) => steps.every((s) => s.op === "input" && s.value === 0));

  return (...operands) => {
    const result = map(forward, operands, name);
    const backward = (grad: Tensor): (Tensor | false)[] =>
      operands.map(
        (operand, i) =>
          needsGrad(operand) && (handsOn[i] ? grad : apply(rules[i], [grad, ...operands, result])),
      );
    return differentiable(result, operands, backward, { name });
  };
}

/** A formula as an op whose rule is worked out when needed. Gradient rules are made of these. */
export function apply(of: Formula, operands: readonly Operand[]): Tensor {
  const backward = (grad: Tensor): (Tensor | false)[] =>
    operands.map((operand, i) => needsGrad(operand) && apply(ruleOf(of, i), [grad, ...operands]));
  return differentiable(map(of, operands), operands, backward, { name: "formula" });
}
