/** Joins what the stages found, and judges it: on `U_primary`, on `U_all`, and on the control. */
import { isPrimary, type OpenContext } from "./barrier.ts";
import type { Fingerprint } from "./geometry/fingerprint.ts";
import { type Judgement, judge } from "./judge/branches.ts";
import { type Gates, runGates } from "./judge/gates.ts";
import { findCollisions, lookUp } from "./judge/targets.ts";
import type { Geometry, Sketches } from "./stages.ts";

export interface Findings {
  readonly contexts: readonly OpenContext[];
  /** The only one that decides the branch. */
  readonly primary: Judgement;
  readonly all: Judgement;
  /** The gates on the primary contexts with random outputs. */
  readonly control: Gates;
}

/** The three lists hold the contexts of `U_all` in one order. */
export function judgeAll(
  contexts: readonly OpenContext[],
  fingerprints: readonly Fingerprint[],
  sketches: readonly Sketches[],
  geometry: { primary: Geometry; all: Geometry },
): Findings {
  const all = contexts.map((context, i) => ({
    ...context,
    ...sketches[i],
    identity: fingerprints[i].identity,
    target: context.answer.output,
  }));
  const primary = all.filter(isPrimary);
  const noisy = primary.map((context) => ({ ...context, ...context.control }));

  const judgeUniverse = (contexts: typeof all, links: Geometry) =>
    judge({ contexts, ...links, lookups: lookUp(contexts), collisions: findCollisions(contexts) });
  const onPrimary = judgeUniverse(primary, geometry.primary);
  return {
    contexts,
    primary: onPrimary,
    all: all.length === primary.length ? onPrimary : judgeUniverse(all, geometry.all),
    control: runGates({ contexts: noisy, lookups: lookUp(noisy) }),
  };
}
