/** Everything that is settled before any work starts: the plan, its identity, standing and folder. */
import { existsSync, realpathSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { SharedOptions } from "../defining/options.ts";
import type { Plan, Standing, Study } from "../defining/study.ts";
import { InputError } from "../errors.ts";
import {
  type GitState,
  gitState,
  hashSource,
  hashSources,
  PACKAGE_ROOT,
} from "../provenance/code.ts";
import { sha256 } from "../reporting/formats.ts";
import type { Identity } from "./store.ts";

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
  identity: Identity;
  standing: Standing;
  sourceHashes: Record<string, string>;
  specHashes: Record<string, string>;
  commit: string | null;
  out: string;
}

function digest(record: Record<string, unknown>): string {
  return sha256(
    JSON.stringify(
      Object.keys(record)
        .sort()
        .map((key) => [key, record[key]]),
    ),
  );
}

function standingOf(plan: Plan, git: GitState): Standing {
  if (plan.demo) {
    const reasons = plan.reasons.length > 0 ? plan.reasons : ["the inputs are generated stand-ins"];
    return { kind: "demo", reasons };
  }
  // The state of git is a reason of last resort, so that other results do not depend on it.
  const reasons = plan.reasons.length > 0 || !git.doubt ? plan.reasons : [git.doubt];
  return { kind: reasons.length > 0 ? "exploratory" : "binding", reasons };
}

function outFolder(plan: Plan, { kind }: Standing, chosen?: string): string {
  const usual =
    kind === "binding" ? plan.bindingPath : join("results", kind, basename(plan.bindingPath));
  const out = resolve(chosen ?? usual);
  // A link to a folder on another disk should still point to the result afterwards.
  return existsSync(out) ? realpathSync(out) : out;
}

export function hashCode(script: string, study: Study) {
  const paths = [script, ...(study.code ?? []), "phases/run", "engine"];
  const specs = Object.entries(study.specs);
  return {
    paths: [...paths, ...Object.values(study.specs), "package.json", "bun.lock"],
    sourceHashes: hashSources(paths),
    specHashes: Object.fromEntries(specs.map(([field, page]) => [field, hashSource(page)])),
  };
}

export async function prepare(invocation: Invocation): Promise<Prepared> {
  const { script, study, options } = invocation;
  if (study.engine && options.adapter && options.backend !== "gpu") {
    throw new InputError("--adapter needs --backend gpu");
  }
  const plan = await study.plan(options);
  const { paths, sourceHashes, specHashes } = hashCode(script, study);
  const isOurs = (path: string) => resolve(PACKAGE_ROOT, path).startsWith(join(PACKAGE_ROOT, "/"));
  const git = gitState(paths.filter(isOurs));
  if (!paths.every(isOurs)) git.doubt = "it uses code from outside the package";
  const standing = standingOf(plan, git);
  const identity: Identity = {
    data: digest(plan.inputs),
    settings: digest({ study: study.name, settings: plan.settings }),
    code: digest({ ...sourceHashes, ...specHashes }),
    device:
      study.engine && (options.backend === "gpu" || options.backend === "reference")
        ? options.backend
        : "cpu",
  };
  const out = outFolder(plan, standing, options.out);
  return {
    ...invocation,
    plan,
    identity,
    standing,
    sourceHashes,
    specHashes,
    commit: git.commit,
    out,
  };
}
