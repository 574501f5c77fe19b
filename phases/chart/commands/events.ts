/** `events`: the 21 events of one state, under one origin or two. */

import { InvalidArgumentError } from "commander";
import { z } from "zod";
import { scope, useBackend } from "../../../engine/mod.ts";
import {
  type Chart,
  chartOf,
  compareRows,
  Decoder,
  eventsFromLogits,
  type GaussianGpt,
  type Origin,
  type Sampling,
  type State,
  WINDOW,
} from "../../gaussiangpt/mod.ts";
import {
  backendOption,
  engineOptions,
  estimateOption,
  InputError,
  memoryBudget,
  messageOf,
  nonEmpty,
  printEstimate,
  readJson,
  type SharedOptions,
  type Tool,
  toJson,
  workersOption,
} from "../../run/mod.ts";
import { jensenShannon } from "../divergence.ts";
import { decodersThatFit } from "../memory.ts";
import { timerFor } from "../rehearsal.ts";
import { EVENT_NAMES } from "../report/words.ts";
import { addModelOptions, addSamplingOptions, type ModelOptions, openModel } from "./options.ts";

interface Options
  extends Sampling,
    ModelOptions,
    Pick<SharedOptions, "backend" | "arithmetic" | "adapter" | "workers" | "json" | "estimate"> {
  state: string;
  origin: Origin[];
}

function addOrigin(text: string, earlier: Origin[] = []): Origin[] {
  const match = /^\s*(-?\d{1,9})\s*,\s*(-?\d{1,9})\s*$/.exec(text);
  if (!match) throw new InvalidArgumentError("Expected two whole numbers, as in 10,15.");
  if (earlier.length === 2) throw new InvalidArgumentError("Give at most two origins.");
  return [...earlier, [Number(match[1]), Number(match[2])]];
}

/** JSON with `rows` of `[x, y, z, feature]`, in any order, and a `target` column. */
export function readState(path: string, codebook: number): State {
  // Unlike `z.int().max()`, this stops the check at the first bad row.
  const whole = (low: number, high: number) =>
    z.custom<number>(
      (x) => Number.isInteger(x) && (x as number) >= low && (x as number) <= high,
      `Expected a whole number from ${low} to ${high}`,
    );
  const place = whole(-1e9, 1e9);
  const row = z.tuple([place, place, whole(0, WINDOW - 1), whole(0, codebook - 1)]);
  const schema = z.object({ rows: z.array(row), target: z.tuple([place, place]) });
  const { rows, target } = readJson(path, { schema, limitMiB: 16 });
  rows.sort(compareRows);
  const twice = rows.find((row, i) => i > 0 && compareRows(rows[i - 1], row) === 0);
  if (twice) throw new InputError(`${path}: the voxel (${twice.slice(0, 3)}) is in rows twice`);
  const top = [...target, WINDOW - 1, 0] as const;
  const late = rows.find((row) => compareRows(row, top) > 0);
  if (!late) return { rows, target };
  throw new InputError(`${path}: the row [${late}] comes after the target column (${target})`);
}

function asTable(origins: Origin[], events: number[][]): string {
  const header = ["event", ...origins.map((origin) => `origin ${origin}`)];
  const rows = EVENT_NAMES.map((name, i) => [name, ...events.map((chart) => chart[i].toFixed(6))]);
  const pad = (cell: string, column: number) => (column === 0 ? cell.padEnd(6) : cell.padStart(18));
  return [header, ...rows].map((cells) => cells.map(pad).join("")).join("\n");
}

async function estimateEvents(model: GaussianGpt, charts: Chart[], options: Options) {
  const loading = process.uptime();
  const secondsOf = await timerFor(model, () => {});
  const seconds = loading + charts.length * secondsOf(charts[0].tokens.length);
  const stages = [{ name: "events", seconds, bytes: process.memoryUsage.rss() }];
  await printEstimate({ stages, assumptions: [] }, options);
}

export const eventsCommand: Tool<Options> = {
  name: "events",
  description: "Print the 21 column events of one state, after both masks",

  options(command) {
    addModelOptions(command)
      .requiredOption(
        "--state <file>",
        "JSON with rows [[x, y, z, feature], …] and target [x, y]",
        nonEmpty,
      )
      .requiredOption("--origin <x,y>", "the window's origin; give two to compare them", addOrigin);
    addSamplingOptions(command, { temperature: 1, topP: 1 });
    command.option("--json", "print JSON");
    for (const option of [backendOption(), ...engineOptions(), workersOption(), estimateOption()])
      command.addOption(option);
  },

  async action(options) {
    const { config, load } = await openModel(options);
    const state = readState(options.state, config.codebook);
    let charts: Chart[];
    try {
      charts = options.origin.map((origin) => chartOf(state, origin, config.codebook));
    } catch (misfit) {
      throw new InputError(`${options.state}: ${messageOf(misfit)}`);
    }
    decodersThatFit(await memoryBudget(options), config, charts[0].tokens.length);
    const { backend = "auto", workers: threads, arithmetic, adapter } = options;
    await useBackend(backend, { threads, arithmetic, adapter });
    using _ = scope();
    const model = await load();
    if (options.estimate) return await estimateEvents(model, charts, options);
    const decoder = new Decoder(model);
    const events: number[][] = [];
    for (const chart of charts) {
      events.push(await eventsFromLogits(await decoder.nextLogits(chart.tokens), chart, options));
    }

    const js = events[1] && jensenShannon(events[0], events[1]);
    if (options.json) {
      const both = { charts: charts.map(({ origin }, i) => ({ origin, events: events[i] })), js };
      await Bun.write(Bun.stdout, toJson({ events: events[0], ...(events[1] && both) }));
    } else {
      console.log(asTable(options.origin, events));
      if (events[1]) console.log(`\nJS divergence: ${js.toPrecision(4)} nats`);
    }
  },
};
