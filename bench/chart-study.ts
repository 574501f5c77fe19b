/**
 * The default chart study from start to end, and then that of another checkout, such as the first
 * release's. Each has all the cores, so keep the machine quiet. Our `--estimate` stands beside them.
 *
 *     bun bench/chart-study.ts [--against CHECKOUT] [--profile smoke]
 */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Command } from "commander";

const command = new Command("chart-study")
  .option("--against <checkout>", "the other checkout, with its packages installed")
  .argument("[options...]", "a subcommand or options for the script")
  .allowUnknownOption()
  .parse();
const { against } = command.opts();
const HERE = join(import.meta.dir, "..");

async function run(checkout: string, ...more: string[]) {
  const folder = mkdtempSync(join(tmpdir(), "gaugelab-bench-"));
  const script = resolve(checkout, "phases/chart.ts");
  const options = [...command.args, "--out", join(folder, "out"), ...more];
  const started = performance.now();
  const child = Bun.spawn([process.execPath, script, ...options], { stderr: "inherit" });
  const [code, printed] = await Promise.all([child.exited, new Response(child.stdout).text()]);
  const seconds = (performance.now() - started) / 1000;
  rmSync(folder, { recursive: true });
  if (code !== 0) throw new Error(`${script} ended with ${code}`);
  const usage = child.resourceUsage();
  return {
    seconds,
    cpu: Number(usage?.cpuTime.total) / 1e6,
    bytes: Number(usage?.maxRSS),
    printed,
  };
}

const rowOf = ({ seconds, cpu, bytes }: { seconds: number; cpu?: number; bytes: number }) => ({
  seconds: seconds.toFixed(1),
  "CPU s": cpu?.toFixed(1) ?? "",
  "peak GiB": (bytes / 2 ** 30).toFixed(2),
});

const estimate = JSON.parse((await run(HERE, "--estimate", "--json")).printed);
const ours = await run(HERE);
const theirs = against && (await run(against));
console.table({
  estimate: rowOf(estimate),
  ours: rowOf(ours),
  ...(theirs && { theirs: rowOf(theirs) }),
});
if (theirs) console.log(`Ours takes ${(ours.seconds / theirs.seconds).toFixed(2)} of their time.`);
