/** `gaugelab/arc`: what studies of ARC share. README.md beside this file is its manual. */

export {
  ARMS,
  type Arm,
  featureDistance,
  metadataDistance,
  PADDING,
  signatureDistancesTo,
} from "./arms.ts";
export { type Component, components } from "./components.ts";
export { type Context, contextsOf, LANES, type Lane, queryPairOf, targetOf } from "./context.ts";
export { gridId, gridsById, gridsTool } from "./data/grids-file.ts";
export {
  type ArcOptions,
  addArcOptions,
  dataPath,
  loadArc,
  rebuildArc,
  splitCsv,
} from "./data/load.ts";
export { parseGrid } from "./data/parse.ts";
export { PINNED } from "./data/pinned.ts";
export { openPuzzles, type PuzzleSource } from "./data/puzzles.ts";
export { arcRerun } from "./data/rerun.ts";
export { demoTasks } from "./demo/tasks.ts";
export {
  attemptFigure,
  COLOR_FILLS,
  examplesSvg,
  gridFigure,
  gridLines,
  gridSvg,
  pairSvg,
} from "./drawing.ts";
export { type GridFeatures, gridFeatures } from "./features.ts";
export {
  forget,
  forgottenBits,
  GAUGES,
  type Gauge,
  recolor,
  repairedSignature,
  roomIn,
  type Scope,
  type Scopes,
  shift,
  tiedColors,
  turnsKeepingSize,
} from "./forget.ts";
export {
  type Box,
  boundingBox,
  boxAround,
  COLOR_COUNT,
  cellAt,
  cellsWhere,
  colorCounts,
  commonestColor,
  crop,
  type Grid,
  gridFromRows,
  gridKey,
  gridToRows,
  MAX_SIDE,
  makeGrid,
  palette,
  type Shape,
  sameGrid,
  sameShape,
  wrongCells,
} from "./grid.ts";
export {
  EXPANDED_REGISTER,
  nameOfRegister,
  PRIORS,
  PROTOCOL_REGISTER,
  type Prior,
  type RegisterEntry,
  type Split,
} from "./register.ts";
export { EMPTY_SIGNATURE, objectSignature, stencilBag } from "./signature.ts";
export { SYMMETRIES, type Symmetry, transform } from "./symmetry.ts";
export {
  compareText,
  type Pair,
  type Puzzle,
  pairKey,
  type RegisteredTask,
  type Task,
} from "./task.ts";
export { IN_PLAIN_WORDS } from "./words.ts";
