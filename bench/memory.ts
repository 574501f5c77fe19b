/**
 * Peak memory beside PyTorch's. Each work runs in a new process on one thread, and counts by how much
 * the most resident memory passes that at the start, once the library and the inputs are loaded.
 */
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { program } from "commander";
import { encodeTorch } from "../engine/mod.ts";
import { type Measurement, WORKS } from "./memory/works.ts";
import { PYTHON } from "./timing.ts";

const { only } = program
  .option("--only <pattern>", "works whose name matches", "")
  .parse()
  .opts<{ only: string }>();

const here = (file: string): string => join(import.meta.dir, "memory", file);

function measure(...command: string[]): Measurement {
  const { success, stdout } = Bun.spawnSync(command, { stderr: "inherit" });
  if (!success) throw new Error(`${command.join(" ")} failed`);
  return JSON.parse(stdout.toString());
}

using folder = mkdtempDisposableSync(join(tmpdir(), "gaugelab-memory-"));
const inputs = join(folder.path, "inputs.pt");

console.log("| Work | Ours, MB | PyTorch, MB | Ratio | Whole processes, MB |");
console.log("| --- | --- | --- | --- | --- |");
for (const [name, work] of Object.entries(WORKS)) {
  if (!new RegExp(only).test(name)) continue;
  await Bun.write(inputs, await encodeTorch(work.inputs()));
  const ours = measure(process.execPath, here("works.ts"), name, inputs);
  const theirs = measure(PYTHON, here("pytorch.py"), name, inputs);
  if (!(Math.abs(ours.answer - theirs.answer) <= 1e-3 * Math.abs(theirs.answer))) {
    throw new Error(`${name}: we computed ${ours.answer}, and PyTorch ${theirs.answer}`);
  }
  const [grown, theirsGrown] = [ours, theirs].map(({ start, peak }) => (peak - start) / 1e6);
  const whole = [ours, theirs].map(({ peak }) => Math.round(peak / 1e6)).join(" and ");
  const cells = [Math.round(grown), Math.round(theirsGrown), (grown / theirsGrown).toFixed(2)];
  console.log(`| ${[work.title, ...cells, whole].join(" | ")} |`);
}
