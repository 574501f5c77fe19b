/** Numbers on their way to a result: finite, or plainly "not applicable". */
import { NumericalError } from "../errors.ts";

/** `null` is a figure that does not exist, such as a share of nothing. */
export type Figure = number | null;

/** How tables and pages show a figure that is `null`. */
export const NOT_APPLICABLE = "not applicable";

/** The value, if it is finite. Otherwise it stops the run with a message that opens with `what`. */
export function finite(value: number, what: string): number {
  if (!Number.isFinite(value)) throw new NumericalError(`${what} is ${value}, not a finite number`);
  return value;
}

/** A part's share of a whole, or `null` if the whole is 0. */
export function fraction(part: number, whole: number): Figure {
  return whole === 0 ? null : finite(part / whole, `the share ${part} of ${whole}`);
}

/** A figure to so many decimal places, or "not applicable". */
export function formatFigure(value: Figure, places = 3): string {
  return value === null ? NOT_APPLICABLE : finite(value, "a figure").toFixed(places);
}

/** A count with its noun, as in "1 task" and "2 tasks". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}
