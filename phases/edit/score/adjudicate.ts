/** From the rows of `per_instance.csv` to the verdict: seeds, failure labels, gates. */
import { LANES } from "../../arc/mod.ts";
import { fraction } from "../../run/mod.ts";
import { rankBy, settle } from "../figures.ts";
import { type Protocol, shortArmName } from "../protocol.ts";
import { arenaGate, supportGate } from "./gates.ts";
import type { Instance } from "./instance.ts";
import { GAP_LABELS, labelFailure, UNCLASSIFIED } from "./labels.ts";
import { cost, type MetricName, metric } from "./summary.ts";

/** For a narrowed run that lacks an arm or a lane which the verdict needs. */
const NOT_ADJUDICATED = "not_adjudicated";
const QUARANTINED_SHARE = 0.8;

type Failure = { row: Instance; labels: string[] };

/** What the tables, the receipt and the report are all made from. */
export type Result = ReturnType<typeof adjudicate>;

/** In order of importance. The lowest seed settles what is left. */
export const SEED_CRITERIA: MetricName[] = [
  "nonbaseline_exact_task_count",
  "edit_mask_f1",
  "minority_edit_recall",
  "over_edit_rate",
  "mask_loss",
];

/** Picks the seed for one arm's rows, on the validation lanes alone. */
export function selectSeed(rows: readonly Instance[], validationLanes: readonly string[]): number {
  const [[best]] = rankBy([...Map.groupBy(rows, (row) => row.seed)], ([seed, all]) => {
    const validation = all.filter((row) => validationLanes.includes(row.lane));
    const costs = SEED_CRITERIA.map((name) => {
      const figure = metric(name, validation);
      return figure === null ? Infinity : settle(cost(name, figure));
    });
    return [...costs, seed];
  });
  return best;
}

/** A development run has only the train lanes, so they stand in for both other splits. */
function lanesOf(rows: readonly Instance[]): Record<"validation" | "heldOut", string[]> {
  const train: string[] = Object.values(LANES.train);
  if (rows.some((row) => train.includes(row.lane))) return { validation: train, heldOut: train };
  return { validation: Object.values(LANES.validation), heldOut: Object.values(LANES.test) };
}

function labelFailures(protocol: Protocol, heldOut: Instance[], control: Instance[]): Failure[] {
  const controls = new Map(control.map((row) => [row.instance_id, row]));
  const acrossSeeds = Map.groupBy(heldOut, (row) => `${row.arm}:${row.instance_id}`);
  return [...acrossSeeds.values()].flatMap((seeds) => {
    const arm = shortArmName(protocol, seeds[0].arm);
    const peers = { arm, seeds, control: controls.get(seeds[0].instance_id) };
    const failed = seeds.filter((row) => !row.grid_exact);
    return failed.map((row) => ({ row, labels: labelFailure(protocol.labels, row, peers) }));
  });
}

/**
 * The gap is the instances that the control solves and the signature arm does not. It is
 * quarantined when labels explain most of it and the other instances meet the support criteria.
 */
function namedQuarantine(
  { criteria, verdictPrefix }: Protocol,
  { control, signature }: Record<"control" | "signature", Instance[]>,
  failures: Failure[],
  lanes: string[],
) {
  const solved = (rows: Instance[]) =>
    new Set(rows.filter((row) => row.nonbaseline_exact).map((row) => row.instance_id));
  const gap = solved(control).difference(solved(signature));
  const explains = (label: string) => label !== UNCLASSIFIED && !GAP_LABELS.includes(label);
  const labelled = failures.filter(
    ({ row, labels }) => signature.includes(row) && labels.some(explains),
  );
  const allocated = gap.intersection(new Set(labelled.map(({ row }) => row.instance_id)));

  const rest = (rows: Instance[]) => rows.filter((row) => !allocated.has(row.instance_id));
  const slice = { control: rest(control), signature: rest(signature) };
  const supported =
    arenaGate("control", slice.control, lanes).record.open &&
    supportGate(criteria, slice, lanes).record.met;
  const share = fraction(allocated.size, gap.size);
  const applies = share !== null && share >= QUARANTINED_SHARE && supported;
  return {
    sub_verdict: applies ? `${verdictPrefix}named_quarantine` : null,
    gap_instances: gap.size,
    allocated_share: share,
    slice_meets_support: supported,
  };
}

export function adjudicate(protocol: Protocol, rows: readonly Instance[]) {
  const lanes = lanesOf(rows);
  const byArm = [...Map.groupBy(rows, (row) => row.arm)];
  const seeds = Object.fromEntries(
    byArm.map(([arm, ofArm]) => [arm, selectSeed(ofArm, lanes.validation)]),
  );
  const isSelected = (row: Instance) => row.seed === seeds[row.arm];
  const heldOut = rows.filter((row) => lanes.heldOut.includes(row.lane));
  const selected = heldOut.filter(isSelected);
  const [control, signature] = ["raw_grid", "signature_palette"].map((name) =>
    selected.filter((row) => row.arm === name + protocol.armSuffix),
  );
  const failures = labelFailures(protocol, heldOut, control);

  const arms = { control, signature };
  const arena = control.length > 0 ? arenaGate("control", control, lanes.heldOut) : null;
  // Behind a closed arena the arms are not compared at all.
  const comparable = arena?.record.open && signature.length > 0;
  const support = comparable ? supportGate(protocol.criteria, arms, lanes.heldOut) : null;
  const quarantine =
    support?.record.met === false ? namedQuarantine(protocol, arms, failures, lanes.heldOut) : null;

  let outcome: "floor" | "support" | "bounded_failure" | null = null;
  if (arena?.record.open === false) outcome = "floor";
  if (support) outcome = support.record.met ? "support" : "bounded_failure";

  const name = outcome === "floor" ? protocol.floorName : outcome;

  const verdict = {
    branch: name ? protocol.verdictPrefix + name : NOT_ADJUDICATED,
    selected_seed_by_arm: seeds,
    arena_gate: arena?.record ?? null,
    support: support?.record ?? null,
    named_quarantine: quarantine,
  };
  const gates = [...(arena?.gates ?? []), ...(support?.gates ?? [])];

  // The held-out rows of the selected seeds: by lane and arm, and by the labels of their failures.
  const groups = lanes.heldOut.flatMap((lane) =>
    byArm.map(([arm]) => selected.filter((row) => row.lane === lane && row.arm === arm)),
  );
  const counted = failures.filter(({ row }) => isSelected(row));
  const labelCounts = [...Object.keys(protocol.labels), UNCLASSIFIED].map((label) => ({
    label,
    primary: counted.filter(({ labels }) => labels[0] === label).length,
    any: counted.filter(({ labels }) => labels.includes(label)).length,
  }));
  const heldOutGroups = groups.filter((group) => group.length > 0);
  return {
    protocol,
    rows,
    verdict,
    gates,
    outcome,
    lanes,
    failures,
    isSelected,
    heldOutGroups,
    labelCounts,
  };
}
