/** A binding result may give way to a different one only under a new amendment. */
import type { Gate } from "../judging/gate.ts";

/** What a result committed its authors to. It is plain JSON. */
export interface Commitment {
  settings: Record<string, unknown>;
  /** In the gates' order. Two gates may have one name. */
  thresholds: [gate: string, threshold: unknown][];
  verdict: unknown;
  /** How many had been declared. To reword one is to declare none. */
  amendments: number;
}

export function commitmentOf(
  { settings, amendments = [] }: { settings: object; amendments?: readonly unknown[] },
  receipt: Record<string, unknown>,
): Commitment {
  const gates = (receipt.gate_results ?? []) as readonly Gate[];
  const thresholds = gates.map(({ group, name, threshold }) => [
    `${group ?? ""}/${name}`,
    threshold,
  ]);
  const verdict = receipt.branch ?? null;
  return JSON.parse(
    JSON.stringify({ settings, thresholds, verdict, amendments: amendments.length }),
  );
}

/** For instance "other thresholds and the verdict refuted", or "" if nothing needs an amendment. */
export function unamendedChanges(before: Commitment, after: Commitment): string {
  if (after.amendments > before.amendments) return "";
  const differs = (part: (one: Commitment) => unknown) =>
    !Bun.deepEquals(part(before), part(after));
  // A refactor may rename the gates, or reorder them.
  const isMoved =
    differs(({ thresholds }) => Map.groupBy(thresholds, ([name]) => name)) &&
    differs(({ thresholds }) => thresholds.map(([, threshold]) => threshold));
  return [
    differs(({ settings }) => settings) && "other settings",
    isMoved && "other thresholds",
    differs(({ verdict }) => verdict) && `the verdict ${before.verdict}`,
    after.amendments < before.amendments && "more amendments",
  ]
    .filter(Boolean)
    .join(" and ");
}
