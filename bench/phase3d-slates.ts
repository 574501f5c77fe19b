/**
 * The three Phase 3D scripts on two tasks, with all arms and seeds, beside another checkout such as
 * the first release's. Both run at once, on one core each, so that they meet the same disturbances.
 */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Command } from "commander";
import { PROTOCOLS } from "../phases/edit/protocols.ts";

const command = new Command("phase3d-slates")
  .requiredOption("--data <path>", "the ARC-AGI-2 training tasks")
  .requiredOption("--against <checkout>", "the other checkout, with its packages installed")
  .option("--tasks <id,id>", "the tasks", "11e1fe23,3906de3d")
  .argument("[options...]", "after --, more options for the scripts, such as --max-steps 1")
  .parse();
const { data, against, tasks } = command.opts();

async function cpuSeconds(checkout: string, name: string): Promise<number> {
  const folder = mkdtempSync(join(tmpdir(), "gaugelab-slates-"));
  const options = [
    "--data",
    data,
    "--tasks",
    tasks,
    "--workers",
    "1",
    "--out",
    join(folder, "out"),
  ];
  const script = resolve(checkout, `phases/${name}.ts`);
  const child = Bun.spawn([process.execPath, script, ...options, ...command.args], {
    stdout: "ignore",
    stderr: "pipe",
  });
  const [code, complaint] = await Promise.all([child.exited, new Response(child.stderr).text()]);
  rmSync(folder, { recursive: true });
  if (code !== 0) throw new Error(`${script}: ${complaint}`);
  return Number(child.resourceUsage()?.cpuTime.total) / 1e6;
}

const table: Record<string, object> = {};
for (const { name } of PROTOCOLS) {
  const checkouts = [join(import.meta.dir, ".."), against];
  const [ours, theirs] = await Promise.all(checkouts.map((checkout) => cpuSeconds(checkout, name)));
  table[name] = {
    "CPU s": ours.toFixed(1),
    theirs: theirs.toFixed(1),
    ratio: (ours / theirs).toFixed(2),
  };
}
console.table(table);
