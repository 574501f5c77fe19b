/** Times every op of the op table beside PyTorch, on one thread, at a small and a large size. */
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { program } from "commander";
import { encodeSafetensors, scope, type Tensor, tensor, useBackend, where } from "../engine/mod.ts";
import { valuesFor, type Work, worksOf } from "./ops/works.ts";
import { type Contender, interleaved, type Peer, PYTHON, startPeer } from "./timing.ts";

const options = program
  .option("--only <pattern>", "ops whose name matches", "")
  .option("--quick", "short turns")
  .parse()
  .opts<{ only: string; quick?: boolean }>();

const SIDES = { small: 16, large: 512 };

/** Loose enough for two different dropout masks. The tests compare the values themselves. */
const TOLERANCE = 0.15;

const meanSize = (x: Tensor): Promise<number> =>
  where(x.abs().lt(Infinity), x.abs(), 0).mean().item();

/** Counts CPU time, so other programs disturb it little. Doubling keeps the clock cheap. */
function byCpuTime(work: () => unknown): Contender {
  const now = (): number => Math.sumPrecise(Object.values(process.cpuUsage())) / 1000;
  return async (milliseconds) => {
    const start = now();
    let done = 0;
    while (done === 0 || now() - start < milliseconds) {
      for (const end = 2 * done + 1; done < end; done++) work();
    }
    return (now() - start) / done;
  };
}

/** Microseconds for ours, and PyTorch's time over ours. */
async function compare(work: Work, peer: Peer): Promise<{ time: number; ratio: number }> {
  using _ = scope();
  using folder = mkdtempDisposableSync(join(tmpdir(), "gaugelab-bench-"));
  const values = valuesFor(work);
  const inputs = work.inputs.map(({ shape }, i) => tensor(values[i], shape));
  const path = join(folder.path, "inputs.safetensors");
  await Bun.write(path, await encodeSafetensors(Object.fromEntries(inputs.entries())));

  const run = (): Tensor => work.run(...inputs, work.args as never);
  const kinds = work.inputs.map(({ kind }) => kind);
  const expected = await peer.ask<number>({ expression: work.torch, path, kinds, args: work.args });
  const found = await meanSize(run());
  if (!(Math.abs(found - expected) <= TOLERANCE * expected)) {
    throw new Error(`${work.name}: our mean size is ${found}, but PyTorch's is ${expected}`);
  }
  const [ours, theirs] = await interleaved(
    [byCpuTime(() => scope(run)), (milliseconds) => peer.ask<number>({ milliseconds })],
    options.quick ? { rounds: 3, milliseconds: 4 } : { milliseconds: 20 },
  );
  return { time: 1000 * ours, ratio: theirs / ours };
}

await useBackend("auto", { threads: 1 });
using peer = await startPeer([PYTHON, join(import.meta.dir, "ops/pytorch.py")]);
if (!peer) process.exit(1);

const rows: { op: string; size: string; microseconds: number; ratio: number }[] = [];
const rounded = (value: number): number => Number(value.toPrecision(3));
for (const [size, side] of Object.entries(SIDES)) {
  for (const work of await worksOf(side)) {
    if (!work.name.match(options.only)) continue;
    const { time, ratio } = await compare(work, peer);
    rows.push({ op: work.name, size, microseconds: rounded(time), ratio: rounded(ratio) });
  }
}
console.table(rows.sort((a, b) => a.ratio - b.ratio));
const meanLog = Math.sumPrecise(rows.map(({ ratio }) => Math.log(ratio))) / rows.length;
console.log(`The geometric mean of the ratios is ${rounded(Math.exp(meanLog))}.`);
