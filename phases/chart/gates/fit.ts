/** The check before any gate: does the model predict the given scenes at all? */

import { share, total } from "../statistics.ts";
import { check, type Gate, gateOf } from "./gate.ts";

/** One training crop of a scene, and its mean cross-entropy in nats. */
export type FitRow = { tokens: number; model_loss: number; context_free_loss: number };

export function fitGate(rows: readonly FitRow[]): Gate {
  const tokens = total(rows.map((row) => row.tokens));
  const pooled = (name: keyof FitRow) =>
    share(total(rows.map((row) => row[name] * row.tokens)), tokens);
  const baseline = pooled("context_free_loss");
  const required = `below the context-free ${baseline?.toFixed(3)}`;
  return gateOf(
    {},
    { cross_entropy: check(pooled("model_loss"), required, (loss) => loss < (baseline ?? 0)) },
    { context_free_cross_entropy: baseline, tokens },
  );
}
