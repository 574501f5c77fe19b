/**
 * How often the locality test's 95% interval holds 0, for representations that are pure noise.
 *
 *     bun bench/phase3e-noise.ts --data PATH [--register R] [--count N]
 */
import { Command } from "commander";
import {
  type ArcOptions,
  addArcOptions,
  contextsOf,
  loadArc,
  queryPairOf,
} from "../phases/arc/mod.ts";
import { isPrimary } from "../phases/phase3e/contexts.ts";
import { shownGrids, withRelated } from "../phases/phase3e/locality/grids.ts";
import { measureLifts, minus, withInterval } from "../phases/phase3e/locality/lift.ts";
import { nearestUnder } from "../phases/phase3e/locality/nearest.ts";
import {
  noise,
  VECTOR_METRICS,
  type VectorMetric,
} from "../phases/phase3e/locality/representations.ts";
import { ORACLES } from "../phases/phase3e/oracle/mod.ts";
import { markdownTable, type Run, wholeNumber } from "../phases/run/mod.ts";

/** Does a stage in this thread, and keeps nothing on disk. */
export const inThisThread: Pick<Run, "stage"> = {
  async stage({ job, context, units }) {
    const doUnit = await job.start(context, {});
    return Promise.all(units.map((unit) => doUnit(unit, undefined as never)));
  },
};

/** For each oracle, the share of intervals that hold 0: of lifts, and of differences of two. */
export async function coverage(options: ArcOptions, metric: VectorMetric, count: number) {
  const byTask = (await loadArc(options, "phase3e")).tasks
    .filter(isPrimary)
    .map((task) => contextsOf(task).map((one) => ({ ...one, answer: queryPairOf(task, one) })));
  const contexts = withRelated(byTask.flat());
  const ids = [...shownGrids(contexts).keys()];
  const neighbors = await Array.fromAsync({ length: count }, (_, n) =>
    nearestUnder(inThisThread, "", noise(`noise ${n}`, metric, ids), contexts),
  );
  return Object.values(ORACLES).map((oracle) => {
    const said = byTask.flatMap(oracle.label);
    const labelled = contexts.map((one, i) => ({
      ...one,
      demonstrations: one.conditioning.length,
      tokens: oracle.tokens(said[i].sketch),
    }));
    const lifts = measureLifts(labelled, neighbors).map(({ lift }) => lift);
    const differences = lifts.map((lift, n) => minus(lift, lifts[(n + 1) % count]));
    const [ofLifts, ofDifferences] = [lifts, differences].map(
      (all) =>
        all.map(withInterval).filter(({ low, high }) => low <= 0 && high >= 0).length / count,
    );
    return { oracle: oracle.name, ofLifts, ofDifferences };
  });
}

if (import.meta.main) {
  const command = new Command("bench/phase3e-noise.ts");
  addArcOptions(command.option("--count <n>", "how many representations", wholeNumber(2), 200));
  const options = command.parse().opts<ArcOptions & { count: number }>();
  const rows = await Array.fromAsync(VECTOR_METRICS, async (metric) =>
    (await coverage(options, metric, options.count)).map((row) => [metric, ...Object.values(row)]),
  );
  console.log(markdownTable(["Metric", "Oracle", "Lifts", "Differences"], rows.flat()));
}
