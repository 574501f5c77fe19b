/**
 * Formulas written out as gpu.js kernels, a line per step. Shapes and strides arrive with the
 * launch, so a formula is compiled once for all of them. Its constants are arguments too: gpu.js
 * would turn Infinity into a finite number, and a compiler that saw a 0 might take 0·∞ for 0.
 * Each result is `disguised` for a like reason, so that no algebra is done across steps.
 */
import type { Expr, Fold, Formula, Operator } from "../../formula.ts";
import type { Kernel } from "./kernels.ts";

/** Where an input comes from: a buffer of its own, the output's buffer, or a plain number. */
export type Origin = "array" | "output" | "number";

const OPERATORS: Record<Operator, (...args: string[]) => string> = {
  add: (a, b) => `${a} + ${b}`,
  sub: (a, b) => `${a} - disguised(${b})`,
  mul: (a, b) => `${a} * ${b}`,
  div: (a, b) => `${a} / disguised(${b})`,
  max: (a, b) => `less(${a}, ${b}) ? ${b} : ${a}`,
  min: (a, b) => `less(${b}, ${a}) ? ${b} : ${a}`,
  sqrt: (a) => `Math.sqrt(${a})`,
  round: (a) => `roundToEven(${a})`,
  twoToThe: (n) => `twoToThe(${n})`,
  exponent: (a) => `exponent(${a})`,
  ifLess: (a, b, then, otherwise) => `less(${a}, ${b}) ? ${then} : ${otherwise}`,
  ifEqual: (a, b, then, otherwise) => `equal(${a}, ${b}) ? ${then} : ${otherwise}`,
};

/** Its floats are the inputs that are numbers, and then `constants`. */
export interface FormulaKernel extends Kernel {
  readonly constants: readonly number[];
}

/** The positions of the inputs that a formula reads, in the order in which its kernel takes them. */
export function usedInputs({ steps }: Formula): number[] {
  return steps.filter((step) => step.op === "input").map((step) => step.value);
}

class Writer {
  readonly #lines: string[] = [];
  readonly #arrays: string[] = [];
  readonly #numbers: string[] = [];
  readonly #constants: number[] = [];

  line(text: string): void {
    this.#lines.push(text);
  }

  /** Names a value, and gives the name. */
  #define(value: string): string {
    const name = `v${this.#lines.length}`;
    this.line(`const ${name} = ${value};`);
    return name;
  }

  constant(value: number): string {
    return `c${this.#constants.push(value) - 1}`;
  }

  /** Declares the formula's inputs and loads them. `at(n)` locates the nth that is a view. */
  inputs(formula: Formula, origins: readonly Origin[], at: (view: number) => string): string[] {
    const names: string[] = [];
    let views = 0;
    for (const [i, position] of usedInputs(formula).entries()) {
      const name = `x${position}`;
      if (origins[i] === "number") {
        this.#numbers.push(name);
        names[position] = name;
      } else if (origins[i] === "array") {
        this.#arrays.push(name);
        names[position] = this.#define(`${name}[${at(views++)}]`);
      } else names[position] = this.#define(`got(${at(views++)})`);
    }
    return names;
  }

  /** Writes the formula's steps, and gives the name of its result. */
  evaluate({ steps }: Formula, inputs: readonly string[]): string {
    const names = new Map<Expr, string>();
    let result = "";
    for (const step of steps) {
      const args = step.args.map((arg) => names.get(arg) as string);
      if (step.op === "input") result = inputs[step.value];
      else if (step.op === "constant") result = this.constant(step.value);
      else result = this.#define(`disguised(${OPERATORS[step.op](...args)})`);
      names.set(step, result);
    }
    return result;
  }

  finish(integers: readonly string[]): FormulaKernel {
    const floats = [...this.#numbers, ...this.#constants.map((_, i) => `c${i}`)];
    const parameters = [...this.#arrays, ...integers, ...floats].join(", ");
    return {
      source: `function (${parameters}) {\n${this.#lines.join("\n")}\n}`,
      arrays: this.#arrays.length,
      integers: integers.length,
      floats: floats.length,
      constants: this.#constants,
    };
  }
}

/** A thread per element. The views are the output, then the inputs. */
export function mapKernel(formula: Formula, origins: readonly Origin[]): FormulaKernel {
  const writer = new Writer();
  const inputs = writer.inputs(formula, origins, (view) => `place(${1 + view})`);
  writer.line(`put(place(0), ${writer.evaluate(formula, inputs)});`);
  return writer.finish([]);
}

/**
 * `parts` threads share a line of `length` elements, and each folds every parts-th one, so that
 * neighbours read neighbours. The views are the output, the thread's part, then the inputs.
 */
export function reduceKernel(
  fold: Fold,
  formula: Formula,
  origins: readonly Origin[],
): FormulaKernel {
  const writer = new Writer();
  const steps = origins.filter((origin) => origin !== "number").map((_, view) => `step${view}`);
  for (const view of steps.keys()) writer.line(`const line${view} = place(${2 + view});`);
  writer.line(`let total = ${writer.constant(fold.start)};`);
  writer.line("for (let k = place(1); k < length; k += parts) {");
  const inputs = writer.inputs(formula, origins, (view) => `line${view} + k * step${view}`);
  const value = writer.evaluate(formula, inputs);
  writer.line(`total = ${writer.evaluate(fold.combine, ["total", value])};`);
  writer.line("}");
  writer.line("put(place(0), total);");
  return writer.finish(["length", "parts", ...steps]);
}
