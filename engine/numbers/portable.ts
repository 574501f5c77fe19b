/**
 * Float64 functions with the same bits on every platform, which JavaScript does not promise of
 * `Math`'s. They use only +, -, × and ÷, and are good to a few units in the last place.
 */

/** Constants in parts whose leading ones have few bits, so that whole multiples are exact. */
const LN2 = [0.6931471803691238, 1.9082149292705877e-10];
const HALF_PI = [1.5707963267341256, 6.077100506303966e-11, 2.0222662487959506e-21];

const bits = new DataView(new ArrayBuffer(8));

/** Doubling is exact, so these are the powers of 2 from 2⁻¹⁰²² on. */
const POWERS = new Float64Array(2046).fill(2.2250738585072014e-308);
for (let i = 1; i < POWERS.length; i++) POWERS[i] = 2 * POWERS[i - 1];

/** 2ⁿ for a whole n from -1022 to 1023. */
const twoToThe = (n: number): number => POWERS[n + 1022];

/** eʳ - 1 by its Taylor series, for r within ln(2) / 2 of 0. */
function expMinusOne(r: number): number {
  let sum = 0;
  for (let k = 14; k > 0; k--) sum = (1 + sum) * (r / k);
  return sum;
}

/** eˣ. */
export function exp(x: number): number {
  if (x < -746) return 0;
  if (x > 710) return Infinity;
  const n = Math.round(x * Math.LOG2E);
  const half = n >> 1;
  return (1 + expMinusOne(x - n * LN2[0] - n * LN2[1])) * twoToThe(half) * twoToThe(n - half);
}

/** 2/23, 2/21, … 2/1: the series of 2·artanh(s) / s in s², from its last term. */
const ARTANH = Float64Array.from({ length: 12 }, (_, i) => 2 / (23 - 2 * i));

/** ln(1 + u) as 2·artanh(u / (2 + u)), for 1 + u within a factor √2 of 1. */
function logNearOne(u: number): number {
  const s = u / (2 + u);
  let sum = 0;
  for (let i = 0; i < ARTANH.length; i++) sum = sum * (s * s) + ARTANH[i];
  return s * sum;
}

/** The natural logarithm. */
export function log(x: number): number {
  if (!(x > 0)) return x === 0 ? -Infinity : NaN;
  if (x === Infinity) return x;
  const shift = x < 1 ? 64 : -64; // Away from both ends of the float range.
  const scaled = x * twoToThe(shift);
  bits.setFloat64(0, scaled * Math.SQRT2);
  const exponent = (bits.getUint32(0) >>> 20) - 1023;
  const n = exponent - shift;
  return n * LN2[0] + (logNearOne(scaled * twoToThe(-exponent) - 1) + n * LN2[1]);
}

/** ln(1 + x), accurate near 0. */
export function log1p(x: number): number {
  return Math.abs(x) < 0.25 ? logNearOne(x) : log(1 + x);
}

/** Whole exponents go by repeated squaring, so small whole results are exact. */
export function pow(base: number, exponent: number): number {
  if (!Number.isInteger(exponent)) return exp(exponent * log(base));
  let result = 1;
  for (let n = Math.abs(exponent), square = base; n > 0; n = Math.floor(n / 2)) {
    if (n % 2 === 1) result *= square;
    square *= square;
  }
  return exponent < 0 ? 1 / result : result;
}

/** The hyperbolic tangent. */
export function tanh(x: number): number {
  if (Math.abs(x) > 20) return Math.sign(x);
  const grown = Math.abs(x) < 0.17 ? expMinusOne(2 * x) : exp(2 * x) - 1;
  return grown / (grown + 2);
}

/** x as n·π/2 + r, with r small. Up to 2²⁰, n times the leading parts of π/2 is exact. */
function quarterTurns(x: number): [n: number, r: number] {
  const n = Math.round(x / (Math.PI / 2));
  if (Math.abs(n) > 1048576 && Number.isFinite(n)) return exactQuarterTurns(x);
  return [n, x - n * HALF_PI[0] - n * HALF_PI[1] - n * HALF_PI[2]];
}

/** Bits after the point: enough to leave over 100 good ones in r, for the largest float. */
const PLACES = 1200n;
let exactHalfPi: bigint | undefined;

/** arctan(1 / k) by its Taylor series, in fixed point. */
function arctanOfOneOver(k: bigint): bigint {
  let sum = 0n;
  for (let power = (1n << PLACES) / k, odd = 1n; power !== 0n; power /= -k * k, odd += 2n) {
    sum += power / odd;
  }
  return sum;
}

/** The same in whole-number arithmetic, with n taken modulo 4. */
function exactQuarterTurns(x: number): [n: number, r: number] {
  exactHalfPi ??= 8n * arctanOfOneOver(5n) - 2n * arctanOfOneOver(239n); // Machin's formula.
  const fraction = BigInt((x % 1) * twoToThe(32)); // A float this large has no further bits.
  const fixed = (BigInt(Math.trunc(x)) << PLACES) + (fraction << (PLACES - 32n));
  const n = (2n * fixed + (x < 0 ? -exactHalfPi : exactHalfPi)) / (2n * exactHalfPi);
  return [Number(n & 3n), Number((fixed - n * exactHalfPi) >> (PLACES - 128n)) * twoToThe(-128)];
}

/** sin(x + quarters·π/2). */
function turn(x: number, quarters: number): number {
  const [n, r] = quarterTurns(x);
  const quadrant = (n + quarters) & 3;
  const isSine = quadrant % 2 === 0;
  let sum = 1;
  for (let k = isSine ? 19 : 18; k > 1; k -= 2) sum = 1 - (sum * r * r) / (k * (k - 1));
  return (quadrant < 2 ? sum : -sum) * (isSine ? r : 1);
}

/** The sine of an angle in radians. */
export function sin(x: number): number {
  return turn(x, 0);
}

/** The cosine of an angle in radians. */
export function cos(x: number): number {
  return turn(x, 1);
}
