/** A stack: a size, a backdrop, and layers. Two families search for this one kind of rule. */
import type { Grid } from "../../arc/mod.ts";
import type { Family } from "../family.ts";
import { groundOf } from "../lists/targets.ts";
import { chainGrid, contextOf } from "../pictures/operations.ts";
import { describeSize, predictSize, type SizeRule, sizeOfChain } from "../pictures/sizes.ts";
import { describeLayer, type Layer, paintedOver, painterOf } from "./layer.ts";

/** How an output is built. Every layer reads the input, and never the layers below it. */
export interface Stack {
  readonly size: SizeRule;
  /** From the top down. */
  readonly layers: readonly Layer[];
  /** What shows where no layer paints: the input, or colour 0. */
  readonly overInput: boolean;
}

/** The size rule of an output that is as large as its input. */
export const INPUT_SIZE = sizeOfChain([]);

/** The output as it is built up, from the backdrop to the top layer. */
function buildUp({ size: rule, layers, overInput }: Stack, input: Grid): Grid[] {
  const size = predictSize(rule, input);
  if (!size) return [];
  const paint = painterOf(input, size);
  const ground = groundOf(input, size);
  const stages = [overInput ? ground : { ...ground, cells: ground.cells.map(() => 0) }];
  for (const layer of layers.toReversed())
    stages.push(paintedOver(stages[stages.length - 1], paint(layer)));
  return stages;
}

/** How a stack is run, told and drawn. */
export const STACK: Pick<Family<Stack>, "apply" | "describe" | "steps"> = {
  apply: (rule, input) => buildUp(rule, input).at(-1),
  describe({ size, layers, overInput }) {
    const backdrop = overInput ? "a copy of the input" : `a black grid with ${describeSize(size)}`;
    const note = "; the next steps all look at the input, and draw on this grid";
    const lines = layers.toReversed().map((layer) => describeLayer(layer));
    return [`start from ${backdrop}${layers.length > 1 ? note : ""}`, ...lines];
  },
  steps(rule, input) {
    const [backdrop, ...stages] = buildUp(rule, input);
    if (!backdrop) return [];
    const context = contextOf(input, backdrop);
    return rule.layers.toReversed().flatMap(({ paint, where }, i) => [
      ...[...where, paint].flatMap((part) =>
        ("chain" in part ? part.chain : []).flatMap((label, end, chain) => {
          const grid = chainGrid(chain.slice(0, end + 1), context);
          return grid ? [{ label, grid, line: i + 1 }] : [];
        }),
      ),
      { label: "", grid: stages[i], line: i + 1 },
    ]);
  },
};
