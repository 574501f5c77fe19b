/** Figures, gates, statistics and the barrier, as `gaugelab/study` offers them. */
export { type Barrier, type Sealed, seal } from "./barrier.ts";
export {
  bootstrap,
  combine,
  type Estimate,
  type Resampling,
  rankCorrelation,
} from "./bootstrap.ts";
export { studentMultiplier } from "./distributions.ts";
export {
  counted,
  type Figure,
  finite,
  formatFigure,
  fraction,
  NOT_APPLICABLE,
} from "./figures.ts";
export { type Gate, type GateStatus, gate, jointStatus, type Threshold } from "./gate.ts";
export {
  equivalenceTest,
  type Interval,
  interval,
  percentileInterval,
  pValue,
  ratioInterval,
} from "./intervals.ts";
export { intervalRule } from "./rule.ts";
export type { Standing } from "./standing.ts";
export {
  type Alternative,
  binomialTest,
  holm,
  mean,
  median,
  permutationTest,
  power,
  quantile,
  signTest,
  standardDeviation,
  total,
} from "./statistics.ts";
