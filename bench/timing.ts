/** Timing on a noisy machine: contenders take short turns in one run, and the medians compare. */

import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";

/** Runs its work for about this many milliseconds, and gives the milliseconds per repetition. */
export type Contender = (milliseconds: number) => Promise<number>;

export function timed(work: () => unknown): Contender {
  return async (milliseconds) => {
    const start = performance.now();
    let repetitions = 0;
    do {
      await work();
      repetitions++;
    } while (performance.now() - start < milliseconds);
    return (performance.now() - start) / repetitions;
  };
}

/** `timed` for work too brief to look at the clock, or to await, after each repetition. */
export function timedInBursts(work: () => unknown): Contender {
  return async (milliseconds) => {
    const start = performance.now();
    let done = 0;
    do {
      for (const end = 2 * done + 1; done < end; done++) work();
    } while (performance.now() - start < milliseconds);
    return (performance.now() - start) / done;
  };
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Each contender's median over `rounds` turns, after one longer turn to warm up. */
export async function interleaved(
  contenders: readonly Contender[],
  { rounds = 7, milliseconds = 150 } = {},
): Promise<number[]> {
  for (const contender of contenders) await contender(3 * milliseconds);
  const times = contenders.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [i, contender] of contenders.entries()) times[i].push(await contender(milliseconds));
  }
  return times.map(median);
}

export const PYTHON = process.env.PYTHON ?? "python3";

/** Another program that answers each line of JSON with one, after a first line when it is ready. */
export interface Peer extends Disposable {
  ask<Answer>(request: object): Promise<Answer>;
}

/** Undefined, after printing why, if the program cannot start, as when its library is missing. */
export async function startPeer(command: string[]): Promise<Peer | undefined> {
  if (!Bun.which(command[0])) return void console.error(`There is no ${command[0]}.`);
  const child = Bun.spawn(command, { stdin: "pipe", stderr: "pipe" });
  const lines = createInterface(Readable.from(child.stdout as never))[Symbol.asyncIterator]();
  // Read all along, or a peer that warns a lot would block on a full pipe.
  const complaint = new Response(child.stderr)
    .text()
    .then((text) => `${command.join(" ")} failed:\n${text}`);
  if ((await lines.next()).done) return void console.error(await complaint);
  return {
    async ask(request) {
      child.kill("SIGCONT");
      child.stdin.write(`${JSON.stringify(request)}\n`);
      const { done, value } = await lines.next();
      if (done) throw new Error(await complaint);
      child.kill("SIGSTOP"); // Its idle threads would otherwise spin through our turn.
      return JSON.parse(value);
    },
    [Symbol.dispose]: () => child.kill("SIGKILL"),
  };
}

/** A script of ours as a peer under Node, which needs it as JavaScript. */
export async function startUnderNode(script: string, threads: number): Promise<Peer | undefined> {
  const { outputs } = await Bun.build({
    entrypoints: [script],
    target: "node",
    external: ["gpu.js", "webgpu"],
    outdir: join(import.meta.dir, "../.dist/bench"), // Inside the project, to find koffi.
    naming: "[hash].js",
  });
  return startPeer(["node", outputs[0].path, String(threads)]);
}

/** What makes such a script a peer. */
export async function serve(answer: (request: never) => Promise<unknown>): Promise<void> {
  console.log("{}");
  for await (const line of createInterface(process.stdin)) {
    console.log(JSON.stringify(await answer(JSON.parse(line) as never)));
  }
}
