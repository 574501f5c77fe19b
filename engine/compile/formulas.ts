/** What the passes need to know of a formula, and how to put one inside another. */
import { operationsOf } from "../backends/arithmetic.ts";
import { Expr, type Formula, formula } from "../formula.ts";

interface Facts {
  /** The same for formulas with the same steps. */
  id: number;
  /** The positions of the inputs that it reads. */
  reads: Set<number>;
  /** How many operations it makes. */
  operations: number;
}

const known = new WeakMap<Formula, Facts>();
const ids = new Map<string, number>();

export function factsOf(of: Formula): Facts {
  return known.getOrInsertComputed(of, ({ steps }) => {
    const text = steps.map(({ op, args, value, fuses }) => [
      op,
      Object.is(value, -0) ? "-0" : value,
      fuses,
      args.map((arg) => steps.indexOf(arg)),
    ]);
    return {
      id: ids.getOrInsert(text.join(" "), ids.size),
      reads: new Set(steps.filter(({ op }) => op === "input").map(({ value }) => value)),
      operations: operationsOf(of).filter(({ args }) => args.length > 0).length,
    };
  });
}

/** The formula's steps once more, on other inputs. Each still rounds, so no bit changes. */
function applied({ steps }: Formula, inputs: Expr[]): Expr {
  const copies = new Map<Expr, Expr>();
  for (const step of steps) {
    const args = step.args.map((arg) => copies.get(arg) as Expr);
    const { op, value, fuses } = step;
    copies.set(step, op === "input" ? inputs[value] : new Expr(op, args, value, fuses));
  }
  return copies.get(steps[steps.length - 1]) as Expr;
}

/** For each input of the outer formula: an input of the whole, or those of a use of the inner one. */
export type Wiring = (number | number[])[];

/** Kept, so that the layers of a model share their kernels. */
const composed = new Map<string, Formula>();

export function compose(outer: Formula, inner: Formula, wiring: Wiring, arity: number): Formula {
  const key = JSON.stringify([factsOf(outer).id, factsOf(inner).id, wiring, arity]);
  const define = (...inputs: Expr[]): Expr => {
    const uses = new Map<string, Expr>();
    const use = (wires: number[]): Expr =>
      uses.getOrInsertComputed(wires.join(), () =>
        applied(
          inner,
          wires.map((i) => inputs[i]),
        ),
      );
    return applied(
      outer,
      wiring.map((wire) => (Array.isArray(wire) ? use(wire) : inputs[wire])),
    );
  };
  return composed.getOrInsertComputed(key, () => formula(define, arity));
}
