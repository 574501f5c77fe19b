/** Momentum, made nearly orthogonal before it is applied: `torch.optim.Muon`, in float32. */

import { formula } from "../formula.ts";
import type { StateDict } from "../layers/module.ts";
import { assign } from "../ops/inplace.ts";
import { matmul, square, sum, transpose } from "../ops/mod.ts";
import { checkAtLeastZero, checkChoice, checkNumber, withDefaults } from "../plumbing/options.ts";
import { map } from "../primitives.ts";
import type { Tensor } from "../tensor.ts";
import { Optimizer } from "./optimizer.ts";
import { pointToOptions } from "./spellings.ts";

/** For `Muon`. */
export interface MuonOptions {
  /** The learning rate. The default is 0.001. */
  lr: number;
  /** A step shrinks the weights by `lr` times this. The default is 0.1. */
  weightDecay: number;
  /** How much of the velocity a step keeps. The default is 0.95. */
  momentum: number;
  /** Whether to look one step ahead. The default is true. */
  nesterov: boolean;
  /** a, b and c of the Newton–Schulz polynomial. The default is [3.4445, -4.775, 2.0315]. */
  nsCoefficients: readonly [number, number, number];
  /** Rounds of that polynomial. The default is 5. */
  nsSteps: number;
  /** The least norm to divide by. The default is 1e-7. */
  eps: number;
  /** How the rate grows with a matrix's shape. The default is "original". */
  adjustLrFn: "original" | "match_rms_adamw";
}

const DEFAULTS: MuonOptions = {
  lr: 1e-3,
  weightDecay: 0.1,
  momentum: 0.95,
  nesterov: true,
  nsCoefficients: [3.4445, -4.775, 2.0315],
  nsSteps: 5,
  eps: 1e-7,
  adjustLrFn: "original",
};

const MIX = formula((a, x, b, y) => a.mul(x).add(b.mul(y)));
const TO_UNIT_NORM = formula((x, squares, eps) => x.div(squares.sqrt().max(eps)));

/**
 * For matrices only. Give the other parameters to an `AdamW`.
 *
 * @example
 * const w = tensor([[3]]).requiresGrad_();
 * const optimizer = new Muon([w], { lr: 0.1, weightDecay: 0 });
 * await trainStep(optimizer, () => w.square().sum());
 * w; // [[2.93]]
 */
export class Muon extends Optimizer {
  /** A schedule may change these between steps. */
  readonly options: MuonOptions;

  constructor(parameters: readonly Tensor[], options: Partial<MuonOptions> = {}) {
    super(parameters, ["velocity"]);
    const other = parameters.find(({ ndim }) => ndim !== 2);
    if (other) throw new RangeError(`Muon: [${other.shape.join(", ")}] is not a matrix`);
    this.options = withDefaults("Muon", options, DEFAULTS);
    this.checkOptions(this.options);
  }

  protected override checkOptions(options: MuonOptions): void {
    const { lr, weightDecay, momentum, eps, nsSteps, nsCoefficients, adjustLrFn } = options;
    checkAtLeastZero("Muon", { lr, weightDecay, momentum, eps });
    checkNumber("Muon", "nsSteps", nsSteps, { least: 0, below: 100 });
    checkChoice("Muon", "adjustLrFn", adjustLrFn, ["original", "match_rms_adamw"]);
    if (nsCoefficients.length !== 3) throw new TypeError("Muon: nsCoefficients is three numbers");
  }

  protected update(parameter: Tensor, grad: Tensor, { velocity }: StateDict): void {
    const { lr, weightDecay, momentum, nesterov, adjustLrFn } = this.options;
    const blend = [momentum, velocity, 1 - momentum, grad];
    assign(velocity, MIX, blend);
    const direction = this.#orthogonalise(nesterov ? map(MIX, blend) : velocity);
    const [rows, columns] = parameter.shape;
    const gain =
      adjustLrFn === "original"
        ? Math.sqrt(Math.max(1, rows / columns))
        : 0.2 * Math.sqrt(Math.max(rows, columns));
    assign(parameter, MIX, [1 - lr * weightDecay, parameter, -lr * gain, direction]);
  }

  /** Newton–Schulz: each round sends every singular value s to as + bs³ + cs⁵, nearer to 1. */
  #orthogonalise(matrix: Tensor): Tensor {
    const { nsCoefficients, nsSteps, eps } = this.options;
    const [a, b, c] = nsCoefficients;
    const tall = matrix.shape[0] > matrix.shape[1]; // Use the smaller of the two Gram matrices.
    let x = map(TO_UNIT_NORM, [matrix, sum(square(matrix)), eps]);
    for (let round = 0; round < nsSteps; round++) {
      const gram = tall ? matmul(transpose(x), x) : matmul(x, transpose(x));
      const factor = map(MIX, [b, gram, c, matmul(gram, gram)]);
      x = map(MIX, [a, x, 1, tall ? matmul(x, factor) : matmul(factor, x)]);
    }
    return x;
  }
}

pointToOptions(Muon, DEFAULTS);
