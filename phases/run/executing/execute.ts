/** Takes a prepared study along its route, and writes the result if the route reaches the end. */

import { join } from "node:path";
import { hasTensors, type Outcome, type Rebuilt } from "../defining/study.ts";
import { InputError } from "../errors.ts";
import type { Standing } from "../judging/standing.ts";
import { commitmentOf, unamendedChanges } from "../provenance/amendments.ts";
import { commandsPage } from "../provenance/commands.ts";
import { FORMAT_VERSION } from "../provenance/identity.ts";
import { checkUnchanged, noting, Reads } from "../provenance/reads.ts";
import { reportFiles } from "../reporting/files.ts";
import { checkJson } from "../reporting/finite.ts";
import { toJson } from "../reporting/formats.ts";
import { checkReplaceable, lastCommitment, writeFolder } from "./folder.ts";
import { checkReread } from "./journal.ts";
import { openMachine } from "./machine.ts";
import { makeManifest } from "./manifest.ts";
import { type Prepared, workOf } from "./prepare.ts";
import { Halt, type Route, StageRunner } from "./stages.ts";

const GPU_NOTE = "computed on a GPU: it agrees with a CPU run within a tolerance, not to the bit";

export function routeOf({ options, plan }: Prepared): Route {
  const { shard, stage, merge } = options;
  if (shard === undefined) {
    if (stage !== undefined) throw new InputError("--stage needs --shard");
    return { kind: merge ? "merge" : "all" };
  }
  const shards = plan.shards ?? {};
  if (stage !== undefined && !Object.hasOwn(shards, stage)) {
    throw new InputError(
      `no stage is called ${stage}; there are: ${Object.keys(shards).join(", ")}`,
    );
  }
  const count = stage === undefined ? Math.max(1, ...Object.values(shards)) : shards[stage];
  if (shard >= count) throw new InputError(`--shard must be 0 to ${count - 1}, not ${shard}`);
  return { kind: "shard", shard, stage };
}

/** The study's own part of the receipt. */
export function receiptOf({ receipt, gates }: Rebuilt) {
  return { ...receipt, ...(gates && { gate_results: gates }) };
}

/** Runs the study's stages. It ends in a `Halt` where the route stops short. */
async function runStages(prepared: Prepared, route: Route, reasonNotToBind?: string) {
  const { study, options, watch } = prepared;
  const { machine, backend } = await openMachine(options, hasTensors(study, options));
  const [runner, reads] = [new StageRunner(prepared, route, machine), new Reads()];
  if (reasonNotToBind) runner.doesNotBind(reasonNotToBind);
  const end = await noting(reads, () => runner.follow());
  checkReread(watch, reads.inputs());
  return { end, runner, backend };
}

/** Only the outcome shows whether it may bind. If it may not, the study must word it again. */
async function runToTheEnd(prepared: Prepared, route: Route) {
  const first = await runStages(prepared, route);
  const { end, runner } = first;
  const replaces = lastCommitment(prepared.out);
  if (end instanceof Halt || route.kind === "shard" || !replaces) return first;
  if (runner.standing.kind !== "binding") return { ...first, replaces };
  const found = commitmentOf({ ...runner.standing, ...prepared.plan }, receiptOf(end));
  const changes = unamendedChanges(replaces, found);
  if (!changes) return first;
  const reason = `it replaces a binding result that had ${changes}, and the study declares no new amendment`;
  const second = await runStages(prepared, { kind: "again" }, reason);
  second.runner.stages.splice(0, Infinity, ...runner.stages);
  return { ...second, replaces };
}

/** Returns the outcome as written, with its whole receipt, or else where the shard ended. */
export async function execute(
  prepared: Prepared,
  route: Route,
): Promise<(Outcome & { standing: Standing }) | Halt | undefined> {
  const { out, identity, options, plan, watch } = prepared;
  const run = await runToTheEnd(prepared, route);
  const { end, runner } = run;
  if (end instanceof Halt) return end;
  // The study ended before the shard's stage, at a failed gate for instance.
  if (route.kind === "shard") return undefined;

  const { standing } = runner;
  const receipt = {
    format_version: FORMAT_VERSION,
    ...receiptOf(end),
    binding: standing.kind === "binding",
    non_binding_reasons: standing.reasons,
    ...(identity.device === "gpu" && { precision: GPU_NOTE }),
  };
  try {
    checkJson(receipt, end.receiptFile);
  } catch (error) {
    throw runner.explained(error);
  }
  const files: Outcome["files"] = {
    ...end.files,
    ...reportFiles(end, standing),
    ...runner.files,
    [end.receiptFile]: toJson(receipt),
    "commands.md": commandsPage(prepared),
  };
  files["manifest.json"] = toJson(makeManifest(prepared, run, end, Object.keys(files)));
  writeFolder(out, files, () => {
    checkUnchanged(watch.code);
    checkReplaceable(out, identity, options.force);
  });
  // What was read from the work folder, which may now go, is in the result.
  for (const name in files)
    if (files[name] instanceof Blob) files[name] = Bun.file(join(out, name));
  if (!plan.shards) workOf(prepared).discard();
  return { ...end, files, receipt, standing };
}
