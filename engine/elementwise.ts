/** Turns a scalar formula and its derivatives into a differentiable op on tensors. */
import { differentiable } from "./autodiff.ts";
import { type Expr, formula, type Term } from "./formula.ts";
import { map } from "./primitives.ts";
import { needsGrad, type Operand, type Tensor } from "./tensor.ts";

/**
 * `value` takes the inputs. `gradient` takes the result's gradient, the inputs and then the
 * result, and gives one term for each input. Without it, the op passes no gradient on.
 */
export function elementwise(
  name: string,
  value: (...inputs: Expr[]) => Term,
  gradient?: (grad: Expr, ...inputsThenResult: Expr[]) => Term[],
): (...operands: Operand[]) => Tensor {
  const forward = formula(value);
  if (!gradient) return (...operands) => map(forward, operands, name);

  const rules = Array.from({ length: forward.arity }, (_, position) =>
    formula((grad, ...rest) => gradient(grad, ...rest)[position], forward.arity + 2),
  );
  // A rule that only hands the gradient on, as addition's does, needs no copy.
  const handsOn = rules.map(({ steps }) => steps.every((s) => s.op === "input" && s.value === 0));

  return (...operands) => {
    const result = map(forward, operands, name);
    return differentiable(result, operands, (grad) =>
      operands.map(
        (operand, i) =>
          needsGrad(operand) && (handsOn[i] ? grad : map(rules[i], [grad, ...operands, result])),
      ),
    );
  };
}
