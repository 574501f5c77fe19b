/**
 * GaussianGPT at its released size, with random weights.
 *
 *     bun bench/gaussiangpt.ts [--quick]       a prompt and decoding beside PyTorch; batches; bfloat16
 *     bun bench/gaussiangpt.ts checkpoint F    writes the model to a new file
 *     bun bench/gaussiangpt.ts memory          the peak memory of loading it and reaching 8,000 tokens
 */

import { constants, copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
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
import { type Contender, interleaved, type Peer, PYTHON, startPeer, timed } from "./timing.ts";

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
const BATCH = 8;

/** It times a piece of work, and keeps the logits of its first sequence. */
type Reader = Contender & { logits?: ArrayLike<number> };

function ours(read: () => Promise<Float32Array>): Reader {
  const reader: Reader = timed(async () => (reader.logits = await read()));
  return reader;
}

/** PyTorch reads `tokens` from `start` on, in each sequence of a batch. */
function theirs(peer: Peer, request: { tokens: number[]; start: number; batch: number }): Reader {
  const reader: Reader = async (milliseconds) => {
    const reply = await peer.ask<{ milliseconds: number; logits: number[] }>({
      ...request,
      milliseconds,
    });
    reader.logits = reply.logits;
    return reply.milliseconds;
  };
  return reader;
}

/** One step of `batch` sequences. Their caches hold zeros, which take as long to read as any keys. */
function stepAfterPrompt(model: GaussianGpt, batch: number): Reader {
  const requests = Array.from({ length: batch }, () => ({
    tokens: PROMPT,
    cache: new KvCache(RELEASED),
  }));
  for (const { cache } of requests) cache.reserve(PROMPT.length);
  return ours(async () => {
    for (const { cache } of requests) cache.tokens.splice(0, PROMPT.length, ...PROMPT.slice(0, -1));
    return (await answer(model, requests))[0];
  });
}

async function rowsOf(path: string, models: GaussianGpt[], threads: number, quick: boolean) {
  await useBackend("auto", { threads });
  using _ = scope();
  using peer = await startPeer([
    PYTHON,
    join(import.meta.dir, "gaussiangpt.py"),
    path,
    `${threads}`,
  ]);
  const rows: Row[] = [];
  function add(work: string, peer: string, [milliseconds, other]: number[], target?: number): void {
    rows.push({
      work: `24 × 1024, ${work}`,
      peer,
      threads,
      ratio: other / milliseconds,
      target,
      milliseconds,
    });
  }
  const [plain, packed] = models;
  const turns = quick ? { rounds: 3, milliseconds: 100 } : { milliseconds: 500 };
  const [one, halved] = [stepAfterPrompt(plain, 1), stepAfterPrompt(packed, 1)];
  add("a token in bfloat16", "ours, in float32", await interleaved([halved, one], turns));
  if (!peer) return rows;

  const decoder = new Decoder(plain);
  const prompt = ours(() => {
    decoder.forget();
    return decoder.nextLogits(PROMPT);
  });
  const last = PROMPT.length - 1;
  // The prompt comes last, as it leaves PyTorch's cache with other keys than zeros.
  for (const { work, reader, start, batch, target } of [
    { work: "a token after 2,000", reader: one, start: last, batch: 1 },
    {
      work: `a token in a batch of ${BATCH}`,
      reader: stepAfterPrompt(plain, BATCH),
      start: last,
      batch: BATCH,
      target: 1.2,
    },
    { work: "a 2,000-token prompt", reader: prompt, start: 0, batch: 1, target: 1.05 },
  ]) {
    const pair = [reader, theirs(peer, { tokens: PROMPT, start, batch })];
    // A prompt takes many seconds, and the steps before it have warmed the code.
    const times =
      start === 0 && quick
        ? await Array.fromAsync(pair, (each) => each(0))
        : await interleaved(pair, start === 0 ? { rounds: 3, milliseconds: 0 } : turns);
    const [a, b] = pair.map(({ logits = [] }) => Array.from(logits));
    const gap = Math.max(...a.map((logit, i) => Math.abs(logit - b[i])));
    if (!(gap < 1e-3)) throw new Error(`${work}: our logits and PyTorch's differ by ${gap}`);
    add(
      work,
      "PyTorch",
      times.map((time) => time / batch),
      target,
    );
  }
  return rows;
}

/** All the rows for the released size, on the fastest CPU back end. Both sides take about 12 GiB. */
export async function gaussianGptRows(threadCounts: number[], quick = false): Promise<Row[]> {
  using checkpoint = await randomCheckpoint();
  await useBackend("auto");
  using _ = scope();
  const { path } = checkpoint;
  const models = [await loadCheckpoint(path), await loadCheckpoint(path, { bfloat16: true })];
  return (
    await Array.fromAsync(threadCounts, (threads) => rowsOf(path, models, threads, quick))
  ).flat();
}

/**
 * A random model would end a sequence within a few rows, so positions are given and features drawn.
 * With `every` 1 each token takes a step of its own, as in sampling. The last 100 always do.
 */
async function reachLength(path: string, { every }: { every: number }): Promise<void> {
  await useBackend("auto", { threads: 2 });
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
  .option("--quick", "short turns, and each prompt once")
  .option("--threads <n>", "one count of threads (default: 1 and then 2)", wholeNumber(1))
  .action(async ({ threads, quick }) =>
    console.table(await gaussianGptRows(threads ? [threads] : [1, 2], quick)),
  );
program
  .command("checkpoint <file>")
  .description("write a checkpoint, for chart.ts audit --estimate")
  .action(async (file) => {
    using checkpoint = await randomCheckpoint();
    copyFileSync(checkpoint.path, file, constants.COPYFILE_EXCL);
  });
program
  .command("memory")
  .option("--every <n>", "sample after every so many tokens", wholeNumber(1), 1)
  .option("--checkpoint <file>", "a checkpoint of your own")
  .action(memory);
if (import.meta.main) await program.parseAsync();
