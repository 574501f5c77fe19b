/** What makes two contexts near: the parts of their distance, and the patterns that they share. */
import {
  ARMS,
  type Context,
  compareText,
  type Grid,
  gridFigure,
  makeGrid,
  stencilBag,
} from "../../arc/mod.ts";
import {
  type Content,
  details,
  formatFigure,
  heldIn,
  html,
  paragraph,
  sideBySide,
  table,
  total,
} from "../../run/mod.ts";
import { pairCosts } from "../geometry/distance.ts";
import { gridsOf } from "../geometry/fingerprint.ts";
import { cheapestAssignment } from "../geometry/matching.ts";
import { THRESHOLDS } from "../settings.ts";
import { csv, FILES } from "./files.ts";

const PATTERNS = 3;
const PARTS = ["from_signature", "from_metadata", "from_left_over", "adds"] as const;

/** Two grids that were compared, or without them an example that was left over, which counts 1. */
function termOf(name: string, weight: number, grids?: [Grid, Grid]) {
  const [signature, metadata] = [ARMS.signature_only, ARMS.metadata_only].map((arm) =>
    grids ? arm.distance(...grids) : null,
  );
  const distance = grids ? ARMS.signature_palette.distance(...grids) : 1;
  return {
    name,
    signature,
    metadata,
    distance,
    weight,
    from_signature: (weight * (signature ?? 0)) / 2,
    from_metadata: (weight * (metadata ?? 0)) / 2,
    from_left_over: grids ? 0 : weight,
    adds: weight * distance,
  };
}

/** What these add is the distance between the two contexts. */
export function distanceTerms(a: Context, b: Context) {
  const [few, many] = [a, b].sort((x, y) => x.conditioning.length - y.conditioning.length);
  const costs = pairCosts(few, many, ARMS.signature_palette.distance);
  const partners = cheapestAssignment(costs, many.conditioning.length);
  const weight = THRESHOLDS.conditioning_weight / many.conditioning.length;
  const examples = many.conditioning.flatMap((theirs, i) => {
    const name = `${many.taskId} example ${i + 1}`;
    const ours = few.conditioning[partners[i]];
    if (!ours) return termOf(`${name}, left over`, weight);
    const both = `${name} with example ${partners[i] + 1}`;
    return [
      termOf(`${both}, inputs`, weight / 2, [ours.input, theirs.input]),
      termOf(`${both}, outputs`, weight / 2, [ours.output, theirs.output]),
    ];
  });
  return [termOf("queries", THRESHOLDS.query_weight, [a.query, b.query]), ...examples];
}

/** The share of a grid's coloured cells that have each 3×3 pattern, averaged over the grids shown. */
function patternShares(context: Context): Map<string, number> {
  const grids = gridsOf(context);
  const shares = new Map<string, number>();
  for (const bag of grids.map(stencilBag)) {
    for (const [pattern, { length }] of Map.groupBy(bag, (one) => one))
      shares.set(pattern, (shares.get(pattern) ?? 0) + length / bag.length / grids.length);
  }
  return shares;
}

export type Nearness = ReturnType<typeof nearness>;

export function nearness(a: Context, b: Context) {
  const terms = distanceTerms(a, b);
  const sums = PARTS.map((part) => [part, total(terms.map((term) => term[part]))]);
  const parts = Object.fromEntries(sums) as Record<(typeof PARTS)[number], number>;
  const whole = { name: "all", signature: null, metadata: null, weight: 1, ...parts };
  const theirs = patternShares(b);
  const patterns = [...patternShares(a)]
    .map(([pattern, share]) => ({ pattern, share, other_share: theirs.get(pattern) ?? 0 }))
    .filter(({ other_share }) => other_share > 0)
    .sort((x, y) => compareText(x.pattern, y.pattern))
    .sort((x, y) => y.share * y.other_share - x.share * x.other_share)
    .slice(0, PATTERNS);
  return { ids: { context_id: a.id, other_context_id: b.id }, terms, whole, patterns };
}

/** The figures behind each pair that is explained. */
export function nearnessTables(pairs: readonly Nearness[]): Record<string, string> {
  const terms = pairs.flatMap(({ ids, terms, whole }) =>
    [...terms, whole].map((row) => ({ ...ids, ...row })),
  );
  // Slashes between the rows, or a spreadsheet would read a number and drop its zeros.
  const inRows = (pattern: string) => pattern.replace(/(...)(...)(...)/, "$1/$2/$3");
  const patterns = pairs.flatMap(({ ids, patterns }) =>
    patterns.map((row) => ({ ...ids, ...row, pattern: inRows(row.pattern) })),
  );
  const ids = ["context_id", "other_context_id"];
  return {
    [FILES.terms]: csv(terms, [...ids, "name", "signature", "metadata", "weight", ...PARTS]),
    [FILES.patterns]: csv(patterns, [...ids, "pattern", "share", "other_share"]),
  };
}

export function explainNearness({ terms, whole, patterns }: Nearness): Content {
  const percent = (share: number) => `${formatFigure(100 * share, 0)}%`;
  const drawn = patterns.map(({ pattern, share, other_share }) =>
    gridFigure(
      `${percent(share)} and ${percent(other_share)}`,
      makeGrid({ height: 3, width: 3 }, (y, x) => Number(pattern[3 * y + x])),
    ),
  );
  return [
    html`<h4>What makes them near</h4>`,
    paragraph(
      `Of their distance, ${formatFigure(whole.from_signature)} comes from the signatures, and `,
      `${formatFigure(whole.from_metadata)} from sizes and colour counts. `,
      whole.from_left_over > 0 &&
        `Examples that have no partner add ${formatFigure(whole.from_left_over)}. `,
      patterns.length > 0 &&
        "Signatures are close when the same 3×3 patterns surround the coloured cells, in any " +
          "orientation and any colours. These are the commonest that both contexts have, each with " +
          "its share of the coloured cells in the first and in the second.",
    ),
    sideBySide(drawn),
    heldIn([FILES.terms, ...(patterns.length > 0 ? [FILES.patterns] : [])]),
    details(
      "The distance, grid by grid",
      paragraph("Each row adds the mean of its two distances, times its weight."),
      table(
        ["Grids compared", "By signature", "By size and colours", "Weight", "Adds"],
        terms.map((one) => [one.name, one.signature, one.metadata, one.weight, one.adds]),
      ),
    ),
  ];
}
