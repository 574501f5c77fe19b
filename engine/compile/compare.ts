/** Whether a function, recorded once more, has done the same as before. */
import { factsOf } from "./formulas.ts";
import { isPlain } from "./nested.ts";
import { linesOf } from "./print.ts";
import type { Step } from "./steps.ts";
import type { Trace } from "./trace.ts";

/** Lists and plain objects by what they hold, and formulas by their steps. */
function isAlike(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  // Only a draw holds a function, which its generator and its law describe.
  if (typeof a === "function") return typeof b === "function";
  if (Array.isArray(a) || a instanceof Float32Array) {
    const other = b as ArrayLike<unknown> | undefined;
    return a.length === other?.length && a.every((item, i) => isAlike(item, other[i]));
  }
  if (!isPlain(a) || !isPlain(b)) return false;
  if (typeof a.of === "function") return factsOf(a as never).id === factsOf(b as never).id;
  for (const name in a) if (!isAlike(a[name], b[name])) return false;
  return Object.keys(a).length === Object.keys(b).length;
}

/** In words, the first difference, if there is one. */
export function changeBetween(was: Trace, is: Trace, inGradient: boolean): string | undefined {
  const [before, now] = [was, is].map(({ steps, gradient }): Step[] =>
    inGradient && gradient ? [...steps, ...gradient.steps] : steps,
  );
  const at = [...before, undefined].findIndex((step, i) => !isAlike(step, now[i]));
  if (at >= 0) {
    const [old, fresh] = [before, now].map(
      (steps) => linesOf(steps.slice(at, at + 1))[0] ?? "the end",
    );
    return old === fresh ? `"${old}" has changed` : `"${old}" is now "${fresh}"`;
  }
  if (!isAlike([...was.borrowed], [...is.borrowed])) return "it uses another tensor";
  const outcomeOf = ({ nesting, results, gradient }: Trace): unknown[] => [
    nesting,
    results,
    inGradient && gradient?.flows,
  ];
  return isAlike(outcomeOf(was), outcomeOf(is)) ? undefined : "it gives other results";
}
