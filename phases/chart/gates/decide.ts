/** From the audit's tables to its gates and verdict. Nothing else enters, so anyone can check them. */

import { type Cell, fromCsv, NOT_APPLICABLE, toCsv } from "../../run/mod.ts";
import { type FitRow, fitGate } from "./fit.ts";
import { type ParserRow, parserGate } from "./g0-parser.ts";
import { type CoverageRow, coverageGate } from "./g1-coverage.ts";
import { effectGate, replayNoise } from "./g2-effect.ts";
import { type FeatureRow, featureGate } from "./g3-features.ts";
import type { Gate, SceneRow } from "./gate.ts";
import type { EffectRow } from "./measure.ts";

/** A table is absent if the audit stopped before it. */
export interface Tables {
  fit?: (SceneRow & FitRow)[];
  parser?: (SceneRow & ParserRow)[];
  states?: (SceneRow & CoverageRow)[];
  effects?: (SceneRow & EffectRow)[];
  features?: FeatureRow[];
}

/** In running order. Null for one that was not run. */
export type Gates = Record<"fit" | "G0" | "G1" | "G2" | "G3", Gate | null>;

export function decideGates({ fit, parser, states, effects, features }: Tables): Gates {
  return {
    fit: fit ? fitGate(fit) : null,
    G0: parser ? parserGate(parser) : null,
    G1: states ? coverageGate(states) : null,
    G2: effects ? effectGate(effects) : null,
    G3: effects && features ? featureGate(features, replayNoise(effects)) : null,
  };
}

export type Branch =
  | "scenes_do_not_fit"
  | "g0_failed"
  | "g1_failed"
  | "g2_failed"
  | "undecided"
  | "premise_holds"
  | "premise_holds_with_features";

/** The first failure names the verdict, whether or not the audit went on past it. */
export function branchOf({ fit, G0, G1, G2, G3 }: Gates): Branch {
  if (fit?.status === "fail") return "scenes_do_not_fit";
  if (G0?.status === "fail") return "g0_failed";
  if (G1?.status === "fail") return "g1_failed";
  if (G2?.status === "fail") return "g2_failed";
  if ([G0, G1, G2].some((gate) => gate?.status !== "pass")) return "undecided";
  return G3?.status === "pass" ? "premise_holds_with_features" : "premise_holds";
}

const TABLE_FILES: Record<keyof Tables, string> = {
  fit: "fit.csv",
  parser: "parser_checks.csv",
  states: "states.csv",
  effects: "effects.csv",
  features: "features.csv",
};
const TABLE_NAMES = Object.keys(TABLE_FILES) as (keyof Tables)[];

export function tableFiles(tables: Tables): Record<string, string> {
  const files: Record<string, string> = {};
  for (const name of TABLE_NAMES) {
    const rows = tables[name] as Record<string, Cell>[] | undefined;
    if (rows) files[TABLE_FILES[name]] = toCsv(Object.keys(rows[0] ?? { scene: "" }), rows);
  }
  return files;
}

const TEXT_COLUMNS = ["scene", "family", "kind", "kind_along_x"];

/** The inverse of `tableFiles`. */
export function readTables(read: (file: string) => string): Tables {
  const value = (column: string, cell: string) => {
    if (cell === NOT_APPLICABLE && column !== "scene" && column !== "family") return null;
    return TEXT_COLUMNS.includes(column) ? cell : JSON.parse(cell);
  };
  const present = new Set(Object.keys(JSON.parse(read("hashes.json"))));
  const typed = (row: Record<string, string>) =>
    Object.fromEntries(Object.entries(row).map(([column, cell]) => [column, value(column, cell)]));
  return Object.fromEntries(
    TABLE_NAMES.filter((name) => present.has(TABLE_FILES[name])).map((name) => [
      name,
      fromCsv(read(TABLE_FILES[name])).map(typed),
    ]),
  );
}
