/** Reads the evidence back from a result's files and judges it again, for `verify`. */
import { rebuildArc } from "../../arc/mod.ts";
import { fromCsv, type Rebuilt, type RecordedCommand, type StoredResult } from "../../run/mod.ts";
import { isPrimary } from "../contexts.ts";
import { type AllEvidence, judgeAll } from "../findings.ts";
import { FINGERPRINT_FILE } from "../geometry/fingerprint.ts";
import type { Link } from "../geometry/neighbors.ts";
import { judge } from "../judge/branches.ts";
import type { Evidence, Labelled, OracleEvidence } from "../judge/evidence.ts";
import { runGates } from "../judge/gates.ts";
import { ORACLES, otherThan } from "../oracle/mod.ts";
import type { Oracle } from "../oracle/oracle.ts";
import { COLLISION_FILE, NEAR_PAIR_FILE, NEIGHBOR_FILE } from "./fiber-tables.ts";
import { LEAKAGE_FILE, SKETCH_FILE } from "./oracle-tables.ts";
import { manifestFields, outcomeOf, verdictOutcome } from "./outcome.ts";
import { gateFields, gateFigures, RECEIPT_FILE } from "./receipt.ts";
import { ADJUDICATION_FILE } from "./report.ts";

export const DIAGNOSTIC_FILE = "diagnostic_evidence.json";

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

export function jsonLines(text: string) {
  return text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** The contexts of `U_all` are the barrier's, so a sketch that was added or dropped shows. */
function readContexts({ read }: StoredResult, register: AllEvidence["register"]) {
  const tasks = new Map(register.map((entry) => [entry.taskId, entry]));
  const said = new Map(jsonLines(read(SKETCH_FILE)).map((row) => [row.context_id, row]));
  return jsonLines(read(FINGERPRINT_FILE)).map(
    ({ context_id: id, lane, task_id, context_identity }) => {
      const task = tasks.get(task_id);
      if (!task || !said.has(id))
        throw new Error(`${id} is not in both split.csv and ${SKETCH_FILE}`);
      const { sketch, diagnostics } = said.get(id);
      return { ...task, id, lane, sketch, diagnostics, identity: context_identity };
    },
  );
}

function readPrimary(
  { read }: StoredResult,
  oracle: Oracle,
  all: ReturnType<typeof readContexts>,
): Evidence {
  const rows = (file: string) => fromCsv(read(file));
  const links = (file: string): Link[] =>
    rows(file).map((row) => ({
      from: row.context_id,
      to: row.neighbor_context_id,
      distance: Number(row.distance),
    }));
  const identities = new Map(all.map(({ id, identity }) => [id, identity]));
  const collisions = rows(COLLISION_FILE).map(
    ({ context_id: from, other_context_id: to, ...row }) => {
      if (!identities.has(from) || identities.get(from) !== identities.get(to)) {
        throw new Error(`${from} and ${to} do not collide: their fingerprints differ`);
      }
      return { from, to, inRepresentation: row.representation_collision === "true" };
    },
  );
  const solved = rows(LEAKAGE_FILE)
    .filter((row) => row.lookup_exact === "true")
    .map((row) => row.context_id);
  return {
    ...withLookups(oracle, all.filter(isPrimary), solved),
    wider: all,
    neighbors: links(NEIGHBOR_FILE),
    nearPairs: links(NEAR_PAIR_FILE),
    collisions,
  };
}

/** Older results have no diagnostic evidence, and their adjudication is in other words. */
function withoutDiagnostics({ read }: StoredResult, primary: Evidence, all: readonly Labelled[]) {
  const outcome = verdictOutcome(judge(primary), all);
  if (!read(ADJUDICATION_FILE).includes(`\n**${outcome.receipt.branch}**\n`)) {
    throw new Error(`${ADJUDICATION_FILE} does not give the verdict ${outcome.receipt.branch}`);
  }
  const { anti_solver_leakage, ...gates } = runGates({ ...primary, contexts: all });
  const { core_sketch_exact_lookup_fraction, ...leakage } = gateFigures({ anti_solver_leakage });
  const u_all_diagnostic = { ...gateFields(gates), ...leakage };
  return { ...outcome, receipt: { ...outcome.receipt, u_all_diagnostic } };
}

export function rebuild(result: StoredResult): Rebuilt {
  const { register, manifest, reasons } = rebuildArc(result);
  const standing = {
    manifest: { ...manifest, ...manifestFields(result.barrier(FINGERPRINT_FILE)) },
    reasons,
  };
  const oracle = ORACLES[result.settings.oracle as Oracle["name"]];
  const all = readContexts(result, register);
  const primary = readPrimary(result, oracle, all);
  if (!result.has(DIAGNOSTIC_FILE))
    return { ...standing, ...withoutDiagnostics(result, primary, all) };

  const stored: ReturnType<typeof diagnosticEvidence> = JSON.parse(result.read(DIAGNOSTIC_FILE));
  const relabelled = (by: Oracle, { sketches, solved }: typeof stored.control) =>
    withLookups(
      by,
      primary.contexts.map((one, i) => ({ ...one, sketch: sketches[i] })),
      solved,
    );
  const findings = judgeAll({
    register,
    primary,
    all: stored.all ? { ...stored.all, ...withLookups(oracle, all, stored.all.solved) } : primary,
    control: relabelled(oracle, stored.control),
    other: relabelled(otherThan(oracle), stored.other),
  });
  // A result holds no grid, so which tasks are the same is taken as recorded.
  const { duplicate_tasks = [] } = JSON.parse(result.read(RECEIPT_FILE));
  return { ...standing, ...outcomeOf(findings, duplicate_tasks) };
}
