/**
 * `--estimate`: executes a plan on a `Run` that tries a few units of each stage, and writes nothing.
 * The values of those few stand in for the rest, so that the study goes on to its later stages.
 */
import type { SharedOptions } from "../defining/options.ts";
import { type AnyStage, hasTensors, type Run, type Stage } from "../defining/study.ts";
import { messageOf } from "../errors.ts";
import { mean, total } from "../judging/statistics.ts";
import { toJson } from "../reporting/formats.ts";
import { divideCores, openMachine } from "./machine.ts";
import { ask, setupOf, startWorker } from "./pool.ts";
import type { Prepared } from "./prepare.ts";
import { formatDuration } from "./progress.ts";
import type { Reading } from "./unit.ts";
import type { Setup } from "./worker.ts";

/** In seconds. A stage starts no further unit after `enough`, and is cut off after `most`. */
const LIMITS = { enough: 3, most: 30 };
const MOST_UNITS = 1000;

interface Forecast {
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
async function runTrial(setup: Setup, units: unknown[], { enough, most }: typeof LIMITS) {
  const [worker, started, before] = [startWorker(), performance.now(), process.memoryUsage.rss()];
  const elapsed = () => (performance.now() - started) / 1000;
  const trial = { readings: [] as Reading[], startup: 0, before, grown: 0 };
  const watch = () => (trial.grown = Math.max(trial.grown, process.memoryUsage.rss() - before));
  async function tryUnits() {
    await ask(worker, { type: "start", ...setup });
    trial.startup = elapsed();
    for (const [i, unit] of units.entries()) {
      trial.readings[i] = {};
      await ask<Reading>(worker, { type: "try", unit }, (news) => (trial.readings[i] = news));
      watch();
      if (elapsed() - trial.startup > enough) break;
    }
    await ask(worker, { type: "stop" });
  }
  const cutOff = Promise.withResolvers();
  const timers = [setTimeout(cutOff.resolve, 1000 * most), setInterval(watch, 50)];
  await Promise.race([tryUnits(), cutOff.promise]).finally(() => {
    timers.forEach(clearTimeout);
    worker.terminate();
  });
  return { ...trial, spent: elapsed() };
}

/** Tests give shorter `limits`. */
export async function forecast(prepared: Prepared, limits = LIMITS): Promise<Forecast> {
  const { study, plan, options, standing } = prepared;
  const { machine } = await openMachine(options, hasTensors(study, options));
  const planned = Object.keys(plan.shards ?? {});
  const [stages, assumptions] = [[] as Forecast["stages"], new Set<string>()];
  /** The seconds that went into trials, and not into the study's own code. */
  let inTrials = 0;
  /** Whether a stage has given values that a real run would not. */
  let hasStandIns = false;

  /** Tries these units as one of the stage's workers would do them, and notes what all come to. */
  async function time(stage: AnyStage, tried: unknown[]): Promise<Reading[]> {
    const { name, units } = stage;
    const { workers, threads } = divideCores(machine, units.length, stage.maxWorkers);
    const setup = await setupOf(stage, machine, threads);
    const { readings, startup, spent, before, grown } = await runTrial(setup, tried, limits);
    inTrials += spent;
    const each = mean(readings.flatMap(({ seconds }) => seconds ?? []));
    const held = Math.max(grown, ...readings.map(({ skipped }) => skipped?.bytes ?? 0));
    const seconds = each === null ? null : startup + Math.ceil(units.length / workers) * each;
    stages.push({ name, seconds, bytes: before + workers * held });
    for (const { skipped } of readings) if (skipped?.assuming) assumptions.add(skipped.assuming);
    if (readings.at(-1)?.seconds === undefined) {
      const silent = `A unit of ${name} was cut off after ${formatDuration(limits.most)}`;
      assumptions.add(`${silent}, with no progress shown, so its time is not known.`);
    }
    return readings;
  }

  async function stage<Context, Unit, Value>(stage: Stage<Context, Unit, Value>) {
    const { name, units } = stage;
    if (units.length === 0) return [];
    const order = spreadOrder(units.length);
    const tried = order.map((index) => units[index]);
    const done = (await time(stage as unknown as AnyStage, tried)).filter((one) => "value" in one);
    if (done.length === 0) {
      throw new CannotGoOn(`No unit of ${name} ended in time, so the work after it is not timed.`);
    }
    hasStandIns ||= done.length < units.length || done.some(({ skipped }) => skipped);
    if (hasStandIns && name === planned.at(-1)) {
      throw new CannotGoOn(`The work after ${name}, such as the report, is not timed.`);
    }
    const own = new Map(done.map((reading, i) => [order[i], reading]));
    return units.map((_, i) => (own.get(i) ?? done[i % done.length]).value as Value);
  }

  const run: Run = {
    standing,
    memory: machine.memory,
    onGpu: machine.backend === "gpu",
    stage,
    stageOnDisk: async (one) => (await stage(one)).map((value) => () => value),
    stageUntil: (_, one) => stage(one),
    costOf: () => undefined,
    doesNotBind() {},
    // An estimate puts no prediction on disk, so it must open no target.
    barrier(file) {
      throw new CannotGoOn(`The work after the barrier ${file} is not timed.`);
    },
  };
  const outcome = await Promise.try(() => plan.execute(run)).catch((error) => {
    if (error instanceof CannotGoOn) assumptions.add(error.message);
    else if (!hasStandIns) throw error;
    else assumptions.add(`The rest is not timed, as it fails on stand-ins: ${messageOf(error)}`);
    return "unfinished";
  });
  // Stand-ins may also have failed a gate that real values would pass.
  if (outcome === "unfinished" || hasStandIns) {
    const timed = new Set(stages.map(({ name }) => name));
    const left = planned.slice(planned.findLastIndex((name) => timed.has(name)) + 1);
    for (const name of left) stages.push({ name, seconds: null, bytes: null });
  }
  // Reading the inputs, and the study's own code between its stages.
  const seconds = process.uptime() - inTrials;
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
