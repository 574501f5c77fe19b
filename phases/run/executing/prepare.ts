/** Everything that is settled before any work starts: the plan, its identity, standing and folder. */
import { existsSync, realpathSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { Option } from "commander";
import type { SharedOptions } from "../defining/options.ts";
import { hasTensors, type Plan, type Run, type Study } from "../defining/study.ts";
import { InputError } from "../errors.ts";
import type { Standing } from "../judging/standing.ts";
import { type Code, hashCode } from "../provenance/code.ts";
import { findCommit, whyNotCommitted } from "../provenance/git.ts";
import { type Identity, identityOf, standingOf } from "../provenance/identity.ts";
import { whyNotPinned } from "../provenance/installed.ts";
import { PACKAGE_ROOT } from "../provenance/project.ts";
import { checkOlderThan, checkUnchanged, noting, Reads } from "../provenance/reads.ts";
import { sha256 } from "../reporting/formats.ts";
import { digestPath, type Watch } from "./journal.ts";
import { WorkFolder } from "./work.ts";

/** A parsed command line. */
export interface Invocation {
  script: string;
  study: Study;
  options: SharedOptions;
  /** The subcommand and the options that shape the result, those from the environment included. */
  args: string[];
  /** The options that the study itself defines. */
  ownOptions?: readonly Option[];
}

export interface Prepared extends Invocation {
  plan: Plan;
  code: Code;
  commit: string | null;
  identity: Identity;
  standing: Standing;
  out: string;
  watch: Watch;
  repeats?: Run["repeats"];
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

const PINNED = ["data", "settings", "code"] as const;

/** The value of `--expect` under which only a run with this identity starts. */
export const expectation = (identity: Identity): string =>
  PINNED.map((part) => identity[part].slice(0, 16)).join("-");

function checkExpected(identity: Identity, expected?: string): void {
  const changed = PINNED.filter(
    (part, i) => !identity[part].startsWith(expected?.split("-")[i] ?? ""),
  );
  if (changed.length === 0) return;
  throw new InputError(
    `this job was submitted with other ${changed.join(" and ")}, so it has done nothing; submit it again`,
  );
}

async function makePlan(study: Study, options: SharedOptions) {
  const reads = new Reads();
  const plan = await noting(reads, () => study.plan(options));
  const written = [...reads.written].filter((path) => reads.files.has(path));
  const rewritten = new Map(written.map((path) => [path, digestPath(path)]));
  return { plan, data: reads.files, rewritten };
}

type Planned = Awaited<ReturnType<typeof makePlan>>;

/** An option could steer a result, and leave no trace in what is registered. Planning without it tells. */
async function whyNotRecorded({ study, options, ownOptions = [] }: Invocation, planned: Planned) {
  const { inputs, settings } = planned.plan;
  const isSame = ({ plan, data }: Planned) =>
    Bun.deepEquals([plan.inputs, plan.settings], [inputs, settings]) &&
    data.keys().every((file) => planned.data.has(file));
  for (const option of ownOptions) {
    const name = option.attributeName();
    const value = Reflect.get(options, name);
    const usual = option.defaultValue ?? (option.negate || undefined);
    const isPath = typeof value === "string" && existsSync(value);
    if (isPath || [usual, settings[name]].some((one) => Bun.deepEquals(one, value))) continue;
    const isIdle = await makePlan(study, { ...options, [name]: usual }).then(isSame, () => false);
    await makePlan(study, options); // In case planning sets a variable that the run will use.
    if (isIdle) {
      return `${option.long ?? option.short} was given, but neither the settings nor the inputs record it`;
    }
  }
  return undefined;
}

/** A study that this process was started for has been in memory since then. */
function loadedAt(script: string): number {
  const isMain = [script, join(PACKAGE_ROOT, "phases/gaugelab.ts")].includes(Bun.main);
  return isMain ? performance.timeOrigin : Date.now() + 1;
}

export async function prepare(invocation: Invocation): Promise<Prepared> {
  const { script, study, options, args } = invocation;
  const backend = hasTensors(study, options) ? chosenBackend(options) : null;
  // Before the plan, which may take long: the hashes must be of the code that was loaded.
  const [since, code] = [loadedAt(script), hashCode(script, study)];
  checkOlderThan(since, code.stamps.keys());
  const planned = await makePlan(study, options);
  const { plan, data, rewritten } = planned;
  checkUnchanged(code.stamps);
  const identity = identityOf(study, plan, code, backend);
  checkExpected(identity, options.expect);

  const commit = findCommit(code.project);
  const doubt =
    plan.demo || plan.reasons.length > 0
      ? undefined
      : (whyNotCommitted(code, commit) ??
        (await whyNotPinned(code)) ??
        (await whyNotRecorded(invocation, planned)));
  const standing = { ...standingOf(plan, doubt), amendments: study.amendments ?? [] };
  const out = outFolder(plan, standing, options.out);
  // A file counts by its digest, which the identity has, and not by where this machine keeps it.
  const run = sha256(JSON.stringify([identity, args.filter((word) => !existsSync(word))]));
  const watch = { code: code.stamps, data, rewritten, since, run };
  return { ...invocation, plan, code, commit, identity, standing, out, watch };
}

export function workOf({ out, identity, plan }: Prepared): WorkFolder {
  return new WorkFolder(`${out}.work`, identity, Boolean(plan.shards));
}
