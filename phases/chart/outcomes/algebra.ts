/** The float64 linear algebra behind the Fréchet distance. */

export type Vector = readonly number[] | Float64Array;

export function dot(a: Vector, b: Vector): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

export function squaredDistance(a: Vector, b: Vector): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

export function centroid(rows: readonly Vector[]): Float64Array {
  const sum = new Float64Array(rows[0].length);
  for (const row of rows) for (let i = 0; i < sum.length; i++) sum[i] += row[i];
  return sum.map((value) => value / rows.length);
}

export function centred(rows: readonly Vector[]): Float64Array[] {
  const centre = centroid(rows);
  return rows.map((row) => centre.map((value, i) => row[i] - value));
}

export function covariance(rows: readonly Vector[]): Float64Array[] {
  const centre = centroid(rows);
  const columns = Array.from(centre, (value, i) => rows.map((row) => row[i] - value));
  const matrix = columns.map(() => new Float64Array(columns.length));
  for (let i = 0; i < columns.length; i++) {
    for (let j = 0; j <= i; j++) {
      matrix[i][j] = matrix[j][i] = dot(columns[i], columns[j]) / (rows.length - 1);
    }
  }
  return matrix;
}

/** The same rows in an orthonormal basis of their span, which keeps every dot product. */
export function inOwnSpan(rows: readonly Vector[]): number[][] {
  const residuals = rows.map((row) => Float64Array.from(row));
  const negligible = 1e-20 * Math.max(...rows.map((row) => dot(row, row)));
  const coordinates = rows.map((): number[] => []);
  for (let rank = 0; rank < rows.length; rank++) {
    const longest = residuals.reduce((a, b) => (dot(b, b) > dot(a, a) ? b : a));
    const squared = dot(longest, longest);
    if (squared <= negligible) break;
    const axis = longest.map((value) => value / Math.sqrt(squared));
    for (const [i, residual] of residuals.entries()) {
      const along = dot(residual, axis);
      coordinates[i].push(along);
      for (let k = 0; k < axis.length; k++) residual[k] -= along * axis[k];
    }
  }
  return coordinates;
}

/** Householder reflections, in place: the diagonal and off-diagonal of a similar matrix. */
function tridiagonalise(matrix: Float64Array[]): [number[], number[]] {
  const size = matrix.length;
  const off: number[] = [];
  for (let k = 0; k < size - 1; k++) {
    const normal = matrix[k].slice().fill(0, 0, k + 1);
    const length = Math.sqrt(dot(normal, normal));
    off.push(normal[k + 1] > 0 ? -length : length);
    normal[k + 1] -= off[k];
    const half = dot(normal, normal) / 2;
    if (half === 0) continue;
    const image = normal.map((_, i) => (i > k ? dot(matrix[i], normal) / half : 0));
    const overlap = dot(normal, image) / (2 * half);
    const update = image.map((value, i) => value - overlap * normal[i]);
    for (let i = k + 1; i < size; i++) {
      for (let j = k + 1; j < size; j++)
        matrix[i][j] -= normal[i] * update[j] + update[i] * normal[j];
    }
  }
  return [matrix.map((row, i) => row[i]), off];
}

/** Of a symmetric matrix, which is overwritten: QR steps with Wilkinson's shift. */
export function eigenvalues(matrix: Float64Array[]): number[] {
  const [diagonal, off] = tridiagonalise(matrix);
  const negligible = Number.EPSILON * Math.max(...[...diagonal, ...off].map(Math.abs));
  for (let last = diagonal.length - 1; last > 0; last--) {
    while (Math.abs(off[last - 1]) > negligible) {
      let first = last - 1;
      while (first > 0 && Math.abs(off[first - 1]) > negligible) first--;
      qrStep(diagonal, off, first, last);
    }
  }
  return diagonal;
}

/** Chases one bulge down the block from `first` to `last` with Givens rotations. */
function qrStep(diagonal: number[], off: number[], first: number, last: number): void {
  const gap = (diagonal[last - 1] - diagonal[last]) / 2;
  const coupling = off[last - 1] * off[last - 1];
  const root = Math.sqrt(gap * gap + coupling);
  const shift = diagonal[last] - coupling / (gap + (gap < 0 ? -root : root));
  let [lead, bulge] = [diagonal[first] - shift, off[first]];
  for (let k = first; k < last; k++) {
    const length = Math.sqrt(lead * lead + bulge * bulge);
    const [cos, sin] = length > 0 ? [lead / length, bulge / length] : [1, 0];
    if (k > first) off[k - 1] = length;
    const [a, b, c] = [diagonal[k], off[k], diagonal[k + 1]];
    diagonal[k] = cos * cos * a + 2 * cos * sin * b + sin * sin * c;
    diagonal[k + 1] = a + c - diagonal[k];
    off[k] = cos * sin * (c - a) + (cos * cos - sin * sin) * b;
    if (k + 1 < last) {
      [lead, bulge] = [off[k], sin * off[k + 1]];
      off[k + 1] *= cos;
    }
  }
}
