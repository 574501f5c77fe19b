/** From the evidence to figures, comparisons and checks, and to their tables. */

import type { Figure } from "../../run/mod.ts";
import type { Rules } from "../rules.ts";
import { toTable } from "../tables.ts";
import type { Arm } from "../training/arms.ts";
import type { Embedding } from "./embedding.ts";
import {
  type Bounds,
  bounds,
  type Comparison,
  compare,
  type Estimates,
  estimateAll,
  everyScene,
} from "./estimate.ts";
import type { Evidence } from "./evidence.ts";
import { armStatistics, meanKid, observe, referenceOf, withKidTrends } from "./figures.ts";
import { type Check, checkAll, REQUIREMENTS } from "./verdict.ts";

type FigureRow = { arm: string; figure: string; scenes: number; estimate: Figure } & Bounds;
type SeedRow = { arm: string; seed: number; figure: string; estimate: Figure };

export interface Findings {
  method: Arm;
  /** Whether FID, KID and diversity come from our descriptor, and not the user's features. */
  latent: boolean;
  figures: FigureRow[];
  seeds: SeedRow[];
  comparisons: Comparison[];
}

export const figureRows = (arm: string, estimates: Estimates): FigureRow[] =>
  Object.entries(estimates).map(([figure, found]) => {
    return { arm, figure, scenes: found.clusters, estimate: found.value, ...bounds(found) };
  });

/** Every arm must come with the same seeds in the same order, or scenes would not be paired. */
export function findingsOf({ real, systems }: Evidence, method: Arm, embed?: Embedding): Findings {
  const reference = referenceOf(real, embed);
  const plain: Record<string, Estimates> = {};
  const seeds: SeedRow[] = [];
  for (const [arm, own] of Map.groupBy(systems, ({ arm }) => arm)) {
    const observed = own.map((system) => observe(system, real));
    plain[arm] = estimateAll(armStatistics(observed, reference));
    for (const [i, { seed }] of own.entries()) {
      for (const [figure, alone] of Object.entries(armStatistics([observed[i]], reference))) {
        seeds.push({ arm, seed, figure, estimate: alone.of(everyScene(alone.scenes)) });
      }
    }
  }
  const estimates = (arm: string) => withKidTrends(plain[arm], meanKid(plain.base));
  const figures = Object.keys(plain).flatMap((arm) => figureRows(arm, estimates(arm)));
  const comparisons = REQUIREMENTS.map(({ figure, against }) => ({
    ...compare(figure, estimates(method), against, estimates(against)),
    seeds: systems.filter(({ arm }) => arm === method).length,
  }));
  return { method, latent: !embed, figures, seeds, comparisons };
}

/** The checks, the same as the receipt holds them, and the tables. */
export function judgeFindings(found: Findings, rules: Rules) {
  const { comparisons, figures, latent } = found;
  const baseGap = (gap: string) => {
    const signed = gap.replace("kid_gap", "kid_x_less_y");
    return figures.find(({ arm, figure }) => arm === "base" && figure === signed) as Bounds;
  };
  const checks = checkAll(comparisons, baseGap, latent, rules);
  const files = {
    "figures.csv": toTable(withLatentNames(figures, latent)),
    "seeds.csv": toTable(withLatentNames(found.seeds, latent)),
    "comparisons.csv": toTable(withLatentNames(comparisons, latent)),
  };
  return { checks, recorded: recordedChecks(checks, found), files };
}

/** Outside the code, FID and KID from our descriptor are always called latent. */
const withLatentNames = (rows: readonly { figure: string }[], latent: boolean) =>
  rows.map((row) =>
    latent && /^(fid|kid)/.test(row.figure) ? { ...row, figure: `latent_${row.figure}` } : row,
  );

export function recordedChecks(checks: readonly Check[], { latent }: Pick<Findings, "latent">) {
  const rows = checks.map(({ result: _, ...check }) => check);
  return withLatentNames(rows, latent);
}
