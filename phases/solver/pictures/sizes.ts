/** Predicts the size of an output from the sizes of pieces. */
import type { Grid, Pair, Shape } from "../../arc/mod.ts";
import type { Proposal } from "../family.ts";
import { distinct, hashOf, least, log2, Shortlist } from "../tools.ts";
import { type Chain, chainPicture, contextOf, describeChain } from "./operations.ts";
import { fits } from "./picture.ts";
import type { Piece } from "./pieces.ts";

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
const RATIOS = [...[1, 0, 2, 3, 4, 5].map((times) => [times, 1]), ...[2, 3, 4].map((n) => [1, n])];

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
  function words({ measure, times, over, plus }: Formula, own: Axis, other: Axis): string {
    const length = measure.replace("other length", other).replace("length", own);
    const before = times > 1 ? `${times} × ` : "";
    const after = over > 1 ? ` ÷ ${over} (rounded down)` : "";
    const offset = plus ? ` ${plus < 0 ? "−" : "+"} ${Math.abs(plus)}` : "";
    return `${own} ${times ? before + length + after + offset : plus}`;
  }
  const source = describeChain(chain);
  if (Bun.deepEquals([height, width], [SAME, SAME])) return `the size of ${source}`;
  const sides = `${words(height, "height", "width")} and ${words(width, "width", "height")}`;
  return height.times || width.times ? `${sides}, where “it” is ${source}` : sides;
}

/** The cheapest formula that gives each output's length from its piece. */
function fitAxis(pairs: readonly Pair[], pieces: readonly Shape[], axis: Axis) {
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
    const rule = { chain, height: height.rule, width: width.rule };
    this.#best.offer({ rule, bits: total }, total);
  }

  /** The two cheapest rules that give the queries different sizes. */
  best(queries: readonly Grid[]): Proposal<SizeRule>[] {
    const sizes = ({ rule }: Proposal<SizeRule>) => queries.map((grid) => predictSize(rule, grid));
    const usable = this.#best.items.filter((each) => sizes(each).every(Boolean));
    return distinct(usable, (each) => JSON.stringify(sizes(each))).slice(0, 2);
  }
}
