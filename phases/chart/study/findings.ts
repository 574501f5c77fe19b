/** From measured systems to figures, comparisons and checks; to tables; and back from the tables. */
import { type Figure, fromCsv, NOT_APPLICABLE, toCsv } from "../../run/mod.ts";
import {
  type Comparison,
  compare,
  estimateAll,
  meanKid,
  withKidTrends,
} from "../outcomes/compare.ts";
import { type Bounds, bounds, everyScene } from "../outcomes/estimate.ts";
import { armStatistics, type Reference } from "../outcomes/figures.ts";
import { type Check, CONTROLS, checkAll, REQUIREMENTS } from "../outcomes/verdict.ts";
import type { Arm } from "../training/arms.ts";
import type { Measured } from "./stages.ts";

export type FigureRow = { arm: string; figure: string; scenes: number; estimate: Figure } & Bounds;
type SeedRow = { arm: string; seed: number; figure: string; estimate: Figure };

export interface Findings {
  method: Arm;
  /** Whether FID, KID and diversity come from our descriptor, and not the user's features. */
  latent: boolean;
  figures: FigureRow[];
  bySeed: SeedRow[];
  comparisons: Comparison[];
  checks: Check[];
}

/** Does the gain in event JS sit at origin changes? Seam excess asks the same of seams. */
export const INTERACTION = "event_js_excess";

function checksOf(comparisons: readonly Comparison[], figures: readonly FigureRow[]): Check[] {
  const baseGap = (gap: string) => {
    const signed = gap.replace("kid_gap", "kid_x_less_y");
    const row = figures.find(({ arm, figure }) => arm === "base" && figure === signed);
    return row ?? { low: null, high: null };
  };
  return checkAll(comparisons, baseGap);
}

/** Every arm must come with the same seeds in the same order, or scenes would not be paired. */
export function findingsOf(
  measured: readonly Measured[],
  reference: Reference,
  method: Arm,
  latent: boolean,
): Findings {
  const arms = [...Map.groupBy(measured, ({ arm }) => arm)];
  const plain = new Map(
    arms.map(([arm, seeds]) => [arm, estimateAll(armStatistics(seeds, reference))]),
  );
  const normaliser = meanKid(plain.get("base") ?? {});
  const estimates = Object.fromEntries(
    [...plain].map(([arm, own]) => [arm, withKidTrends(own, normaliser)]),
  );

  const figures = Object.entries(estimates).flatMap(([arm, own]) =>
    Object.entries(own).map(([figure, found]) => ({
      arm,
      figure,
      scenes: found.scenes,
      estimate: found.value,
      ...bounds(found),
    })),
  );
  const bySeed = measured.flatMap((system) =>
    Object.entries(armStatistics([system], reference)).map(([figure, { scenes, of }]) => ({
      arm: system.arm,
      seed: system.seed,
      figure,
      estimate: of(everyScene(scenes)),
    })),
  );
  const asked = [...REQUIREMENTS, ...CONTROLS.map((against) => ({ figure: INTERACTION, against }))];
  const comparisons = asked.map(({ figure, against }) =>
    compare(figure, estimates[method], against, estimates[against]),
  );
  return { method, latent, figures, bySeed, comparisons, checks: checksOf(comparisons, figures) };
}

/** Outside the code, FID and KID from our descriptor are always called latent. */
export function publish<Row extends { figure: string }>(
  rows: readonly Row[],
  latent: boolean,
): Row[] {
  return rows.map((row) =>
    latent && /^(fid|kid)/.test(row.figure) ? { ...row, figure: `latent_${row.figure}` } : row,
  );
}

export function findingFiles({ latent, figures, bySeed, comparisons }: Findings) {
  const csv = <Row extends { figure: string }>(rows: readonly Row[]) =>
    toCsv(Object.keys(rows[0]), publish(rows, latent) as Record<string, string>[]);
  return {
    "figures.csv": csv(figures),
    "seeds.csv": csv(bySeed),
    "comparisons.csv": csv(comparisons),
  };
}

/** The checks again, from figures.csv and comparisons.csv alone. */
export function readChecks(read: (file: string) => string): { checks: Check[]; latent: boolean } {
  const value = (column: string, cell: string) => {
    if (["arm", "figure", "against"].includes(column)) return cell.replace(/^latent_/, "");
    return cell === NOT_APPLICABLE ? null : Number(cell);
  };
  const rows = <Row>(file: string) =>
    fromCsv(read(file)).map((row) => {
      const cells = Object.entries(row).map(([column, cell]) => [column, value(column, cell)]);
      return Object.fromEntries(cells) as Row;
    });
  return {
    checks: checksOf(rows<Comparison>("comparisons.csv"), rows<FigureRow>("figures.csv")),
    latent: read("comparisons.csv").includes("latent_fid"),
  };
}
