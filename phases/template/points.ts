/** The data and the method. Replace them with your own. */
import { Generator } from "gaugelab/engine";

export type Point = { id: string; x: number; y: number };
export type Labelled = Point & { label: string };

const squaredDistance = (a: Point, x: number, y: number) =>
  (a.x - x) * (a.x - x) + (a.y - y) * (a.y - y);

export function drawPoints(seed: number, count: number): Labelled[] {
  const random = new Generator(seed);
  return Array.from({ length: count }, (_, i) => {
    const point = { id: `point ${i}`, x: random.uniform(), y: random.uniform() };
    return { ...point, label: squaredDistance(point, 0.5, 0.5) < 0.16 ? "inside" : "outside" };
  });
}

export function nearestLabel(examples: Labelled[], { x, y }: Point): string {
  const distance = (example: Point) => squaredDistance(example, x, y);
  return examples.reduce((best, next) => (distance(next) < distance(best) ? next : best)).label;
}
