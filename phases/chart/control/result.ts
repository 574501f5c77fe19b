/** What the control concludes from its evidence. A run and `verify` both come through here. */

import {
  combine,
  type Gate,
  gate,
  interval,
  intervalRule,
  type StoredResult,
  total,
} from "../../run/mod.ts";
import {
  decideGates,
  type Gates,
  gateRows,
  readTables,
  recordedGates,
  tableFiles,
  withFeatures,
} from "../gates/decide.ts";
import { emptyReasons, emptyShare } from "../gates/empty.ts";
import { type JudgedGate, MIN_SCENES } from "../gates/gate.ts";
import { figureRows, recordedChecks } from "../outcomes/findings.ts";
import { heldOutEstimates } from "../outcomes/tuning.ts";
import { checkBetween, REQUIREMENTS } from "../outcomes/verdict.ts";
import { fromTable, toTable } from "../tables.ts";
import { ARM_NAMES, systemName } from "../training/arms.ts";
import { ARM_TITLES } from "../words.ts";
import type { Audited, DefectCount } from "./audits.ts";
import {
  type ControlSize,
  NO_DEFECT,
  PLANT,
  type Variant,
  variantsOf,
  variantTitle,
} from "./design.ts";
import { powerOf } from "./power.ts";

interface ControlEvidence {
  /** By the variant's name. */
  audits: Record<string, Audited>;
  /** The packed held-out measurements of each of `measuredNames`. */
  measured: Record<string, Uint8Array>;
}

/** The models before any arm, and then each arm under each seed. */
export const measuredNames = ({ seeds }: ControlSize): string[] => [
  NO_DEFECT.name,
  PLANT.name,
  ...ARM_NAMES.flatMap((arm) => seeds.map((seed) => systemName(arm, seed))),
];

type Verdict = "plant_missed" | "sham_passed" | "undecided" | "controls_as_expected";
type Control = { name: string; expected: "pass" | "fail"; g2: JudgedGate["status"] };

/** The first line that applies. The arms and the ladder decide nothing. */
export function controlVerdict(controls: readonly Control[]): Verdict {
  const any = (expected: string, g2: string) =>
    controls.some((control) => control.expected === expected && control.g2 === g2);
  if (any("pass", "fail")) return "plant_missed";
  if (any("fail", "pass")) return "sham_passed";
  return controls.some(({ g2 }) => g2 === "undecided") ? "undecided" : "controls_as_expected";
}

/** It passes if G2 says of the variant what it should. */
function expectationGate(variant: Variant, { status, results }: JudgedGate): Gate {
  return gate({
    name: variant.name,
    group: "Does G2 tell the plant from the shams?",
    subject: `${variantTitle(variant)}: the number of G2's tests that it fails`,
    figure: results.filter((result) => result.status === "fail").length,
    threshold: variant.expected === "pass" ? { at_most: 0 } : { at_least: 1 },
    unless: status === "undecided" && "G2 is undecided",
  });
}

/** How each arm does on the plant, by the study's own held-out figures. */
function judgeArms(measured: ControlEvidence["measured"], { seeds }: ControlSize) {
  // A model from before the arms stands in for itself under every seed, so that resamples pair up.
  const estimatesOf = (name: string) =>
    heldOutEstimates(seeds.map((seed) => measured[name] ?? measured[`${name}_seed${seed}`]));
  const names = [NO_DEFECT.name, PLANT.name, ...ARM_NAMES];
  const estimates = Object.fromEntries(names.map((name) => [name, estimatesOf(name)]));
  const figures = names.flatMap((arm) => figureRows(arm, estimates[arm]));
  const removal = ARM_NAMES.map((arm) => {
    const pair = [arm, PLANT.name].map((name) => estimates[name].coupled_divergence);
    const removed = combine(pair, (after, before) => (before > 0 ? 1 - after / before : null));
    return gate({
      name: `${arm}_removes_defect`,
      group: "Does each arm train the defect away?",
      subject: `${ARM_TITLES[arm]}: the share of the plant's coupled divergence that it removes`,
      figure: interval(removed),
      threshold: { interval_above: 0.5 },
      unless: removed.clusters < MIN_SCENES && `it rests on fewer than ${MIN_SCENES} scenes`,
    });
  });
  const checks = REQUIREMENTS.filter(({ figure }) => figure in estimates.chart_event).map((need) =>
    checkBetween(need, estimates.chart_event, estimates[need.against]),
  );
  return { figures, removal, checks };
}

