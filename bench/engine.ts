/** Times the engine beside PyTorch, jax-js and itself under Node, after checking that their answers agree. */
import { mkdtempDisposableSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { program } from "commander";
import { nativeWidths } from "../engine/backends/cpu/native-machine.ts";
import { encodeSafetensors, Generator, scope, useBackend } from "../engine/mod.ts";
import { peak } from "./engine/peak.ts";
import { prepare, WORKS, type Work } from "./engine/works.ts";
import { gaussianGptRows } from "./gaussiangpt.ts";
import {
  type Contender,
  interleaved,
  type Peer,
  PYTHON,
  startPeer,
  startUnderNode,
  timed,
} from "./timing.ts";

const options = program
  .option("--quick", "short turns, and none of the slowest contenders; about a minute")
  .option("--json", "print an array of {work, backend, peer, threads, ratio, target}")
  .option("--only <pattern>", "rows whose `backend threads work peer` matches", "")
  .parse()
  .opts<{ quick?: boolean; json?: boolean; only: string }>();

const here = (file: string): string => join(import.meta.dir, "engine", file);

interface Match {
  backend: "native" | "wasm";
  peer: string;
  command: string[];
  /** The least ratio wanted; null for none, and undefined where the peer sits the work out. */
  target(work: Work): number | null | undefined;
}

const script = (file: string): string[] => [process.execPath, "--no-install", here(file)];
const MATCHES: Match[] = [
  {
    backend: "native",
    peer: "PyTorch",
    command: [PYTHON, here("pytorch.py")],
    target: (work) => work.targets.native,
  },
  {
    backend: "wasm",
    peer: "jax-js",
    command: script("jax-js.js"),
    target: (work) => work.targets.wasm,
  },
];

/** These are shown, but are not the peer: one needs a C++ compiler, and the other is our own code. */
const BESIDE = ["torch.compile", "Node"];

function waysOf({ peer }: Match, { kind, compiled }: Work): string[] {
  if (peer !== "PyTorch") return [peer];
  const faster = { linear: ["oneDNN"], mlp: ["fused AdamW"], gpt: ["fused AdamW"] }[kind as string];
  return ["eager", ...(faster ?? []), ...(compiled && !options.quick ? ["torch.compile"] : [])];
}

/** Three training steps, so that the gradients and the optimiser are compared too. */
const STEPS_CHECKED = 3;
const TOLERANCE = 2e-3;

/** Milliseconds for `ours`, for `peak`, and for each of the peer's ways that works here. */
async function compare(
  work: Work,
  ways: [way: string, peer: Peer][],
  ceiling: Contender,
): Promise<Record<string, number>> {
  using _ = scope();
  using folder = mkdtempDisposableSync(join(tmpdir(), "gaugelab-bench-"));
  const inputs = work.inputs(new Generator(work.name));
  const path = join(folder.path, "inputs.safetensors");
  await Bun.write(path, await encodeSafetensors(inputs));

  const repeat = prepare(work, inputs);
  const checks = ["mlp", "gpt"].includes(work.kind) ? STEPS_CHECKED : 1;
  const ours: number[] = [];
  for (let i = 0; i < checks; i++) ours.push(...(await repeat(true)));
  const contenders: Record<string, Contender> = { ours: timed(() => repeat(false)) };
  if (work.flops) contenders.peak = ceiling;
  for (const [way, peer] of ways) {
    const { answer, error } = await peer.ask<{ answer: number[]; error?: string }>({
      way,
      name: work.name,
      kind: work.kind,
      path,
      checks,
    });
    if (error) console.error(`${work.name}, ${way}: ${error}`);
    else if (ours.every((value, i) => Math.abs(value / answer[i] - 1) < TOLERANCE)) {
      contenders[way] = (milliseconds) => peer.ask<number>({ way, milliseconds });
    } else throw new Error(`${work.name}: our answers are ${ours}, but ${way} gives ${answer}`);
  }
  const turns = options.quick ? { rounds: 3, milliseconds: 30 } : { milliseconds: 100 };
  const times = await interleaved(Object.values(contenders), turns);
  return Object.fromEntries(Object.keys(contenders).map((name, i) => [name, times[i]]));
}

/** A ratio is the peer's time over ours. */
async function rowsOf(match: Match, threads: number): Promise<object[]> {
  const { backend } = match;
  // The peers of `wasm` round each product, so it meets them doing the same.
  const arithmetic = backend === "native" ? "fused" : "separate";
  const works = WORKS.filter(
    (work) =>
      match.target(work) !== undefined &&
      `${backend} ${threads} ${work.name} ${match.peer}`.match(options.only),
  );
  using peer = works.length > 0 ? await startPeer([...match.command, String(threads)]) : undefined;
  if (!peer) return [];
  using node = backend === "native" ? await startUnderNode(here("node.ts"), threads) : undefined;
  await useBackend(backend, { threads, arithmetic });
  const ceiling = peak({ name: backend, lanes: nativeWidths()[0] }, arithmetic);
  const rows: object[] = [];
  for (const work of works) {
    if (options.quick && match.peer === "jax-js" && work.kind === "gpt") continue;
    const ways = waysOf(match, work).map((way): [string, Peer] => [way, peer]);
    if (node) ways.push(["Node", node]);
    const times = await compare(work, ways, ceiling.contender);
    const { ours, peak: atPeak, ...theirs } = times;
    const [fastest] = Object.keys(theirs)
      .filter((way) => !BESIDE.includes(way))
      .sort((a, b) => theirs[a] - theirs[b]);
    const rate = work.flops && work.flops / ours;
    rows.push({
      work: work.name,
      backend,
      peer: match.peer,
      way: fastest,
      threads,
      ratio: theirs[fastest] / ours,
      target: match.target(work),
      milliseconds: ours,
      gflops: rate && rate / 1e6,
      shareOfPeak: rate && rate / ((threads * ceiling.flops) / atPeak),
      "torch.compile": theirs["torch.compile"] && theirs["torch.compile"] / ours,
      speedUnderNode: theirs.Node && ours / theirs.Node,
    });
  }
  return rows;
}

console.error(`${cpus()[0].model}, ${(await useBackend("auto")).description}, Bun ${Bun.version}`);
const rows: object[] = [];
for (const match of MATCHES) {
  if (match.backend === "native" && nativeWidths().length === 0) continue;
  for (const threads of [1, 2]) rows.push(...(await rowsOf(match, threads)));
}
for (const threads of options.quick ? [] : [1, 2]) {
  if (!`native ${threads} 24 × 1024`.match(options.only)) continue;
  rows.push(...(await gaussianGptRows([threads])).map((row) => ({ ...row, backend: "native" })));
}

const rounded = (_: string, value: unknown): unknown =>
  typeof value === "number" ? Number(value.toPrecision(3)) : value;
const json = JSON.stringify(rows, rounded, 2);
if (options.json) console.log(json);
else console.table(JSON.parse(json));
