/** From the audit's tables to its gates and verdict. Nothing else enters, so anyone can check them. */

import type { Gate, StoredResult } from "../../run/mod.ts";
import type { Rules } from "../rules.ts";
import type { SeamScale } from "../seam.ts";
import { fromTable, toTable } from "../tables.ts";
import type { ColumnCount } from "./empty.ts";
import { type FitRow, fitGate } from "./fit.ts";
import { type ParserRow, parserGate } from "./g0-parser.ts";
import { type CoverageRow, coverageGate } from "./g1-coverage.ts";
import { type Effect, effectGate, effectTests, replayNoise } from "./g2-effect.ts";
import { type FeatureRow, featureGate, featureRows } from "./g3-features.ts";
import { type JudgedGate, type Measure, recorded, type SceneRow, withBounds } from "./gate.ts";

/** A table is absent if the audit stopped before it. */
export interface Tables {
  fit?: FitRow[];
  scenes?: (SceneRow & ColumnCount)[];
  parser?: (SceneRow & ParserRow)[];
  states?: (SceneRow & CoverageRow)[];
  effects?: Effect[];
  features?: FeatureRow[];
}

/** In running order. Null for one that was not run. */
export type Gates = Record<"fit" | "G0" | "G1" | "G2" | "G3", JudgedGate | null>;

export function decideGates(tables: Tables, rules?: Rules): Gates {
  const { fit, parser, states, effects, features } = tables;
  return {
    fit: fit ? fitGate(fit) : null,
    G0: parser ? parserGate(parser) : null,
    G1: states ? coverageGate(states) : null,
    G2: effects ? effectGate(effects, rules) : null,
    G3: effects && features ? featureGate(features, replayNoise(effects)) : null,
  };
}

/** G3's table follows from G2's. It is left out if G2 stops the audit. */
export function withFeatures(
  tables: Tables,
  pastGates: boolean,
  rules?: Rules,
  scale?: SeamScale,
): Tables {
  const { effects } = tables;
  const goesOn = effects && (pastGates || effectTests(effects, rules).status !== "fail");
  return { ...tables, features: goesOn ? featureRows(effects, scale) : undefined };
}

/** Each verdict, and what it means. */
export const MEANINGS = {
  scenes_do_not_fit:
    "The model predicts these scenes no better than token frequencies do, so the checkpoint and the scenes do not belong together. Gates measured on them mean nothing.",
  g0_failed: "The 21 events do not agree with the sampler's parser. The protocol stops here.",
  g1_failed:
    "Too few of the sampler's states have a second origin, or those that do are unlike the rest. The protocol stops here.",
  g2_failed:
    "The protocol supposes that moving the origin alone moves the events beyond noise, most at real origin changes, enough to change samples, and most where seams are bad. Not all of that holds, so it stops before any fine-tuning.",
  undecided: "The gates neither pass nor fail. This says nothing for or against the premise.",
  premise_holds:
    "Moving the origin alone moves the events, most at real origin changes. Fine-tuning may go ahead, without the feature loss.",
  premise_holds_with_features:
    "Moving the origin alone moves the events, most at real origin changes, and the features too. Fine-tuning may go ahead, with the feature loss.",
};

/** The first failure names the verdict, whether or not the audit went on past it. */
export function branchOf({ fit, G0, G1, G2, G3 }: Gates): keyof typeof MEANINGS {
  if (fit?.status === "fail") return "scenes_do_not_fit";
  if (G0?.status === "fail") return "g0_failed";
  if (G1?.status === "fail") return "g1_failed";
  if (G2?.status === "fail") return "g2_failed";
  if ([G0, G1, G2].some((gate) => gate?.status !== "pass")) return "undecided";
  return G3?.status === "pass" ? "premise_holds_with_features" : "premise_holds";
}

export const resultsOf = (gates: Gates): Gate[] =>
  Object.values(gates).flatMap((gate) => gate?.results ?? []);

export const recordedGates = (gates: Gates, record = recorded) =>
  Object.fromEntries(Object.entries(gates).map(([name, gate]) => [name, gate && record(gate)]));

/** Every figure of every gate, as rows of gates.csv. One that decides nothing has no status. */
export const gateRows = (gates: Gates) =>
  Object.entries(gates).flatMap(([gate, judged]) => {
    const row = (figure: string, value: Measure, status: Gate["status"] | null = null) => {
      return { gate, figure, ...withBounds(value), status };
    };
    return [
      ...(judged?.results ?? []).map(({ name, figure, status }) => row(name, figure, status)),
      ...Object.entries(judged?.figures ?? {}).map(([name, figure]) => row(name, figure)),
    ];
  });

const fileOf = (table: string) => (table === "parser" ? "parser_checks.csv" : `${table}.csv`);
const MEASURED = ["fit", "scenes", "parser", "states", "effects"];

export const tableFiles = (tables: Tables): Record<string, string> =>
  Object.fromEntries(
    Object.entries(tables).flatMap(([name, rows]) => (rows ? [[fileOf(name), toTable(rows)]] : [])),
  );

/** The measured tables, which are all but G3's. They must agree on which states have a pair. */
export function readTables({ has, read }: Pick<StoredResult, "has" | "read">): Tables {
  const stored = MEASURED.filter((name) => has(fileOf(name)));
  const tables: Tables = Object.fromEntries(
    stored.map((name) => [name, fromTable(read(fileOf(name)))]),
  );
  const { states = [], effects } = tables;
  const paired = states.filter((row) => row.shift_x !== null);
  const agrees = (row: Record<string, unknown>, i: number) =>
    Object.entries(paired[i]).every(([column, cell]) => !(column in row) || row[column] === cell);
  if (!effects || (effects.length === paired.length && effects.every(agrees))) return tables;
  throw new Error("the states of effects.csv are not the paired states of states.csv");
}
