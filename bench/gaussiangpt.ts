/**
 * GaussianGPT at its released size, with random weights, on 2 threads.
 *
 *     bun bench/gaussiangpt.ts                 a 2,000-token prompt and decoding, beside PyTorch
 *     bun bench/gaussiangpt.ts batch           decoding 8 sequences together, beside one alone
 *     bun bench/gaussiangpt.ts memory          the peak memory of loading it and reaching 8,000 tokens
 */

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { encodeTorch, Generator, useBackend } from "../engine/mod.ts";
import {
  DEFAULT_SAMPLING,
  Decoder,
  decodeTogether,
  eosToken,
  loadCheckpoint,
  POSITIONS,
  RELEASED,
  type TokenModel,
} from "../phases/gaussiangpt/mod.ts";
import { drawIndex } from "../phases/gaussiangpt/sampling.ts";
import { weightShapes } from "../phases/gaussiangpt/weights.ts";
import { wholeNumber } from "../phases/run/mod.ts";
import { interleaved, PYTHON, startPeer, timed } from "./timing.ts";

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

async function speed(): Promise<void> {
  using checkpoint = await randomCheckpoint();
  const backend = await useBackend("auto", { threads: THREADS });
  const decoder = new Decoder(await loadCheckpoint(checkpoint.path));
  using peer = await startPeer([
    PYTHON,
    join(import.meta.dir, "gaussiangpt.py"),
    checkpoint.path,
    `${THREADS}`,
  ]);
  if (!peer)
    console.log(`${PYTHON} has no PyTorch: set PYTHON to one that does, for a comparison.`);
  console.log(
    `24 layers of width 1024, ${backend.name} (${backend.description}), ${THREADS} threads`,
  );

  const tokens = Array.from({ length: 2000 }, (_, index) => tokenAt(index));
  const cases = [
    { name: "2,000-token prompt", start: 0, turns: { rounds: 3, milliseconds: 0 } },
    {
      name: "one token after it",
      start: tokens.length - 1,
      turns: { rounds: 7, milliseconds: 500 },
    },
  ];
  for (const { name, start, turns } of cases) {
    const logits: ArrayLike<number>[] = [];
    const contenders = [
      timed(async () => {
        if (start === 0) decoder.forget();
        logits[0] = await decoder.nextLogits(tokens);
      }),
    ];
    if (peer) {
      contenders.push(async (milliseconds) => {
        const answer = await peer.ask<{ milliseconds: number; logits: number[] }>({
          tokens,
          start,
          milliseconds,
        });
        logits[1] = answer.logits;
        return answer.milliseconds;
      });
    }
    const [ours, theirs] = await interleaved(contenders, turns);
    console.log(`${name}: ${ours.toFixed(1)} ms`);
    if (!peer) continue;
    const gap = Math.max(...Array.from(logits[0], (logit, i) => Math.abs(logit - logits[1][i])));
    console.log(
      `  PyTorch ${theirs.toFixed(1)} ms, so ${(theirs / ours).toFixed(2)}×; logits differ by ${gap.toExponential(1)}`,
    );
  }
}

const STEPS = 16;

/** Tokens a second after a prompt, for one sequence and for eight, by turns. */
async function batch({ prompt }: { prompt: number }): Promise<void> {
  using checkpoint = await randomCheckpoint();
  const backend = await useBackend("auto", { threads: THREADS });
  const model = await loadCheckpoint(checkpoint.path);
  const tokens = Array.from({ length: prompt + STEPS }, (_, index) => tokenAt(index));
  async function rate(batch: number): Promise<number> {
    const starts: number[] = [];
    async function decode(_: unknown, decoder: TokenModel) {
      await decoder.nextLogits(tokens.slice(0, prompt));
      starts.push(performance.now());
      for (let i = 1; i <= STEPS; i++) await decoder.nextLogits(tokens.slice(0, prompt + i));
      return performance.now();
    }
    const ends = await decodeTogether(model, Array.from({ length: batch }), decode, { batch });
    return (1000 * batch * STEPS) / (Math.max(...ends) - Math.min(...starts));
  }
  const [before, together, after] = [await rate(1), await rate(8), await rate(1)];
  const alone = Math.max(before, after);
  console.log(
    `${backend.name} (${backend.description}), ${THREADS} threads, after ${prompt} tokens`,
  );
  console.log(
    `alone ${alone.toFixed(1)} tokens a second; 8 together ${together.toFixed(1)}, so ${(together / alone).toFixed(2)}×`,
  );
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

const program = new Command("gaussiangpt").action(speed);
program
  .command("batch")
  .option("--prompt <n>", "the tokens before the timed ones", wholeNumber(1, 4000), 200)
  .action(batch);
program
  .command("memory")
  .option("--every <n>", "sample after every so many tokens", wholeNumber(1), 1)
  .option("--checkpoint <file>", "a checkpoint of your own")
  .action(memory);
await program.parseAsync();
