/** Reads the evidence back from a result's files and judges it again, for `verify`. */
import { type RegisterEntry, rebuildArc } from "../../arc/mod.ts";
import { fromCsv, type Rebuilt, type RecordedCommand, type StoredResult } from "../../run/mod.ts";
import { isPrimary } from "../contexts.ts";
import { type AllEvidence, judgeAll } from "../findings.ts";
import type { Link } from "../geometry/neighbors.ts";
import { judge } from "../judge/branches.ts";
import type { Evidence, Labelled, OracleEvidence } from "../judge/evidence.ts";
import { gateFields, gateFigures } from "../judge/figures.ts";
import { runGates } from "../judge/gates.ts";
import { ORACLES, otherThan } from "../oracle/mod.ts";
import type { Oracle } from "../oracle/oracle.ts";
import { FILES, jsonLines } from "./files.ts";
import { manifestFields, outcomeOf, verdictOutcome } from "./outcome.ts";

/** The evidence that no table holds. */
export function diagnosticEvidence({ primary, all, control, other }: AllEvidence) {
  const solved = ({ lookups }: OracleEvidence) =>
    lookups.filter((one) => one.solved).map(({ id }) => id);
  const labels = (evidence: OracleEvidence) => ({
    sketches: evidence.contexts.map(({ sketch }) => sketch),
    solved: solved(evidence),
  });
  const { neighbors, nearPairs, collisions } = all;
  return {
    all: all === primary ? null : { neighbors, nearPairs, collisions, solved: solved(all) },
    control: labels(control),
    other: labels(other),
  };
}

/** A result that names no oracle was made when there was only the strict one. */
export function upgrade(recorded: RecordedCommand): RecordedCommand {
  if ("oracle" in recorded.settings) return recorded;
  return {
    arguments: [...recorded.arguments, "--oracle", "strict"],
    settings: { ...recorded.settings, oracle: "strict" },
  };
}

/** A result holds no target, so whether two are the same is taken from the recorded lookups. */
function withLookups(oracle: Oracle, contexts: readonly Labelled[], solved: readonly string[]) {
  const ids = new Set(solved);
  return { oracle, contexts, lookups: oracle.lookUp(contexts, ({ id }) => ids.has(id)) };
}

type Stored = Labelled & { readonly identity: string };

/** The contexts of `U_all` are the barrier's, so a sketch that was added or dropped shows. */
function readContexts({ read }: StoredResult, register: readonly RegisterEntry[]): Stored[] {
  const tasks = new Map(register.map((entry) => [entry.taskId, entry]));
  const said = new Map(jsonLines(read(FILES.sketches)).map((row) => [row.context_id, row]));
  return jsonLines(read(FILES.fingerprints)).map(({ context_id: id, ...row }) => {
    const task = tasks.get(row.task_id);
    if (!task || !said.has(id))
      throw new Error(`${id} is not in both split.csv and ${FILES.sketches}`);
    const { sketch, diagnostics } = said.get(id);
    return { ...task, id, lane: row.lane, sketch, diagnostics, identity: row.context_identity };
  });
}

function readPrimary({ read }: StoredResult, oracle: Oracle, all: Stored[]): Evidence {
  const rows = (file: string) => fromCsv(read(file));
  const links = (file: string): Link[] =>
    rows(file).map((row) => ({
      from: row.context_id,
      to: row.neighbor_context_id,
      distance: Number(row.distance),
    }));
  const identities = new Map(all.map(({ id, identity }) => [id, identity]));
  const collisions = rows(FILES.collisions).map((row) => {
    const [from, to] = [row.context_id, row.other_context_id];
    if (!identities.has(from) || identities.get(from) !== identities.get(to)) {
      throw new Error(`${from} and ${to} do not collide: their fingerprints differ`);
    }
    return { from, to, inRepresentation: row.representation_collision === "true" };
  });
  const solved = rows(FILES.leakage)
    .filter((row) => row.lookup_exact === "true")
    .map((row) => row.context_id);
  return {
    ...withLookups(oracle, all.filter(isPrimary), solved),
    wider: all,
    neighbors: links(FILES.neighbors),
    nearPairs: links(FILES.nearPairs),
    collisions,
  };
}

/** Older results have no diagnostic evidence, and their adjudication is in other words. */
function withoutDiagnostics({ read }: StoredResult, primary: Evidence, all: readonly Labelled[]) {
  const outcome = verdictOutcome(judge(primary), all);
  if (!read(FILES.adjudication).includes(`\n**${outcome.receipt.branch}**\n`)) {
    throw new Error(`${FILES.adjudication} does not give the verdict ${outcome.receipt.branch}`);
  }
  const { anti_solver_leakage, ...gates } = runGates({ ...primary, contexts: all });
  const { core_sketch_exact_lookup_fraction, ...leakage } = gateFigures({ anti_solver_leakage });
  const u_all_diagnostic = { ...gateFields(gates), ...leakage };
  return { ...outcome, receipt: { ...outcome.receipt, u_all_diagnostic } };
}

export function rebuild(result: StoredResult): Rebuilt {
  const { register, manifest, reasons } = rebuildArc(result);
  const standing = {
    manifest: { ...manifest, ...manifestFields(result.barrier(FILES.fingerprints)) },
    reasons,
  };
  const oracle = ORACLES[result.settings.oracle as Oracle["name"]];
  const all = readContexts(result, register);
  const primary = readPrimary(result, oracle, all);
  if (!result.has(FILES.diagnostics))
    return { ...standing, ...withoutDiagnostics(result, primary, all) };

  const stored: ReturnType<typeof diagnosticEvidence> = JSON.parse(result.read(FILES.diagnostics));
  const relabelled = (by: Oracle, { sketches, solved }: typeof stored.control) => {
    const contexts = primary.contexts.map((one, i) => ({ ...one, sketch: sketches[i] }));
    return withLookups(by, contexts, solved);
  };
  const findings = judgeAll({
    register,
    primary,
    all: stored.all ? { ...stored.all, ...withLookups(oracle, all, stored.all.solved) } : primary,
    control: relabelled(oracle, stored.control),
    other: relabelled(otherThan(oracle), stored.other),
  });
  // A result holds no grid, so which tasks are the same is taken as recorded.
  const { duplicate_tasks = [] } = JSON.parse(result.read(FILES.receipt));
  return { ...standing, ...outcomeOf(findings, duplicate_tasks) };
}
