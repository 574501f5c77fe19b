/**
 * GaussianGPT at its released size, with random weights, on 2 threads.
 *
 *     bun bench/gaussiangpt.ts                 a prompt and decoding beside PyTorch; batches; bfloat16
 *     bun bench/gaussiangpt.ts memory          the peak memory of loading it and reaching 8,000 tokens
 */

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { encodeTorch, Generator, scope, useBackend } from "../engine/mod.ts";
import { KvCache } from "../phases/gaussiangpt/cache.ts";
import { answer } from "../phases/gaussiangpt/decoder.ts";
import {
  DEFAULT_SAMPLING,
  Decoder,
  eosToken,
  type GaussianGpt,
  loadCheckpoint,
  POSITIONS,
} from "../phases/gaussiangpt/mod.ts";
import { drawIndex } from "../phases/gaussiangpt/sampling.ts";
import { RELEASED, weightShapes } from "../phases/gaussiangpt/weights.ts";
import { wholeNumber } from "../phases/run/mod.ts";
import { type Contender, interleaved, PYTHON, startPeer, timed } from "./timing.ts";

const THREADS = 2;
const BOS = eosToken(RELEASED.codebook);

/** A 1.3 GB checkpoint in a folder that goes at the end of the block. */
async function randomCheckpoint(): Promise<{ path: string } & Disposable> {
  const generator = new Generator("bench");
  const bound = Math.sqrt(3 / RELEASED.width);
  const pool = Float32Array.from({ length: 1 << 24 }, () => (2 * generator.uniform() - 1) * bound);
  const weights = Object.entries(weightShapes(RELEASED)).map(([name, shape]) => {
    const size = shape.reduce((a, b) => a * b);
    const start = generator.integer(pool.length - size);
    const values =
      shape.length === 1 ? new Float32Array(size).fill(0.5) : pool.subarray(start, start + size);
    return [`gpt._orig_mod.transformer.${name}`, { values, shape }];
  });
  const model_config = {
    gpt_size: { n_layer: RELEASED.layers, n_embd: RELEASED.width, n_head: RELEASED.heads },
    n_ctx: RELEASED.context,
    value_embed_every_n_layers: null,
  };
  const folder = mkdtempSync(join(tmpdir(), "gaugelab-bench-"));
  const path = join(folder, "model.ckpt");
  writeFileSync(
    path,
    await encodeTorch({
      state_dict: Object.fromEntries(weights),
      hyper_parameters: { model_config },
    }),
  );
  return { path, [Symbol.dispose]: () => rmSync(folder, { recursive: true }) };
}

/** Every other voxel in turn, each with an arbitrary feature. */
const tokenAt = (index: number) =>
  index === 0 ? BOS : index % 2 === 1 ? index - 1 : POSITIONS + (index % 4096);

/** `ratio` is the peer's time over ours, for a token or a prompt. */
export interface Row {
  work: string;
  peer: string;
  threads: number;
  ratio: number;
  target?: number;
  milliseconds: number;
}

const PROMPT = Array.from({ length: 2000 }, (_, index) => tokenAt(index));
const STEPS = { rounds: 7, milliseconds: 500 };

async function besidePyTorch(model: GaussianGpt, path: string, threads: number): Promise<Row[]> {
  using _ = scope();
  using peer = await startPeer([
    PYTHON,
    join(import.meta.dir, "gaussiangpt.py"),
    path,
    `${threads}`,
  ]);
  if (!peer) return [];
  const decoder = new Decoder(model);
  const rows: Row[] = [];
  for (const { work, start, target, turns } of [
    { work: "a 2,000-token prompt", start: 0, target: 1.1, turns: { rounds: 3, milliseconds: 0 } },
    { work: "one token after 2,000", start: PROMPT.length - 1, turns: STEPS },
  ]) {
    const logits: ArrayLike<number>[] = [];
    const read = timed(async () => {
      if (start === 0) decoder.forget();
      logits[0] = await decoder.nextLogits(PROMPT);
    });
    const ask = async (milliseconds: number) => {
      const request = { tokens: PROMPT, start, milliseconds };
      const reply = await peer.ask<{ milliseconds: number; logits: number[] }>(request);
      logits[1] = reply.logits;
      return reply.milliseconds;
    };
    const [ours, theirs] = await interleaved([read, ask], turns);
    const gap = Math.max(...Array.from(logits[0], (logit, i) => Math.abs(logit - logits[1][i])));
    if (!(gap < 1e-3)) throw new Error(`${work}: our logits and PyTorch's differ by ${gap}`);
    rows.push({ work, peer: "PyTorch", threads, ratio: theirs / ours, target, milliseconds: ours });
  }
  return rows;
}

