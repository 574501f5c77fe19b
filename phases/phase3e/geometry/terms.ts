/** What the distance between two contexts is made of, for `inspect` and the report. */
import { ARMS, type Context, type Grid } from "../../arc/mod.ts";
import type { Figure } from "../../run/mod.ts";
import { THRESHOLDS } from "../settings.ts";
import { pairCosts } from "./distance.ts";
import { cheapestAssignment } from "./matching.ts";

/** Two grids that were compared, or an example that was left over, which has no parts. */
export interface Term {
  readonly name: string;
  readonly signature: Figure;
  readonly metadata: Figure;
  /** The mean of the two parts, or 1 for an example that was left over. */
  readonly distance: number;
  readonly weight: number;
}

/** The context distance is the sum of these terms' distances, each times its weight. */
export function distanceTerms(a: Context, b: Context): Term[] {
  const { signature_only, metadata_only, signature_palette } = ARMS;
  const [few, many] = [a, b].sort((x, y) => x.conditioning.length - y.conditioning.length);
  const costs = pairCosts(few, many, signature_palette.distance);
  const partners = cheapestAssignment(costs, many.conditioning.length);
  const weight = THRESHOLDS.conditioning_weight / many.conditioning.length;
  const term = (name: string, x: Grid, y: Grid, weight: number): Term => ({
    name,
    signature: signature_only.distance(x, y),
    metadata: metadata_only.distance(x, y),
    distance: signature_palette.distance(x, y),
    weight,
  });
  const examples = many.conditioning.flatMap((theirs, i) => {
    const name = `${many.taskId} example ${i + 1}`;
    const ours = few.conditioning[partners[i]];
    if (!ours)
      return { name: `${name}, left over`, signature: null, metadata: null, distance: 1, weight };
    return (["input", "output"] as const).map((side) =>
      term(
        `${name} with example ${partners[i] + 1}, ${side}s`,
        ours[side],
        theirs[side],
        weight / 2,
      ),
    );
  });
  return [term("queries", a.query, b.query, THRESHOLDS.query_weight), ...examples];
}
