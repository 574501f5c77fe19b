/**
 * Phase 3E and `locality` from process start, and the neighbour search beside brute force.
 *
 *     bun bench/phase3e.ts --data PATH [--every N] [--tasks N...]
 */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { Command, Option } from "commander";
import {
  contextsOf,
  featureDistance,
  gridToRows,
  loadArc,
  type Pair,
  type Task,
} from "../phases/arc/mod.ts";
import { fingerprint } from "../phases/phase3e/geometry/fingerprint.ts";
import { metricOf } from "../phases/phase3e/geometry/metrics.ts";
import { bruteForce } from "../phases/phase3e/geometry/neighbors.ts";
import { neighborSearch } from "../phases/phase3e/geometry/search.ts";
import { shownGrids } from "../phases/phase3e/locality/grids.ts";
import { SEARCH } from "../phases/phase3e/settings.ts";
import { markdownTable, wholeNumber } from "../phases/run/mod.ts";
import { median } from "./timing.ts";

const options = new Command("bench/phase3e.ts")
  .addOption(new Option("--data <path>", "ARC-AGI-2").env("ARC_DATA").makeOptionMandatory())
  .option("--every <n>", "search by brute force from every nth task", wholeNumber(1), 100)
  .option("--tasks <n...>", "time corpora of these sizes instead")
  .parse()
  .opts<{ data: string; every: number; tasks?: string[] }>();

const scratch = mkdtempSync(join(tmpdir(), "gaugelab-bench-"));
const { tasks } = await loadArc({ data: options.data, register: "all" }, "phase3e");

/** Runs the script as a user would. */
function timeOnce(args: string[]) {
  const out = join(scratch, "result");
  rmSync(out, { recursive: true, force: true });
  const start = performance.now();
  const child = Bun.spawnSync([
    process.execPath,
    join(import.meta.dir, "../phases/phase3e.ts"),
    ...args,
    "--out",
    out,
  ]);
  if (!child.success) throw new Error(child.stderr.toString());
  const { cpuTime, maxRSS } = child.resourceUsage;
  return [(performance.now() - start) / 1000, Number(cpuTime.total) / 1e6, maxRSS / (1024 * 1024)];
}

/** A row of medians. */
function timeStudy(name: string, args: string[], rounds: number) {
  const runs = Array.from({ length: rounds }, () => timeOnce(args));
  const medianOf = (column: number) => median(runs.map((run) => run[column]));
  return [name, ...[3, 2, 0].map((places, column) => medianOf(column).toFixed(places))];
}

/** A random vector for every grid of every task, as wide as a small transformer's. */
async function writeFeatures(): Promise<string> {
  // Only now: a child's peak memory reads no lower than what this process holds when it starts.
  const { encodeSafetensors, Generator, randn } = await import("../engine/mod.ts");
  const ids = [...shownGrids(tasks.flatMap(contextsOf)).keys()];
  const generator = new Generator(0);
  const file = join(scratch, "wide.safetensors");
  const vectors = ids.map((id) => [id, randn([768], generator)]);
  writeFileSync(file, await encodeSafetensors(Object.fromEntries(vectors)));
  return file;
}

/** Tasks beyond the real ones are made of real pairs, each from another task. */
function writeCorpus(size: number): string {
  const folder = join(scratch, `corpus-${size}`);
  mkdirSync(folder);
  const toRows = ({ input, output }: Pair) => ({
    input: gridToRows(input),
    output: gridToRows(output),
  });
  for (let n = 0; n < size; n++) {
    const stride = 37 * Math.floor(n / tasks.length);
    const mixed = (part: keyof Task) =>
      tasks[n % tasks.length][part].map((_, i) => {
        const donor = tasks[(n + stride * (i + 1)) % tasks.length][part];
        return toRows(donor[i % donor.length]);
      });
    const task = { train: mixed("train"), test: mixed("test") };
    writeFileSync(join(folder, `task-${n}.json`), JSON.stringify(task));
  }
  return folder;
}

/** Both searches start from the same features, on one thread, and take turns task by task. */
function compareSearches(): string {
  const universe = tasks.flatMap(contextsOf).map(fingerprint);
  const search = neighborSearch(universe, metricOf(SEARCH.metric), SEARCH);
  for (const { taskId } of tasks.slice(0, 20)) search(taskId); // Builds the index, and warms up.

  const sample = tasks.filter((_, i) => i % options.every === 0);
  let [pruned, plain, searched] = [0, 0, 0];
  for (const { taskId } of sample) {
    const own = universe.filter((context) => context.taskId === taskId);
    const start = performance.now();
    const found = search(taskId);
    const middle = performance.now();
    const expected = own.map((context) => bruteForce(context, universe, featureDistance, SEARCH));
    plain += performance.now() - middle;
    pruned += middle - start;
    searched += own.length;
    if (!Bun.deepEquals(found, expected)) throw new Error(`the searches differ on ${taskId}`);
  }
  const whole = (milliseconds: number) =>
    ((milliseconds / 1000) * (universe.length / searched)).toFixed(1);
  return (
    `Searching from ${searched} of ${universe.length} contexts gives equal results. ` +
    `Scaled to all, on one thread: ours ${whole(pruned)} s, brute force ${whole(plain)} s, ` +
    `${(plain / pruned).toFixed(0)} times as long.`
  );
}

try {
  console.log(`${cpus()[0].model}, ${availableParallelism()} cores, Bun ${Bun.version}\n`);
  const all = (data: string) => ["--data", data, "--register", "all"];
  const { data } = options;
  const rows = options.tasks?.map((size) =>
    timeStudy(`${size} tasks`, all(writeCorpus(Number(size))), 1),
  ) ?? [
    timeStudy("the register", ["--data", data], 21),
    timeStudy(`all ${tasks.length} tasks`, all(data), 3),
  ];
  if (!options.tasks) {
    const locality = [
      "locality",
      "--data",
      data,
      "--features",
      await writeFeatures(),
      "--register",
    ];
    rows.push(
      timeStudy("locality, 108 tasks", [...locality, "expanded"], 3),
      timeStudy(`locality, ${tasks.length} tasks`, [...locality, "all"], 1),
    );
  }
  console.log(markdownTable(["Run", "Seconds", "CPU seconds", "Peak MiB"], rows));
  if (!options.tasks) console.log(compareSearches());
} finally {
  rmSync(scratch, { recursive: true });
}
