/** Times the engine beside PyTorch and jax-js, after checking that their answers agree. */
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { program } from "commander";
import { nativeWidths } from "../engine/backends/cpu/native-machine.ts";
import { encodeSafetensors, Generator, scope, useBackend } from "../engine/mod.ts";
import { peak } from "./engine/peak.ts";
import { prepare, WORKS, type Work } from "./engine/works.ts";
import { type Contender, interleaved, type Peer, PYTHON, startPeer, timed } from "./timing.ts";

const options = program
  .option("--quick", "short turns, and no GPT step for jax-js; under a minute")
  .option("--json", "print an array of {work, backend, peer, threads, ratio, target}")
  .option("--only <pattern>", "rows whose `backend threads work` matches", "")
  .parse()
  .opts<{ quick?: boolean; json?: boolean; only: string }>();

const here = (file: string): string => join(import.meta.dir, "engine", file);
const MATCHES = [
  { backend: "native", peer: "PyTorch", command: [PYTHON, here("pytorch.py")] },
  {
    backend: "wasm",
    peer: "jax-js",
    command: [process.execPath, "--no-install", here("jax-js.js")],
  },
] as const;

/** Three training steps, so that the gradients and the optimiser are compared too. */
const CHECKS = 3;

interface Row {
  work: string;
  backend: string;
  peer: string;
  threads: number;
  /** The peer's time over ours. */
  ratio: number;
  target: number;
  milliseconds: number;
  gflops?: number;
  shareOfPeak?: number;
}

async function compare(
  work: Work,
  kind: string,
  peer: Peer,
  others: Contender[],
): Promise<number[]> {
  using _ = scope();
  using folder = mkdtempDisposableSync(join(tmpdir(), "gaugelab-bench-"));
  const inputs = work.inputs(new Generator(work.name));
  const path = join(folder.path, "inputs.safetensors");
  await Bun.write(path, await encodeSafetensors(inputs));

  const repeat = prepare(work, inputs);
  const checks = work.flops ? 1 : CHECKS;
  const theirs = await peer.ask<number[]>({ kind, path, checks });
  const ours: number[] = [];
  for (let i = 0; i < checks; i++) ours.push(...(await repeat(true)));
  if (!ours.every((value, i) => Math.abs(value / theirs[i] - 1) < 2e-3)) {
    throw new Error(`${work.name}: our answers are ${ours}, but the peer's are ${theirs}`);
  }
  const contenders = [
    timed(() => repeat(false)),
    (milliseconds: number) => peer.ask<number>({ milliseconds }),
  ];
  return await interleaved(
    [...contenders, ...others],
    options.quick ? { rounds: 3, milliseconds: 30 } : {},
  );
}

const rows: Row[] = [];
for (const [match, { backend, peer: peerName, command }] of MATCHES.entries()) {
  const [lanes] = nativeWidths();
  if (backend === "native" && !lanes) console.error("The native back end cannot run here.");
  if (backend === "native" && !lanes) continue;
  const ceiling = peak({ name: backend, lanes });

  for (const threads of [1, 2]) {
    const works = WORKS.filter(({ name }) => `${backend} ${threads} ${name}`.match(options.only));
    if (works.length === 0) continue;
    using peer = await startPeer([...command, String(threads)]);
    if (!peer) {
      console.error(`${peerName} is not installed: see bench/README.md.`);
      break;
    }
    await useBackend(backend, { threads });
    for (const work of works) {
      if (options.quick && backend === "wasm" && work.kind === "gpt") continue;
      const rivals = [
        { name: peerName as string, kind: work.kind as string, target: work.targets[match] },
      ];
      if (backend === "native" && work.kind === "matmul") {
        rivals.push({ name: "PyTorch oneDNN", kind: "onednn", target: 0.9 });
      }
      for (const { name, kind, target } of rivals) {
        const [ours, theirs, best] = await compare(
          work,
          kind,
          peer,
          work.flops ? [ceiling.contender] : [],
        );
        const rate = work.flops && work.flops / ours;
        const shareOfPeak = rate && rate / ((threads * ceiling.flops) / best);
        const speed = { milliseconds: ours, gflops: rate && rate / 1e6, shareOfPeak };
        rows.push({
          work: work.name,
          backend,
          peer: name,
          threads,
          ratio: theirs / ours,
          target,
          ...speed,
        });
      }
    }
  }
}

const rounded = (_: string, value: unknown): unknown =>
  typeof value === "number" ? Number(value.toPrecision(3)) : value;
const json = JSON.stringify(rows, rounded, 2);
if (options.json) console.log(json);
else console.table(JSON.parse(json));
