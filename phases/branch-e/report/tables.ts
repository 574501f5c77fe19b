/** The tables that hold the report's figures. `verify` derives them again. */
import { toCsv } from "../../run/mod.ts";
import { GAUGES } from "../fibre.ts";
import type { Judgement } from "../judge.ts";
import type { Loss } from "../score.ts";

export const RECEIPT_FILE = "branch_e_receipt.json";
export const ARM_FILE = "arms.csv";
export const BLAME_FILE = "blame.csv";

/** The losses of both lanes: all of them, and then by what each probe showed. */
export function blameRows(losses: readonly Loss[]) {
  const row = (probe: string, feature: string, holds: (loss: Loss) => boolean) => {
    const members = losses.filter(holds);
    const ambiguous = members.filter(({ cause }) => cause === "fibre_ambiguity").length;
    return {
      probe,
      feature,
      losses: members.length,
      fibre_ambiguity: ambiguous,
      lift_or_search_failure: members.length - ambiguous,
    };
  };
  const byGauge = (probe: string, field: "lostBy" | "wonBackBy") => [
    ...GAUGES.map((gauge) => row(probe, gauge, (loss) => loss[field].includes(gauge))),
    row(probe, "none", (loss) => loss[field].length === 0),
  ];
  return {
    all: row("all", "", () => true),
    erased: byGauge("lost_by_erasing_only", "lostBy"),
    restored: byGauge("won_back_by_restoring_only", "wonBackBy"),
  };
}

/** There are none unless the arms may be compared. */
export function reportTables({ isCompared, arms, losses }: Judgement): Record<string, string> {
  if (!isCompared) return {};
  const csv = (rows: readonly Record<string, string | number | null>[]) =>
    toCsv(Object.keys(rows[0]), rows);
  return { [ARM_FILE]: csv(arms), [BLAME_FILE]: csv(Object.values(blameRows(losses)).flat()) };
}
