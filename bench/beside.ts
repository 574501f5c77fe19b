/**
 * A study's command from start to end, in this checkout and in another by turns. It has all the
 * cores, so keep the machine quiet. It also names the files of the two results that differ.
 *
 *     bun bench/beside.ts [--rounds N] CHECKOUT phases/phase3d.ts --seeds 1
 */
import { mkdtempDisposableSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { program } from "commander";
import { wholeNumber } from "../phases/run/mod.ts";
import { median } from "./timing.ts";

program
  .option("--rounds <n>", "runs in each checkout", wholeNumber(1), 1)
  .argument("<checkout>", "another version, installed")
  .argument("<command...>", "a script, from the checkout's root, and its options")
  .passThroughOptions()
  .parse();
const [other, script, ...args] = program.args;

function runIn(checkout: string) {
  using folder = mkdtempDisposableSync(join(tmpdir(), "gaugelab-bench-"));
  const out = join(folder.path, "result");
  const started = performance.now();
  const child = Bun.spawnSync([process.execPath, join(checkout, script), ...args, "--out", out]);
  const seconds = (performance.now() - started) / 1000;
  if (!child.success) throw new Error(child.stderr.toString());
  const { cpuTime, maxRSS } = child.resourceUsage;
  const hashes: Record<string, string> = JSON.parse(readFileSync(join(out, "hashes.json"), "utf8"));
  return { hashes, figures: [seconds, Number(cpuTime.total) / 1e6, maxRSS / 2 ** 20] };
}

const checkouts = [join(import.meta.dir, ".."), other];
const rounds = Array.from({ length: program.opts().rounds }, () => checkouts.map(runIn));
const rows = ["seconds", "CPU seconds", "peak MiB"].map((name, figure) => {
  const [ours, theirs] = [0, 1].map((i) => median(rounds.map((runs) => runs[i].figures[figure])));
  return [
    name,
    { ours: ours.toFixed(3), other: theirs.toFixed(3), ratio: (theirs / ours).toFixed(2) },
  ];
});
console.table(Object.fromEntries(rows));

const [ours, theirs] = rounds[0].map(({ hashes }) => hashes);
const files = Object.keys({ ...ours, ...theirs });
const differing = files.filter((file) => ours[file] !== theirs[file]);
console.log(`${differing.length} of ${files.length} files differ: ${differing.join(", ")}`);
