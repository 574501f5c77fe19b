/** Everything that is settled before any work starts: the plan, its identity, standing and folder. */
import { existsSync, realpathSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { SharedOptions } from "../defining/options.ts";
import type { Plan, Study } from "../defining/study.ts";
import { InputError } from "../errors.ts";
import type { Standing } from "../judging/standing.ts";
import { type Code, hashCode } from "../provenance/code.ts";
import { doubtAbout, findCommit } from "../provenance/git.ts";
import { type Identity, identityOf, standingOf } from "../provenance/identity.ts";

/** A parsed command line. */
export interface Invocation {
  script: string;
  study: Study;
  options: SharedOptions;
  /** The subcommand and the options that shape the result, those from the environment included. */
  args: string[];
}

export interface Prepared extends Invocation {
  plan: Plan;
  code: Code;
  commit: string | null;
  identity: Identity;
  standing: Standing;
  out: string;
}

function outFolder(plan: Plan, { kind }: Standing, chosen?: string): string {
  const usual =
    kind === "binding" ? plan.bindingPath : join("results", kind, basename(plan.bindingPath));
  const out = resolve(chosen ?? usual);
  // A link to a folder on another disk should still point to the result afterwards.
  return existsSync(out) ? realpathSync(out) : out;
}

function chosenBackend({ backend: name = "auto", arithmetic, adapter }: SharedOptions) {
  if (name !== "gpu" && adapter) throw new InputError("--adapter needs --backend gpu");
  if (name === "gpu" && arithmetic)
    throw new InputError("--arithmetic is for a CPU; a GPU rounds in its own way");
  return { name, arithmetic: name === "gpu" ? undefined : (arithmetic ?? "fused") };
}

export async function prepare(invocation: Invocation): Promise<Prepared> {
  const { script, study, options } = invocation;
  const backend = study.engine ? chosenBackend(options) : null;
  // Before the plan, which may take long: the hashes must be of the code that was loaded.
  const code = hashCode(script, study);
  const plan = await study.plan(options);
  const commit = findCommit(code.project);
  const { amendments = [] } = study;
  const standing = { ...standingOf(plan, () => doubtAbout(code, commit)), amendments };
  const identity = identityOf(study, plan, code, backend);
  const out = outFolder(plan, standing, options.out);
  return { ...invocation, plan, code, commit, identity, standing, out };
}
