/** Which rule makes intervals. A stored result is checked by the rule that it was made with. */
import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";

/** A manifest records it as `interval_rule`. One that has none was made with percentiles. */
export type IntervalRule = "student" | "percentile";

const KEY = "gaugelab interval rule";

/** The rule in force: always `student`, except while `verify` checks an earlier result. */
export const intervalRule = (): IntervalRule =>
  (getEnvironmentData(KEY) as IntervalRule | undefined) ?? "student";

/** For `verify`: does `work` under a manifest's rule, in this thread and in workers that it starts. */
export async function underIntervalRule<Value>(
  recorded: IntervalRule | undefined,
  work: () => Value | Promise<Value>,
): Promise<Value> {
  const before = intervalRule();
  setEnvironmentData(KEY, recorded ?? "percentile");
  try {
    return await work();
  } finally {
    setEnvironmentData(KEY, before);
  }
}
