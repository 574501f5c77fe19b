/** Predicts the size of an output from the sizes of pieces. */
import type { Grid, Pair, Shape } from "../../arc/mod.ts";
import type { Proposal } from "../family.ts";
import { distinct, hashOf, least, log2, Shortlist } from "../tools.ts";
import { type Chain, chainPicture, describeChain } from "./operations.ts";
import { fits } from "./picture.ts";
import { contextOf, type Piece } from "./pieces.ts";

type Axis = keyof Shape;

/** Ways to get a length for an axis from a piece's size and the input's, and what each costs. */
const MEASURES = {
  "its length": [0, (piece, _, axis) => piece[axis]],
  "the input's length": [1, (_, input, axis) => input[axis]],
  "its other length": [3, (piece, _, axis) => piece[axis === "height" ? "width" : "height"]],
  "its longer side": [4, (piece) => Math.max(piece.height, piece.width)],
  "its shorter side": [4, (piece) => Math.min(piece.height, piece.width)],
  "its length times the input's": [4, (piece, input, axis) => piece[axis] * input[axis]],
  "its length plus the input's": [5, (piece, input, axis) => piece[axis] + input[axis]],
  "its length squared": [5, (piece, _, axis) => piece[axis] * piece[axis]],
} satisfies Record<string, [number, (piece: Shape, input: Shape, axis: Axis) => number]>;

/** A length is `times × measure / over + plus`. */
interface Formula {
  readonly measure: keyof typeof MEASURES;
  readonly times: number;
  readonly over: number;
  readonly plus: number;
}

/** A size, from the picture that a chain makes. */
export interface SizeRule extends Record<Axis, Formula> {
  readonly chain: Chain;
}

const SAME: Formula = { measure: "its length", times: 1, over: 1, plus: 0 };
const RATIOS = [
  [1, 1],
  [0, 1],
  [2, 1],
  [3, 1],
  [4, 1],
  [5, 1],
  [1, 2],
  [1, 3],
  [1, 4],
];

/** The size of the picture that a chain makes. */
export const sizeOfChain = (chain: Chain): SizeRule => ({ chain, height: SAME, width: SAME });

/** The size that a rule gives for an input, or undefined if no grid has it. */
export function predictSize(rule: SizeRule, input: Grid): Shape | undefined {
  const piece = rule.chain.length ? chainPicture(rule.chain, contextOf(input)) : input;
  if (!piece) return undefined;
  const [height, width] = (["height", "width"] as const).map((axis) => {
    const { measure, times, over, plus } = rule[axis];
    return Math.floor((times * MEASURES[measure][1](piece, input, axis)) / over) + plus;
  });
  return fits({ height, width }) ? { height, width } : undefined;
}

/** A size rule in words. */
export function describeSize({ chain, height, width }: SizeRule): string {
  const words = ({ measure, times, over, plus }: Formula, axis: Axis) =>
    times === 0
      ? `${plus}`
      : [
          times > 1 && `${times} ×`,
          measure
            .replace("other length", axis === "height" ? "width" : "height")
            .replace("length", axis),
          over > 1 && `÷ ${over} (rounded down)`,
          plus && `${plus < 0 ? "−" : "+"} ${Math.abs(plus)}`,
        ]
          .filter(Boolean)
          .join(" ");
  const source = describeChain(chain);
  if (Bun.deepEquals([height, width], [SAME, SAME])) return `the size of ${source}`;
  const sides = `height ${words(height, "height")} and width ${words(width, "width")}`;
  return height.times || width.times ? `${sides}, where “it” is ${source}` : sides;
}

function fitAxis(
  pairs: readonly Pair[],
  pieces: readonly Shape[],
  axis: Axis,
): Proposal<Formula> | undefined {
  const fitting: Proposal<Formula>[] = [];
  for (const [measure, [cost, read]] of Object.entries(MEASURES)) {
    const lengths = pairs.map(({ input }, i) => read(pieces[i], input, axis));
    for (const [times, over] of RATIOS) {
      const offset = (i: number) => pairs[i].output[axis] - Math.floor((times * lengths[i]) / over);
      const plus = offset(0);
      if (lengths.some((_, i) => offset(i) !== plus)) continue;
      const bits =
        times === 0 ? 3 : cost + (times === over ? 0 : 3) + (plus && 2 + 2 * log2(Math.abs(plus)));
      fitting.push({ rule: { measure, times, over, plus } as Formula, bits });
    }
  }
  return least(fitting, ({ bits }) => bits);
}

/** Collects the size rules that fit every demonstration. */
export class SizeRules {
  readonly #best = new Shortlist<Proposal<SizeRule>>(24);
  readonly #misfits = new Set<number>();

  constructor(private readonly pairs: readonly Pair[]) {}

  /** Tries the sizes of a piece, one for each demonstration. */
  offer({ chain, bits, sized }: Piece, sizes: readonly Shape[]): void {
    if (sized || bits >= Math.min(this.#best.bar, (this.#best.items[0]?.bits ?? Infinity) + 10))
      return;
    const key = hashOf(sizes.map(({ height, width }) => 32 * height + width));
    if (this.#misfits.has(key)) return;
    const height = fitAxis(this.pairs, sizes, "height");
    const width = height && fitAxis(this.pairs, sizes, "width");
    if (!height || !width) return void this.#misfits.add(key);
    const total = bits + Math.max(height.bits, width.bits) + Math.min(height.bits, width.bits) / 4;
    this.#best.offer(
      { rule: { chain, height: height.rule, width: width.rule }, bits: total },
      total,
    );
  }

  /** The two cheapest rules that give the queries different sizes. */
  best(queries: readonly Grid[]): Proposal<SizeRule>[] {
    const sizes = ({ rule }: Proposal<SizeRule>) =>
      queries.map((query) => predictSize(rule, query));
    const usable = this.#best.items.filter((each) => sizes(each).every(Boolean));
    return distinct(usable, (each) => JSON.stringify(sizes(each))).slice(0, 2);
  }
}
