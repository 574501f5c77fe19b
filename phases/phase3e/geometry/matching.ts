type Costs = readonly (readonly number[])[];

const FREE = -1;

export function cheapestAssignment(costs: Costs, columns: number): number[] {
  const start = columns;
  const rowPrice = new Array<number>(costs.length).fill(0);
  const columnPrice = new Array<number>(columns + 1).fill(0);
  const rowAt = new Array<number>(columns + 1).fill(FREE);

  for (let joining = 0; joining < costs.length; joining++) {
    const slack = new Array<number>(columns + 1).fill(Number.POSITIVE_INFINITY);
    const cameFrom = new Array<number>(columns + 1).fill(start);
    const reached = new Array<boolean>(columns + 1).fill(false);
    let column = start;
    rowAt[start] = joining;

    while (rowAt[column] !== FREE) {
      reached[column] = true;
      const row = rowAt[column];
      let nearest = FREE;
      for (let next = 0; next < columns; next++) {
        if (reached[next]) continue;
        const reduced = costs[row][next] - rowPrice[row] - columnPrice[next];
        if (reduced < slack[next]) {
          slack[next] = reduced;
          cameFrom[next] = column;
        }
        if (nearest === FREE || slack[next] < slack[nearest]) nearest = next;
      }
      const step = slack[nearest];
      for (let other = 0; other <= columns; other++) {
        if (reached[other]) {
          rowPrice[rowAt[other]] += step;
          columnPrice[other] -= step;
        } else slack[other] -= step;
      }
      column = nearest;
    }

    // The path ends at a free column: shift every row on it one step along.
    for (; column !== start; column = cameFrom[column]) rowAt[column] = rowAt[cameFrom[column]];
  }
  return rowAt;
}

/** That least total. There are no more rows than columns. */
export function cheapestMatching(costs: Costs, columns: number): number {
  const rowAt = cheapestAssignment(costs, columns);
  let total = 0;
  for (let column = 0; column < columns; column++) {
    if (rowAt[column] !== FREE) total += costs[rowAt[column]][column];
  }
  return total;
}
