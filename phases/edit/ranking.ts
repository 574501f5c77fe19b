/** Selection with tie-breaks, which every stage of the pipeline needs. */

/** Criteria in order of importance. Lower wins, so negate those where higher is better. */
type Criteria = readonly (number | string)[];

function compare(a: Criteria, b: Criteria): number {
  const first = a.findIndex((value, index) => value !== b[index]);
  if (first === -1) return 0;
  return a[first] < b[first] ? -1 : 1;
}

/** Best first. Items that tie on every criterion keep their order. */
export function rankBy<T>(items: readonly T[], criteria: (item: T) => Criteria): T[] {
  return items
    .map((item) => ({ item, criteria: criteria(item) }))
    .sort((a, b) => compare(a.criteria, b.criteria))
    .map(({ item }) => item);
}
