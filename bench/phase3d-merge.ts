/**
 * The peak memory of the mask-target study's merge at ten times the register: 120 scored tasks, in
 * 20 shards. One shard is computed, at one step a fit. The other 19 are copies of it under their own
 * arm and seed, and every learning curve is stretched to the length that full training gives it.
 */
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { addArcOptions, loadArc, type Split, splitCsv } from "../phases/arc/mod.ts";
import { curvePoints, MAX_STEPS } from "../phases/edit/learner/train.ts";
import { MASK_TARGET } from "../phases/edit/mod.ts";
import type { Prediction } from "../phases/edit/predict.ts";
import { SEEDS } from "../phases/edit/protocol.ts";
import { Store, type Stored } from "../phases/run/executing/store.ts";

const SCORED_TASKS = 120;

const command = new Command("phase3d-merge");
addArcOptions(command);
const { data } = command.parse().opts();
if (!data) command.error("error: give --data, the ARC-AGI-2 training tasks");

const folder = mkdtempSync(join(tmpdir(), "gaugelab-merge-"));
const [register, out] = [join(folder, "register.csv"), join(folder, "out")];

function study(...route: string[]) {
  const script = join(import.meta.dir, "../phases/phase3d-mask-target.ts");
  const options = ["--data", data, "--register", register, "--max-steps", "1", "--out", out];
  const ended = Bun.spawnSync([process.execPath, script, ...options, ...route]);
  if (!ended.success) throw new Error(ended.stderr.toString());
  return ended.resourceUsage;
}

/** Fills all shards from the first. Returns how many predictions there are. */
async function copyFirstShard(): Promise<number> {
  const [id] = readdirSync(`${out}.work`);
  const store = new Store(
    `${out}.work`,
    await Bun.file(join(`${out}.work`, id, "identity.json")).json(),
  );
  const read = <Value>(stage: string, key: string) =>
    (store.read(stage, key) as Stored & { value: Value }).value;
  const keys = read<string[]>("predict.shards", "0");
  const arms = Object.keys(MASK_TARGET.arms);
  const points = () => curvePoints(Array.from({ length: MAX_STEPS }, (_, step) => 1 / (step + 3)));
  for (const key of keys) {
    const first = read<Prediction>("predict", key);
    const curves = first.curves.map((curve) => ({ ...curve, points: points() }));
    for (const [arm, seed] of arms.flatMap((arm) => SEEDS.map((seed) => [arm, seed] as const))) {
      const copy = { ...first, arm: arm + MASK_TARGET.armSuffix, seed, curves };
      store.write("predict", `${arm}:${seed}:${first.contextId}`, copy);
    }
  }
  return keys.length * arms.length * SEEDS.length;
}

try {
  const { tasks } = await loadArc({ data, register: "all" }, MASK_TARGET.name);
  const splits: Split[] = ["validation", "test"];
  const entries = tasks
    .slice(0, SCORED_TASKS)
    .map((task, i) => ({ ...task, split: splits[i % 2] }));
  writeFileSync(register, splitCsv(entries));
  study("--shard", "0");
  const predictions = await copyFirstShard();
  const { maxRSS, cpuTime } = study("--merge");
  const seconds = Math.round(Number(cpuTime.total) / 1e6);
  console.log(
    `${predictions} predictions: the merge peaks at ${Math.round(maxRSS / (1 << 20))} MiB, in ${seconds} s of CPU`,
  );
} finally {
  rmSync(folder, { recursive: true, force: true });
}
