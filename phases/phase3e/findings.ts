/** Joins what the stages found, and judges it. */
import { nameOfRegister, type RegisterEntry, sameGrid } from "../arc/mod.ts";
import { isPrimary } from "./contexts.ts";
import type { Fingerprint } from "./geometry/fingerprint.ts";
import type { Links } from "./geometry/neighbors.ts";
import { judge } from "./judge/branches.ts";
import {
  type Evidence,
  findCollisions,
  type Labelled,
  type OracleEvidence,
} from "./judge/evidence.ts";
import { runGates } from "./judge/gates.ts";
import { otherThan } from "./oracle/mod.ts";
import type { Oracle } from "./oracle/oracle.ts";
import type { Labelling } from "./stages.ts";

/** A run gathers this from its stages, and `verify` reads it back from the result's files. */
export interface AllEvidence {
  readonly register: readonly RegisterEntry[];
  /** The only one that decides the branch. */
  readonly primary: Evidence;
  /** With the validation lanes. */
  readonly all: Evidence;
  /** The primary contexts with noise for outputs. */
  readonly control: OracleEvidence;
  /** The primary contexts under the oracle that was not chosen. */
  readonly other: OracleEvidence;
}

type Answered = Labelled & Labelling;

function withLookups(oracle: Oracle, contexts: readonly Answered[]): OracleEvidence {
  const lookups = oracle.lookUp(contexts, (a, b) => sameGrid(a.target, b.target));
  return { oracle, contexts, lookups };
}

/** `fingerprints` and `sketched.all` hold the contexts of `U_all` in one order. */
export function gather(
  oracle: Oracle,
  fingerprints: readonly Fingerprint[],
  links: Record<"primary" | "all", Links>,
  sketched: Record<"all" | "control" | "other", readonly Answered[]>,
): Omit<AllEvidence, "register"> {
  const all = sketched.all.map((one, i) => ({ ...one, identity: fingerprints[i].identity }));
  const universe = (contexts: typeof all, found: Links): Evidence => ({
    ...withLookups(oracle, contexts),
    ...found,
    wider: all,
    collisions: findCollisions(contexts),
  });
  const primary = universe(all.filter(isPrimary), links.primary);
  return {
    primary,
    all: all.every(isPrimary) ? primary : universe(all, links.all),
    control: withLookups(oracle, sketched.control),
    other: withLookups(otherThan(oracle), sketched.other),
  };
}

export type Findings = ReturnType<typeof judgeAll>;

export function judgeAll({ register, primary, all, control, other }: AllEvidence) {
  const verdict = judge(primary);
  const name = nameOfRegister(register);
  return {
    register,
    primary: verdict,
    all: all === primary ? verdict : judge(all),
    control: runGates(control),
    other: judge({ ...primary, wider: undefined, ...other }),
    /** What the source study reports, if it ran this oracle on these tasks. */
    published: name && primary.oracle.reported[name],
  };
}
