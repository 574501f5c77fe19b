/**
 * `mix`: each direction hears from all eight. Pairs of directions that a turn or a mirror of the grid
 * maps onto each other share a matrix, so no direction is special.
 */
import { type Generator, Module, tensor } from "../../engine/mod.ts";
import { mapNamed, NAMES, normalize, type State, twinned, twinOf, weights } from "./state.ts";

/** How loudly a direction hears another, by the eighths of a turn between them. */
const LOUDNESS = [1, 0.2, 0.4, 0.2, 1, 0.2, 0.4, 0.2];

/** Pair 8a + b is direction a hearing from direction b. */
const PAIRS = [...Array(64).keys()];

/** The smallest pair that shares this pair's matrix. */
function classOf(name: string, pair: number): number {
  // A tensor of rows alone allows no quarter turn, which would make it one of columns.
  const turns = twinOf(name).endsWith("x") ? [0, 4] : [0, 2, 4, 6];
  const [a, b] = [pair >> 3, pair & 7].map((d) => (name === twinOf(name) ? d : d + 2));
  const pairOf = (first: number, second: number): number => 8 * (first & 7) + (second & 7);
  return Math.min(...turns.flatMap((j) => [pairOf(j + a, j + b), pairOf(j - a, j - b)]));
}

/** The pairs that have a matrix of their own, ascending. There are 10 or 18. */
export function classesOf(name: string): number[] {
  return [...new Set(PAIRS.map((pair) => classOf(name, pair)))].sort((a, b) => a - b);
}

export class Mix extends Module {
  /** [8 × 8, classes]: a matrix [out, in] in each column. */
  matrices: State;
  /** [classes, pairs]: each pair's loudness, in the row of its class. */
  readonly #choices: State;

  constructor(random: Generator) {
    super();
    const names = NAMES.filter((name) => name.includes("d"));
    this.matrices = twinned(names, (name) => weights([64, classesOf(name).length], 8, random));
    this.#choices = mapNamed(this.matrices, (_, name) => {
      const classes = PAIRS.map((pair) => classOf(name, pair));
      const loudness = (pair: number): number => LOUDNESS[(pair - (pair >> 3)) & 7];
      const row = (own: number) =>
        PAIRS.map((pair) => (classes[pair] === own ? loudness(pair) : 0));
      return tensor(classesOf(name).map(row));
    });
  }

  /** Channels and directions lie next to each other in memory, so this is one product a tensor. */
  forward(h: State): State {
    const mixed = mapNamed(this.matrices, (matrices, name) => {
      const blocks = matrices.matmul(this.#choices[name]).reshape([8, 8, 8, 8]); // [out, in, a, b]
      const whole = blocks.permute([0, 2, 1, 3]).reshape([64, 64]); // [out × a, in × b]
      const [own, heard] = [h[name], normalize(h[name])].map((each) => each.reshape([64, -1]));
      return own.addmm(whole, heard).reshape([8, -1]);
    });
    return { ...h, ...mixed };
  }
}
