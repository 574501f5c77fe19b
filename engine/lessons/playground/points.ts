/** Points of two colours, in the square from -1 to 1. */
import { type Generator, portable } from "gaugelab/engine";

export interface Point {
  x: number;
  y: number;
  /** 1 for orange, and 0 for blue. */
  label: number;
}

/** From a label and two numbers between 0 and 1, to a distance from the centre and an angle. */
const PATTERNS = {
  spirals: (label: number, u: number) => [0.1 + 0.8 * u, 8 * u + Math.PI * label],
  rings: (label: number, u: number, v: number) => [
    0.55 * label + 0.35 * Math.sqrt(u),
    2 * Math.PI * v,
  ],
  corners: (label: number, u: number, v: number) => [
    (u < 0.5 ? -1 : 1) * (0.2 + 1.4 * (u % 0.5)),
    (Math.PI / 2) * (label + 0.1 + 0.8 * v),
  ],
};

export type Pattern = keyof typeof PATTERNS;

export function drawPoints(pattern: Pattern, random: Generator): Point[] {
  return Array.from({ length: 300 }, (_, i) => {
    const label = i % 2;
    const [radius, angle] = PATTERNS[pattern](label, random.uniform(), random.uniform());
    const [x, y] = [portable.cos, portable.sin].map(
      (f) => radius * f(angle) + 0.015 * random.normal(),
    );
    return { x, y, label };
  });
}
