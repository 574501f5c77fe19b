/** Steps as text, one to a line. Buffer 3 is `t3`, and a view that is not all of it shows its layout. */
import type { Input, View } from "../backend.ts";
import { operationsOf } from "../backends/arithmetic.ts";
import { type Expr, type Formula, MAX, SUM } from "../formula.ts";
import { rowMajor } from "../shape.ts";
import { factsOf } from "./formulas.ts";
import { isView, type Step } from "./steps.ts";

const [LONGEST_FORMULA, MOST_SHOWN] = [80, 4];

export function nameOf(input: Input<number>): string {
  if (!isView(input)) return Object.is(input, -0) ? "-0" : String(input);
  const { buffer, shape, stride, offset } = input;
  const isPlain = rowMajor(shape).every((step, axis) => shape[axis] === 1 || step === stride[axis]);
  return `t${buffer}${offset ? `+${offset}` : ""}${isPlain ? "" : `{${stride}}`}`;
}

const withShape = (view: View<number>): string => `${nameOf(view)}[${view.shape}]`;

function spell(formula: Formula, inputs: string[]): string {
  const texts = new Map<Expr, string>();
  let text = "";
  for (const { step, op, args } of operationsOf(formula)) {
    if (op === "input") text = inputs[step.value];
    else if (op === "constant") text = String(step.value);
    else text = `${op}(${args.map((arg) => texts.get(arg)).join(", ")})`;
    texts.set(step, text);
    if (text.length <= LONGEST_FORMULA) continue;
    const { id, reads, operations } = factsOf(formula);
    const read = inputs.filter((_, position) => reads.has(position));
    return `formula${id}(${read.join(", ")}), ${operations} operations`;
  }
  return text;
}

function describe(step: Step): string {
  const inputs = step.inputs.map(nameOf);
  switch (step.op) {
    case "map":
      return spell(step.formula, inputs);
    case "reduce": {
      const { fold, axis, formula } = step;
      const { id } = factsOf(fold.combine);
      const name = fold === SUM ? "sum" : fold === MAX ? "max" : `fold${id}`;
      const length = step.inputs.find(isView)?.shape[axis];
      return `${name} of ${length} along dim ${axis} of ${spell(formula, inputs)}`;
    }
    case "write":
      return `the constants ${step.values.subarray(0, MOST_SHOWN)}${step.values.length > MOST_SHOWN ? "…" : ""}`;
    case "draw":
      return `random numbers, ${step.law}`;
    default: {
      const { op, inputs: views, outputs: _, ...settings } = step;
      const shown = (views as View<number>[]).map(withShape).join(", ");
      return `${op}(${shown})${op === "matmul" ? "" : ` ${JSON.stringify(settings)}`}`;
    }
  }
}

export function linesOf(steps: Step[]): string[] {
  return steps.map((step) => `${step.outputs.map(withShape).join(", ")} = ${describe(step)}`);
}

export function linesOfViews(title: string, views: View<number>[]): string[] {
  return views.length > 0 ? [`${title}: ${views.map(withShape).join(", ")}`] : [];
}
