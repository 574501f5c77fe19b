/**
 * Decoding several sequences at once. A step for one token is bound by reading the weights from
 * memory, so a step for eight costs little more.
 */

import { scope } from "../../engine/mod.ts";
import { answer, Decoder, type Pending, unread } from "./decoder.ts";
import type { GaussianGpt } from "./model.ts";
import type { Dropout, TokenModel } from "./tokens.ts";

/** How much `decodeTogether` may hold at once. It takes `batch` × `caches` caches. */
export interface Batching {
  /** The most tasks that run at the same time. */
  batch: number;
  /** For each of those, as in `Decoder`. */
  caches: number;
  room?: number;
}

type Waiting = Pending & PromiseWithResolvers<Float32Array>;

/** Waits for the other decoders, where a plain one would answer at once. */
class Lane extends Decoder {
  constructor(
    model: GaussianGpt,
    { caches, room }: Partial<Batching>,
    private readonly wait: (request: Waiting) => void,
  ) {
    super(model, caches, room);
  }

  override async nextLogits(tokens: readonly number[], dropout?: Dropout): Promise<Float32Array> {
    if (dropout) return super.nextLogits(tokens, dropout);
    const waiting = { ...this.requestFor(tokens), ...Promise.withResolvers<Float32Array>() };
    this.wait(waiting);
    return waiting.promise;
  }
}

/**
 * Runs `task` on each item, several at a time, and gives their values in order. Their steps go
 * through the model together, and on a CPU each gets the bits that it would have had alone. A task
 * must await each `nextLogits` before the next, and keep no scope open meanwhile.
 */
export async function decodeTogether<Item, Value>(
  model: GaussianGpt,
  items: readonly Item[],
  task: (item: Item, decoder: TokenModel) => Promise<Value>,
  { batch = 8, ...each }: Partial<Batching> = {},
): Promise<Value[]> {
  if (!(batch >= 1)) throw new RangeError(`batch must be 1 or more, not ${batch}`);
  using _ = scope();
  const [values, errors, waiting]: [Value[], unknown[], Waiting[]] = [[], [], []];
  const todo = items.entries();
  let running = Math.min(batch, items.length);

  function stepIfAllWait(): void {
    if (waiting.length < running) return;
    for (const group of Map.groupBy(waiting.splice(0), unread).values()) {
      const logits = Promise.try(() =>
        errors.length > 0 ? Promise.reject() : answer(model, group),
      );
      for (const [i, { resolve }] of group.entries()) resolve(logits.then((all) => all[i]));
    }
  }

  function wait(request: Waiting): void {
    waiting.push(request);
    stepIfAllWait();
  }

  /** After a failure the other tasks end at their next step, and only then does the scope close. */
  async function work(lane: Lane): Promise<void> {
    try {
      for (const [i, item] of todo) values[i] = await task(item, lane);
    } catch (error) {
      errors.push(error);
    }
    running--;
    stepIfAllWait();
  }

  await Promise.all(Array.from({ length: running }, () => new Lane(model, each, wait)).map(work));
  if (errors.length > 0) throw errors[0];
  return values;
}
