/**
 * `--estimate`: executes a plan on a `Run` that tries a few units of each stage, and writes nothing.
 * The values of those few stand in for the rest, so that the study goes on to its later stages.
 */
import type { SharedOptions } from "../defining/options.ts";
import type { Run, Stage } from "../defining/study.ts";
import { InputError, messageOf } from "../errors.ts";
import { mean, total } from "../judging/statistics.ts";
import { toJson } from "../reporting/formats.ts";
import type { Reading, Trial } from "./estimate-worker.ts";
import { divideCores, type Machine, openMachine, startWorker } from "./pool.ts";
import type { Prepared } from "./prepare.ts";
import { formatDuration } from "./progress.ts";

/** In seconds. A stage starts no further unit after `enough`, and is cut off after `most`. */
const LIMITS = { enough: 3, most: 30 };
const MOST_UNITS = 1000;

export interface Forecast {
  /** `seconds` is null for a stage that could not be timed. */
  stages: { name: string; seconds: number | null; bytes: number | null }[];
  /** What the figures take for granted, and what they leave out. */
  assumptions: string[];
}

/** Thrown through the study's `execute`. Its message says what is left untimed. */
class CannotGoOn extends Error {}

/** Indices in an order of which every beginning is spread over the whole, since units differ. */
function spreadOrder(count: number): number[] {
  const place = (index: number) => (0.5 + index * 0.618034) % 1;
  const ranks = [...Array(count).keys()].sort((a, b) => place(a) - place(b));
  return [...ranks.keys()].sort((a, b) => ranks[a] - ranks[b]).slice(0, MOST_UNITS);
}

/** Gives the last reading of each unit that was begun. A worker can be ended even in a busy loop. */
async function runTrial(trial: Trial, most: number) {
  const worker = startWorker(new URL("./estimate-worker.ts", import.meta.url));
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  const readings: Reading[] = [];
  const before = process.memoryUsage.rss();
  let peak = before;
  const watch = () => (peak = Math.max(peak, process.memoryUsage.rss()));
  const timers = [setTimeout(resolve, 1000 * most), setInterval(watch, 50)];
  worker.onerror = ({ message }) => reject(new Error(`a worker failed: ${message}`));
  worker.onmessage = ({ data }) => {
    watch();
    if (data === "end") resolve();
    else if ("error" in data) reject(new (data.isInputError ? InputError : Error)(data.error));
    else readings[data.index] = data;
  };
  try {
    worker.postMessage(trial);
    await promise;
  } finally {
    timers.forEach(clearTimeout);
    worker.terminate();
  }
  return { readings, before, grown: peak - before };
}

class TrialRun implements Run {
  readonly stages: Forecast["stages"] = [];
  readonly assumptions = new Set<string>();
  /** The seconds that went into trials, and not into the study's own code. */
  spent = 0;
  /** Whether a stage has given values that a real run would not. */
  hasStandIns = false;
  readonly standing;
  readonly memory;
  readonly onGpu;

  constructor(
    private readonly prepared: Prepared,
    private readonly machine: Machine,
    private readonly limits: typeof LIMITS,
  ) {
    this.standing = prepared.standing;
    this.memory = machine.memory;
    this.onGpu = machine.backend === "gpu";
  }

  costOf = () => undefined;
  doesNotBind() {}

  /** An estimate puts no prediction on disk, so it must open no target. */
  barrier(file: string): never {
    throw new CannotGoOn(`The work after the barrier ${file} is not timed.`);
  }

  async stageOnDisk<Context, Unit, Value>(stage: Stage<Context, Unit, Value>) {
    return (await this.stage(stage)).map((value) => () => value);
  }

  async stage<Context, Unit, Value>(stage: Stage<Context, Unit, Value>): Promise<Value[]> {
    const { name, units } = stage;
    if (units.length === 0) return [];
    const order = spreadOrder(units.length);
    const readings = await this.time(stage, order);
    const done = readings.filter((reading) => "value" in reading);
    if (done.length === 0) {
      throw new CannotGoOn(`No unit of ${name} ended in time, so the work after it is not timed.`);
    }
    this.hasStandIns ||= done.length < units.length || done.some(({ skipped }) => skipped);
    if (this.hasStandIns && name === Object.keys(this.prepared.plan.shards ?? {}).at(-1)) {
      throw new CannotGoOn(`The work after ${name}, such as the report, is not timed.`);
    }
    const own = new Map(done.map((reading) => [order[reading.index], reading]));
    return units.map((_, i) => (own.get(i) ?? done[i % done.length]).value as Value);
  }