/** One step of `batch` sequences. Their caches hold zeros, which take as long to read as any keys. */
function stepAfter(model: GaussianGpt, length: number, batch: number): Contender {
  const tokens = PROMPT.slice(0, length);
  const requests = Array.from({ length: batch }, () => ({ tokens, cache: new KvCache(RELEASED) }));
  for (const { cache } of requests) cache.reserve(length);
  return timed(() => {
    for (const { cache } of requests) cache.tokens.splice(0, length, ...tokens.slice(0, -1));
    return answer(model, requests);
  });
}

/** Each sequence reads its own cache, so a batch gains less after a long prompt. */
async function besideOneStep(plain: GaussianGpt, packed: GaussianGpt, threads: number) {
  const rows: Row[] = [];
  for (const length of [200, 2000]) {
    using _ = scope();
    const steps = [
      stepAfter(plain, length, 1),
      stepAfter(plain, length, 8),
      stepAfter(packed, length, 1),
    ];
    const [one, eight, halved] = await interleaved(steps, STEPS);
    const row = (how: string, milliseconds: number, target?: number) => {
      const work = `a token after ${length.toLocaleString("en")}, ${how}`;
      return {
        work,
        peer: "ours, alone in float32",
        threads,
        ratio: one / milliseconds,
        target,
        milliseconds,
      };
    };
    rows.push(row("in a batch of 8", eight / 8, 4), row("in bfloat16", halved));
  }
  return rows;
}

/** All the rows for the released size, on the fastest CPU back end. It takes about 7 GiB. */
export async function gaussianGptRows(threads: number, { pytorch = true } = {}): Promise<Row[]> {
  using checkpoint = await randomCheckpoint();
  await useBackend("auto", { threads });
  using _ = scope();
  const plain = await loadCheckpoint(checkpoint.path);
  const packed = await loadCheckpoint(checkpoint.path, { bfloat16: true });
  const rows = pytorch ? await besidePyTorch(plain, checkpoint.path, threads) : [];
  rows.push(...(await besideOneStep(plain, packed, threads)));
  return rows.map((row) => ({ ...row, work: `24 × 1024, ${row.work}` }));
}

/**
 * A random model would end a sequence within a few rows, so positions are given and features drawn.
 * With `every` 1 each token takes a step of its own, as in sampling. The last 100 always do.
 */
async function reachLength(path: string, { every }: { every: number }): Promise<void> {
  await useBackend("auto", { threads: THREADS });
  const decoder = new Decoder(await loadCheckpoint(path));
  const report = (when: string) =>
    console.log(`${when}: peak ${(process.resourceUsage().maxRSS / (1 << 20)).toFixed(2)} GiB`);
  report("loaded");
  const generator = new Generator("sample");
  const tokens = [BOS];
  while (tokens.length <= 8000) {
    const { length } = tokens;
    let token = tokenAt(length);
    if (length % every === 0 || length > 7900) {
      const index = await drawIndex(await decoder.nextLogits(tokens), DEFAULT_SAMPLING, generator);
      if (length % 2 === 0) token = POSITIONS + index;
    }
    tokens.push(token);
    if (length % 2000 === 0) report(`${length} tokens`);
  }
}

/** In a process of its own, so that making the file does not count. */
async function memory(options: { every: number; checkpoint?: string }): Promise<void> {
  if (options.checkpoint) return reachLength(options.checkpoint, options);
  using checkpoint = await randomCheckpoint();
  const command = [process.execPath, import.meta.path, "memory", "--every", `${options.every}`];
  const child = Bun.spawn([...command, "--checkpoint", checkpoint.path], { stdout: "inherit" });
  process.exitCode = await child.exited;
}

const program = new Command("gaussiangpt")
  .option("--no-pytorch", "leave out the rows beside PyTorch")
  .action(async (options) => console.table(await gaussianGptRows(THREADS, options)));
program
  .command("memory")
  .option("--every <n>", "sample after every so many tokens", wholeNumber(1), 1)
  .option("--checkpoint <file>", "a checkpoint of your own")
  .action(memory);
if (import.meta.main) await program.parseAsync();
