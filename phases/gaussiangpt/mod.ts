/** GaussianGPT: its tokens, scenes, model, sampler, events and files. README.md shows the way in. */
export { type Batching, decodeTogether } from "./batch.ts";
export { cacheCapacity } from "./cache.ts";
export { Decoder, modelBytes } from "./decoder.ts";
export {
  type Chart,
  chartOf,
  EXIT,
  eventOf,
  eventsFromLogits,
  legalOrigins,
  parsedEvent,
  type State,
} from "./events.ts";
export {
  type CheckpointSource,
  checkpointConfig,
  encodeCheckpoint,
  loadCheckpoint,
  streamCheckpoint,
} from "./files/checkpoint.ts";
export { prepareForDecoder } from "./files/decoding.ts";
export { familyOf, findScenes, loadScene, type SceneFile } from "./files/scenes.ts";
export { sidecarFiles, sidecarName } from "./files/sidecar.ts";
export { generateScene, replayScene } from "./generate.ts";
export { GaussianGpt } from "./model.ts";
export { OfficialMuon } from "./muon.ts";
export { DEFAULT_SAMPLER, type SamplerSettings } from "./sampler.ts";
export { DEFAULT_SAMPLING, type Sampling, tokenChances } from "./sampling.ts";
export {
  columnAt,
  columnIndex,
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
  compareRows,
  type Dropout,
  decode,
  encode,
  eosToken,
  firstLegalPosition,
  isPosition,
  type Origin,
  POSITIONS,
  positionToken,
  type Row,
  type TokenModel,
  WINDOW,
} from "./tokens.ts";
export { initialWeights, type ModelConfig } from "./weights.ts";
