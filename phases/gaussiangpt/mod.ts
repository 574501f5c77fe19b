/** GaussianGPT: its tokens, scenes, model, sampler, events and files. README.md shows the way in. */
export { type Batching, decodeTogether } from "./batch.ts";
export { Decoder, decoderBytes } from "./decoder.ts";
export {
  type Chart,
  chartOf,
  EVENT_NAMES,
  EXIT,
  eventOf,
  eventsFromLogits,
  jensenShannon,
  legalOrigins,
  normalised,
  type State,
} from "./events.ts";
export {
  type CheckpointSource,
  checkpointConfig,
  encodeCheckpoint,
  loadCheckpoint,
} from "./files/checkpoint.ts";
export { type DecoderFolder, prepareForDecoder } from "./files/decoding.ts";
export {
  copyNotices,
  encodeScene,
  findScenes,
  loadScene,
  readScene,
  type SceneFile,
} from "./files/scenes.ts";
export { sidecarFiles, sidecarName } from "./files/sidecar.ts";
export { readSplit, type Split } from "./files/split.ts";
export { type GenerateOptions, generateScene, replayScene } from "./generate.ts";
export { GaussianGpt } from "./model.ts";
export { ColumnParser } from "./parser.ts";
export { DEFAULT_SAMPLER, type SamplerSettings } from "./sampler.ts";
export { DEFAULT_SAMPLING, type Sampling, tokenWeights, UNTEMPERED } from "./sampling.ts";
export {
  columnAt,
  columnIndex,
  cropOrigin,
  cropTokens,
  lastOrigin,
  MAX_SIDE,
  type Rollout,
  type Scene,
  type SceneSize,
  sceneFromRows,
  windowRows,
  windowTokens,
} from "./scene.ts";
export {
  COLUMNS_PER_METRE,
  type Column,
  compareColumns,
  compareRows,
  type Dropout,
  decode,
  encode,
  eosToken,
  firstLegalPosition,
  inWindow,
  isPosition,
  type Origin,
  POSITIONS,
  positionToken,
  type Row,
  sameColumn,
  type TokenModel,
  WINDOW,
} from "./tokens.ts";
export { initialWeights, type ModelConfig, RELEASED, weightBytes } from "./weights.ts";
