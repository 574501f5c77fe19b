/**
 * Record once, and replay. trace.ts writes down a function's steps, and prune.ts, fuse.ts and
 * plan.ts improve them. On a CPU, tape.ts turns them into kernel calls.
 */
import { backend } from "../backend.ts";
import { isGradEnabled } from "../grad-mode.ts";
import { warnOnce } from "../plumbing/options.ts";
import { recording } from "../plumbing/recording.ts";
import { refuseExtra } from "../plumbing/refusals.ts";
import type { Tensor } from "../tensor.ts";
import { takeApart } from "./nested.ts";
import { Replayer } from "./replayer.ts";

/** What `compile` gives. Call it as you would the function. */
export interface Compiled<Args extends unknown[], Result> {
  (...args: Args): Result;
  /** The steps for these arguments, one to a line: as they were recorded, and as they are replayed. */
  explain(...args: Args): { before: string; after: string };
}

/** Beyond this many, the one that has gone unused the longest is dropped. */
const MOST_RECORDINGS = 64;

const TOO_OFTEN =
  "compile records the function anew at most calls, which is slower than not compiling it. Its " +
  "arguments keep changing in shape, or a number or a tensor that changes is not passed as a tensor.";

/**
 * A faster `f` with the same bits, in values and in gradients. It records `f` once for each set of
 * shapes, and replays the record. `f` returns tensors, of which one at most needs a gradient.
 *
 * Weights that change in place, `train()` and `eval()`, and the draws of `rand`, `randn`, `dropout`
 * and `multinomial` all act as usual. An argument that is no tensor gets a record for each value.
 *
 * Any other JavaScript value that `f` closes over is frozen into the record, so pass what changes as
 * an argument. To catch a slip, `f` is recorded again at calls 2, 4, 8 … 256, and at every 256th from
 * there. Until that check a changed value is ignored, and from then on every call throws.
 *
 * @example
 * const distance = compile((a: Tensor, b: Tensor) => a.sub(b).square().sum().sqrt());
 * distance(tensor([1, 1]), tensor([4, 5])); // 5
 */
export function compile<Args extends unknown[], Result>(
  f: (...args: Args) => Result,
  ...extra: []
): Compiled<Args, Result> {
  if (typeof f !== "function") {
    throw new TypeError("compile takes a function, as in compile((x) => model.forward(x))");
  }
  refuseExtra("compile", extra, "it has no options");
  /** The most recently used comes first. */
  const known: { key: unknown[]; replayer: Replayer }[] = [];
  let [calls, recordings] = [0, 0];

  function replayerFor(args: Args, tensors: Tensor[]): Replayer {
    const device = backend();
    const key: unknown[] = [device, device.arithmetic, isGradEnabled()];
    takeApart(args, key, tensors);
    const fits = (entry: (typeof known)[number]): boolean =>
      entry.key.every((part, i) => Object.is(part, key[i])) && entry.replayer.holds();
    const found = known.findIndex(fits);
    calls++;
    if (found >= 0) known.unshift(...known.splice(found, 1));
    else {
      known.unshift({ key, replayer: new Replayer(f as never, args, tensors.length) });
      known.splice(MOST_RECORDINGS);
      if (++recordings > MOST_RECORDINGS && 2 * recordings > calls) warnOnce("compile", TOO_OFTEN);
    }
    return known[0].replayer;
  }

  function compiled(...args: Args): Result {
    if (recording) return f(...args); // Inside another compiled function, it becomes part of that.
    const tensors: Tensor[] = [];
    const replayer = replayerFor(args, tensors);
    if (replayer.writesSharedMemory(tensors)) return f(...args);
    return replayer.call(args, tensors) as Result;
  }
  return Object.assign(compiled, { explain: (...args: Args) => replayerFor(args, []).explain() });
}
