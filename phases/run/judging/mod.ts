/** Figures, gates, statistics and the barrier, as `gaugelab/study` offers them. */
export { type Barrier, type Sealed, seal } from "./barrier.ts";
export {
  counted,
  type Figure,
  finite,
  formatFigure,
  fraction,
  NOT_APPLICABLE,
} from "./figures.ts";
export { type Gate, type GateStatus, gate, jointStatus, type Threshold } from "./gate.ts";
export type { Standing } from "./standing.ts";
export {
  type Alternative,
  binomialTest,
  bootstrap,
  combine,
  type Estimate,
  holm,
  type Interval,
  interval,
  mean,
  median,
  permutationTest,
  pValue,
  quantile,
  type Resampling,
  rankCorrelation,
  signTest,
  standardDeviation,
  total,
} from "./statistics.ts";
