/** `events`: the 21 events of one state, under one origin or two. */

import { InvalidArgumentError } from "commander";
import { scope, useBackend } from "../../../engine/mod.ts";
import {
  backendOption,
  InputError,
  nonEmpty,
  type SharedOptions,
  type Tool,
  toJson,
  workersOption,
} from "../../run/mod.ts";
import { availableBytes, workersThatFit } from "../budget/memory.ts";
import { Decoder } from "../decoder.ts";
import { chartEvents, EVENT_NAMES, jensenShannon } from "../events.ts";
import { checkpointConfig, loadCheckpoint } from "../files/checkpoint.ts";
import { readState } from "../files/state.ts";
import { chartOf, fittingRange, inRange, misfit } from "../pairs.ts";
import { type Sampling, UNTEMPERED } from "../sampling.ts";
import type { Origin } from "../tokens.ts";
import { addSamplingOptions, checkpointOption, samplingOf } from "./options.ts";

interface Options extends Sampling, Pick<SharedOptions, "backend" | "workers" | "json"> {
  checkpoint: string;
  state: string;
  origin: Origin[];
}

function addOrigin(text: string, earlier: Origin[] = []): Origin[] {
  const match = /^\s*(-?\d{1,9})\s*,\s*(-?\d{1,9})\s*$/.exec(text);
  if (!match) throw new InvalidArgumentError("Expected two whole numbers, as in 10,15.");
  if (earlier.length === 2) throw new InvalidArgumentError("Give at most two origins.");
  return [...earlier, [Number(match[1]), Number(match[2])]];
}

function asTable(origins: Origin[], events: number[][]): string {
  const line = (name: string, cells: string[]) =>
    name.padEnd(6) + cells.map((cell) => cell.padStart(18)).join("");
  const rows = EVENT_NAMES.map((name, event) =>
    line(
      name,
      events.map((chart) => chart[event].toFixed(6)),
    ),
  );
  return [
    line(
      "event",
      origins.map((origin) => `origin ${origin}`),
    ),
    ...rows,
  ].join("\n");
}

export const eventsCommand: Tool<Options> = {
  name: "events",
  description: "Print the 21 column events of one state, after both masks",

  options(command) {
    command
      .addOption(checkpointOption())
      .requiredOption(
        "--state <file>",
        "JSON with rows [[x, y, z, feature], …] and target [x, y]",
        nonEmpty,
      )
      .requiredOption("--origin <x,y>", "the window's origin; give two to compare them", addOrigin);
    addSamplingOptions(command, UNTEMPERED);
    command.option("--json", "print JSON").addOption(backendOption()).addOption(workersOption());
  },

  async action(options) {
    const config = await checkpointConfig(options.checkpoint);
    const state = readState(options.state, config.codebook);
    const range = fittingRange(state);
    const unfit = options.origin.find((origin) => !inRange(origin, range));
    if (unfit) throw new InputError(`${options.state}: ${misfit(unfit, range)}`);
    const charts = options.origin.map((origin) => chartOf(state, origin, config.codebook));
    workersThatFit(config, charts[0].tokens.length, await availableBytes(options));

    await useBackend(options.backend ?? "auto", { threads: options.workers });
    using _ = scope();
    const decoder = new Decoder(await loadCheckpoint(options.checkpoint));
    const events: number[][] = [];
    for (const chart of charts) events.push(await chartEvents(decoder, chart, samplingOf(options)));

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
