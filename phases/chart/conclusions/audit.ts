/** What follows from the audit's tables, both in `audit` and in the whole study. */

import { curveFiles } from "../gates/curves.ts";
import { decideGates, gateRows, recordedGates, type Tables, tableFiles } from "../gates/decide.ts";
import { emptyShare } from "../gates/empty.ts";
import type { Rules } from "../rules.ts";
import { toTable } from "../tables.ts";
import { type Dated, recorderOf } from "./earlier.ts";

export function concludeGates(tables: Tables, rules: Rules, settings: Dated) {
  const judged = decideGates(tables, rules);
  return {
    judged,
    recorded: {
      empty_share: emptyShare(tables.scenes ?? []),
      gates: recordedGates(judged, recorderOf(settings)),
    },
    files: {
      ...tableFiles(tables),
      ...curveFiles(tables.effects),
      "gates.csv": toTable(gateRows(judged)),
    },
  };
}
