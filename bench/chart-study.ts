/**
 * A chart command from start to end, beside its `--estimate`. It has all the cores, so keep the
 * machine quiet.
 *
 *     bun bench/chart-study.ts [control] [--profile smoke]
 */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const SCRIPT = join(import.meta.dir, "../phases/chart.ts");

async function run(...more: string[]) {
  const folder = mkdtempSync(join(tmpdir(), "gaugelab-bench-"));
  const options = [...process.argv.slice(2), "--out", join(folder, "out"), ...more];
  const started = performance.now();
  const child = Bun.spawn([process.execPath, SCRIPT, ...options], { stderr: "inherit" });
  const [code, printed] = await Promise.all([child.exited, new Response(child.stdout).text()]);
  const seconds = (performance.now() - started) / 1000;
  rmSync(folder, { recursive: true });
  if (code !== 0) throw new Error(`${SCRIPT} ended with ${code}`);
  return { seconds, bytes: Number(child.resourceUsage()?.maxRSS), printed };
}

const rowOf = ({ seconds, bytes }: { seconds: number; bytes: number }) => ({
  seconds: seconds.toFixed(1),
  "peak GiB": (bytes / 2 ** 30).toFixed(2),
});

const estimate = JSON.parse((await run("--estimate", "--json")).printed);
console.table({ estimated: rowOf(estimate), measured: rowOf(await run()) });
