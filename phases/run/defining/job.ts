/** A job is the function behind a stage, with an address by which a worker can find it. */
import type { Tensor } from "../../../engine/mod.ts";

/** Tensors by name, which all workers of a stage share. */
export type Weights = Record<string, Tensor>;

/** What a long unit uses to show progress and to survive a kill. */
export interface UnitTools {
  /** Moves the progress bar: `done` runs from 0 to 1. */
  progress(done: number): void;
  /** Keeps a state on disk, in place of the last one. Returns the file's path. */
  save(state: unknown): string;
  /** The last state that an interrupted attempt at this unit saved. */
  restore<State>(): State | undefined;
  /**
   * Writes what is too large for memory to the work folder. Make the `Blob` a field of the unit's
   * value or state, at its top level. Later stages and the result's files can take it from there.
   */
  keep(pieces: AsyncIterable<Uint8Array>): Promise<Blob>;
  /** Present only under `--estimate`, where a unit may leave work out if it says what that would take. */
  skip?(work: { seconds: number; bytes?: number; assuming?: string }): void;
}

/** What a unit took. It differs from run to run, so it belongs in the manifest alone. */
export interface Cost {
  /** By the wall clock. */
  seconds: number;
  /** The most memory that the unit's own tensors held at once. */
  peakBytes: number;
}

export type DoUnit<Unit, Value> = (unit: Unit, tools: UnitTools) => Value | Promise<Value>;

/** What `defineJob` returns, for a stage's `job`. */
export interface Job<Context, Unit, Value> {
  module: string;
  name: string;
  /** Called once by each worker. A value must not depend on the clock or on earlier units. */
  start(
    context: Context,
    weights: Weights,
    tuning?: unknown,
  ): DoUnit<Unit, Value> | Promise<DoUnit<Unit, Value>>;
}

export type AnyJob = Job<unknown, unknown, unknown>;

const jobs = new Map<string, unknown>();

/**
 * Call this at the top level of a module:
 *
 *     const scale = defineJob(import.meta.url, "scale", (by: number) => (x: number) => by * x);
 */
export function defineJob<Context, Unit, Value>(
  module: string,
  name: string,
  start: Job<Context, Unit, Value>["start"],
): Job<Context, Unit, Value> {
  const job = { module, name, start };
  jobs.set(`${module}#${name}`, job);
  return job;
}

export const fileOf = ({ module }: AnyJob): string =>
  module.startsWith("file:") ? Bun.fileURLToPath(module) : module;

export async function findJob(module: string, name: string): Promise<AnyJob> {
  await import(module);
  const job = jobs.get(`${module}#${name}`);
  if (!job) throw new Error(`the job ${name} is not defined at the top level of ${module}`);
  return job as AnyJob;
}
