/** Times every op of the op table at a small and a large size, beside PyTorch and under Node. */
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { program } from "commander";
import { encodeSafetensors, scope, type Tensor, useBackend, where } from "../engine/mod.ts";
import {
  contenderFor,
  kindsOf,
  SIDES,
  tensorsFor,
  type Work,
  warmUp,
  worksOf,
} from "./ops/works.ts";
import { interleaved, type Peer, PYTHON, startPeer, startUnderNode } from "./timing.ts";

const options = program
  .option("--only <pattern>", "ops whose name matches", "")
  .option("--threads <count>", "for each contender", Number, 1)
  .option("--quick", "short turns")
  .parse()
  .opts<{ only: string; threads: number; quick?: boolean }>();

/** Loose enough for two different dropout masks. The tests compare the values themselves. */
const TOLERANCE = 0.15;

const meanSize = (x: Tensor): Promise<number> =>
  where(x.abs().lt(Infinity), x.abs(), 0).mean().item();

/** Milliseconds for ours, for PyTorch, and for ours under Node. */
async function compare(work: Work, side: number, peer: Peer, node: Peer): Promise<number[]> {
  using _ = scope();
  using folder = mkdtempDisposableSync(join(tmpdir(), "gaugelab-bench-"));
  const inputs = tensorsFor(work);
  const path = join(folder.path, "inputs.safetensors");
  await Bun.write(path, await encodeSafetensors(Object.fromEntries(inputs.entries())));

  const kinds = work.inputs.map(({ kind }) => kind);
  const expected = await peer.ask<number>({ expression: work.torch, path, kinds, args: work.args });
  const found = await meanSize(work.run(...inputs, work.args as never));
  if (!(Math.abs(found - expected) <= TOLERANCE * expected)) {
    throw new Error(`${work.name}: our mean size is ${found}, but PyTorch's is ${expected}`);
  }
  await node.ask({ kinds: { [work.name]: kinds }, side });
  const others = [peer, node].map(
    (each) => (milliseconds: number) => each.ask<number>({ milliseconds }),
  );
  const turns = options.quick ? { rounds: 5, milliseconds: 2 } : { milliseconds: 20 };
  return await interleaved([contenderFor(work, inputs), ...others], turns);
}

const { only, threads } = options;
const here = (file: string): string => join(import.meta.dir, "ops", file);
await useBackend("auto", { threads });
using peer = await startPeer([PYTHON, here("pytorch.py"), String(threads)]);
using node = await startUnderNode(here("node.ts"), threads);
if (!peer || !node) process.exit(1);
const kinds = await kindsOf(only);
await Promise.all([node.ask({ kinds }), warmUp(kinds)]);

const rows = [];
const rounded = (value: number): number => Number(value.toPrecision(3));
for (const [size, side] of Object.entries(SIDES)) {
  for (const work of worksOf(side, kinds)) {
    const [ours, theirs, underNode] = await compare(work, side, peer, node);
    const [microseconds, ratio, speedUnderNode] = [
      1000 * ours,
      theirs / ours,
      ours / underNode,
    ].map(rounded);
    rows.push({ op: work.name, size, microseconds, ratio, speedUnderNode });
  }
}
console.table(rows.sort((a, b) => a.ratio - b.ratio));

const geometricMean = (values: number[]): number =>
  rounded(Math.exp(Math.sumPrecise(values.map(Math.log)) / values.length));
const groups = Object.entries({ ...Object.groupBy(rows, ({ size }) => size), all: rows });
console.table(
  groups.map(([size, group = []]) => ({
    size,
    "least ratio": group[0].ratio,
    "geometric mean": geometricMean(group.map(({ ratio }) => ratio)),
    "… of speedUnderNode": geometricMean(group.map(({ speedUnderNode }) => speedUnderNode)),
  })),
);