function modelRow({ name, defect }: Variant, { tables, defects }: Audited, gates: Gates) {
  const sum = (column: keyof DefectCount) => total(defects.map((scene) => scene[column]));
  const share = (place: "origin_changes" | "other_states") =>
    sum(place) > 0 ? sum(`defects_at_${place}`) / sum(place) : null;
  return {
    model: name,
    defect_rate: defect.rate,
    defect_y: defect.y,
    empty_share: emptyShare(tables.scenes ?? []),
    defect_share_at_origin_changes: share("origin_changes"),
    defect_share_elsewhere: share("other_states"),
    ...Object.fromEntries((["G0", "G1", "G2", "G3"] as const).map((g) => [g, gates[g]?.status])),
  };
}

export function concludeControl({ audits, measured }: ControlEvidence, size: ControlSize) {
  const variants = variantsOf(size).map((variant) => {
    const audited = audits[variant.name];
    const gates = decideGates(withFeatures(audited.tables, true));
    return {
      ...variant,
      gates,
      g2: gates.G2 as JudgedGate,
      row: modelRow(variant, audited, gates),
    };
  });
  const controls = variants.flatMap(({ name, expected, g2 }) =>
    expected ? { name, expected, g2: g2.status } : [],
  );
  // Power takes scenes that G2 could judge. Results from before that amendment, which also replaced
  // percentile intervals, have it for any scenes.
  const alwaysPower = intervalRule() === "percentile";
  const power = variants
    .filter(({ defect }) => defect.y === PLANT.defect.y)
    .filter(({ g2 }) => alwaysPower || g2.status !== "undecided")
    .sort((a, b) => a.defect.rate - b.defect.rate)
    .flatMap(({ name, defect }) =>
      powerOf(audits[name].tables.effects ?? [], size.power).map((row) => {
        return { model: name, defect_rate: defect.rate, ...row };
      }),
    );
  const { figures, removal, checks } = judgeArms(measured, size);
  const expectations = variants.flatMap((one) =>
    one.expected ? expectationGate(one, one.g2) : [],
  );
  const recorded = variants.map(({ name, gates }) => [name, recordedGates(gates)]);
  return {
    files: {
      "models.csv": toTable(variants.map(({ row }) => row)),
      "gates.csv": toTable(
        variants.flatMap(({ name, gates }) =>
          gateRows(gates).map((row) => ({ model: name, ...row })),
        ),
      ),
      "power.csv": toTable(power),
      "figures.csv": toTable(figures),
    },
    receipt: {
      branch: controlVerdict(controls),
      controls,
      power,
      gates: Object.fromEntries(recorded),
      checks: recordedChecks(checks, { latent: true }),
    },
    gates: [...expectations, ...removal, ...checks.map(({ result }) => result)],
    found: { variants, expectations, removal, checks, figures },
  };
}

export type ControlConclusion = ReturnType<typeof concludeControl>;

export const emptyVariants = ({ audits }: ControlEvidence): string[] =>
  Object.entries(audits).flatMap(([name, { tables }]) =>
    emptyReasons(tables.scenes).map((reason) => `in ${name}, ${reason}`),
  );

const auditFile = (variant: string, file: string) => `audits/${variant}/${file}`;
const measuredFile = (name: string) => `measurements/${name}.json.gz`;

export function controlEvidenceFiles({ audits, measured }: ControlEvidence) {
  const tables = Object.entries(audits).flatMap(([name, { tables, defects }]) =>
    Object.entries({ ...tableFiles(tables), "defects.csv": toTable(defects) }).map(
      ([file, content]) => [auditFile(name, file), content],
    ),
  );
  const sums = Object.entries(measured).map(([name, packed]) => [measuredFile(name), packed]);
  return Object.fromEntries([...tables, ...sums]);
}

export function readControlEvidence(result: StoredResult, size: ControlSize): ControlEvidence {
  const audits = variantsOf(size).map(({ name }) => {
    const read = (file: string) => result.read(auditFile(name, file));
    const has = (file: string) => file !== "fit.csv";
    return [name, { tables: readTables({ has, read }), defects: fromTable(read("defects.csv")) }];
  });
  const measured = measuredNames(size).map((name) => [name, result.bytes(measuredFile(name))]);
  return { audits: Object.fromEntries(audits), measured: Object.fromEntries(measured) };
}
