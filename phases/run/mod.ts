/** `gaugelab/study`: what every study needs. Read defining/study.ts first: it says what one is. */
export { main } from "./cli.ts";
export { type Cost, defineJob, type Job, type UnitTools, type Weights } from "./defining/job.ts";
export {
  backendOption,
  engineOptions,
  estimateOption,
  nonEmpty,
  type SharedOptions,
  wholeNumber,
  workersOption,
} from "./defining/options.ts";
export type {
  FileContent,
  MemoryBudget,
  Outcome,
  Plan,
  Rebuilt,
  RecordedCommand,
  Run,
  Stage,
  StoredResult,
  Study,
  Tool,
} from "./defining/study.ts";
export { InputError, messageOf, NumericalError } from "./errors.ts";
export { rename, writeWhole } from "./executing/disk.ts";
export { printEstimate } from "./executing/estimate.ts";
export { hashFile } from "./executing/kept.ts";
export { memoryBudget, workersThatFit } from "./executing/machine.ts";
export { parseJson, readJson, readJsonValues, readText, validated } from "./json.ts";
export * from "./judging/mod.ts";
export { sourceDigest } from "./provenance/code.ts";
export { commandFor } from "./provenance/commands.ts";
export * from "./reporting/mod.ts";