  /** Tries units as one of the stage's workers would do them, and notes what they all come to. */
  private async time<Context, Unit, Value>(stage: Stage<Context, Unit, Value>, order: number[]) {
    const { name, job, context, tuning, units, weights } = stage;
    const { backend, arithmetic } = this.machine;
    const { workers, threads } = divideCores(this.machine, units.length, stage.maxWorkers);
    const { enough, most } = this.limits;
    const started = performance.now();
    const trial: Trial = {
      job: { module: job.module, name: job.name },
      context,
      tuning,
      units: order.map((index) => units[index]),
      engine: { backend, arithmetic, adapter: this.prepared.options.adapter, workers: threads },
      weights: weights && (await (await import("../../../engine/mod.ts")).share(weights)),
      enough,
    };
    const { readings, before, grown } = await runTrial(trial, most);
    this.spent += (performance.now() - started) / 1000;

    const each = mean(readings.flatMap(({ seconds }) => seconds ?? []));
    const rounds = Math.ceil(units.length / workers);
    const held = Math.max(grown, ...readings.map(({ skipped }) => skipped?.bytes ?? 0));
    const seconds = each === null ? null : readings[0].setup + rounds * each;
    this.stages.push({ name, seconds, bytes: before + workers * held });
    for (const { skipped } of readings)
      if (skipped?.assuming) this.assumptions.add(skipped.assuming);
    if ((readings.at(-1)?.seconds ?? null) === null) {
      const silent = `A unit of ${name} was cut off after ${formatDuration(most)}, with no progress shown`;
      this.assumptions.add(`${silent}, so its time is not known.`);
    }
    return readings;
  }
}

/** Tests give shorter `limits`. */
export async function forecast(prepared: Prepared, limits = LIMITS): Promise<Forecast> {
  const { study, plan, options } = prepared;
  const { machine } = await openMachine(options, study.engine);
  const run = new TrialRun(prepared, machine, limits);
  const { stages, assumptions } = run;
  let isWhole = true;
  try {
    await plan.execute(run);
  } catch (error) {
    isWhole = false;
    if (error instanceof CannotGoOn) assumptions.add(error.message);
    else if (!run.hasStandIns) throw error;
    else assumptions.add(`The rest is not timed, as it fails on stand-ins: ${messageOf(error)}`);
  }
  // Stand-ins may also have failed a gate that real values would pass.
  const planned = isWhole && !run.hasStandIns ? [] : Object.keys(plan.shards ?? {});
  const timed = new Set(stages.map(({ name }) => name));
  const reached = planned.findLastIndex((name) => timed.has(name));
  for (const name of planned.slice(reached + 1)) stages.push({ name, seconds: null, bytes: null });
  // Reading the inputs, and the study's own code between its stages.
  const seconds = process.uptime() - run.spent;
  stages.push({ name: "other", seconds, bytes: process.memoryUsage.rss() });
  return { stages, assumptions: [...assumptions] };
}

/** As a table, or with `--json` as JSON. A tool that takes `--estimate` can print its own. */
export async function printEstimate(
  { stages, assumptions }: Forecast,
  { json }: Pick<SharedOptions, "json">,
): Promise<void> {
  const seconds = total(stages.map((stage) => stage.seconds ?? 0));
  const bytes = Math.max(...stages.map((stage) => stage.bytes ?? 0));
  if (json)
    return void (await Bun.write(Bun.stdout, toJson({ seconds, bytes, stages, assumptions })));
  const inGib = (size: number) => `${(size / (1 << 30)).toFixed(1)} GiB`;
  const width = Math.max(...stages.map(({ name }) => name.length));
  for (const { name, seconds, bytes } of stages) {
    const cells = seconds === null ? ["not timed"] : [formatDuration(seconds), inGib(bytes ?? 0)];
    console.log(name.padEnd(width) + cells.map((cell) => cell.padStart(11)).join(""));
  }
  const bound = stages.some((stage) => stage.seconds === null) ? "More than" : "About";
  console.log(`\n${bound} ${formatDuration(seconds)} and ${inGib(bytes)}. Nothing was written.`);
  for (const assumption of assumptions) console.log(assumption);
}

export async function estimate(prepared: Prepared): Promise<void> {
  if (prepared.plan.estimate) return prepared.plan.estimate();
  await printEstimate(await forecast(prepared), prepared.options);
}
