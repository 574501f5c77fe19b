/** A gate holds one figure to a threshold that was fixed before the run. */
import { type Figure, finite, NOT_APPLICABLE } from "./figures.ts";
import type { Interval } from "./intervals.ts";

/** What a figure must be. Every bound that is given must hold. */
export interface Threshold {
  at_least?: number;
  at_most?: number;
  above?: number;
  below?: number;
  /** The figure's whole interval lies above this. */
  interval_above?: number;
  /** The figure's whole interval lies below this. */
  interval_below?: number;
}

/** A gate that is not applicable had nothing to judge, or too little: it neither passes nor fails. */
export type GateStatus = "pass" | "fail" | typeof NOT_APPLICABLE;

/** A judged figure. It is plain JSON: the terminal, receipt, report and `verify` all show it. */
export interface Gate {
  name: string;
  /** A heading, where a protocol joins several figures under one name. */
  group?: string;
  figure: Figure | Interval;
  threshold: Threshold;
  status: GateStatus;
  /** What was found and what was required, for a reader who does not know the protocol. */
  sentence: string;
}

export interface GateQuestion extends Pick<Gate, "name" | "group" | "figure" | "threshold"> {
  /** What the figure measures, as the start of a sentence: "The share of tasks solved". */
  subject: string;
  /** Why the figure cannot be judged, if it cannot: "there are only 3 scenes". */
  unless?: string | false | null;
}

const NO_INTERVAL = "the data are too few, or too much alike, to give it an interval";

const BOUNDS: Record<keyof Threshold, { words: string; holds(x: Interval, to: number): boolean }> =
  {
    at_least: { words: "at least", holds: (x, bound) => x.estimate >= bound },
    at_most: { words: "at most", holds: (x, bound) => x.estimate <= bound },
    above: { words: "above", holds: (x, bound) => x.estimate > bound },
    below: { words: "below", holds: (x, bound) => x.estimate < bound },
    interval_above: { words: "above", holds: (x, bound) => x.low > bound },
    interval_below: { words: "below", holds: (x, bound) => x.high < bound },
  };

function boundsOf(threshold: Threshold) {
  const given = Object.entries(threshold).filter(([, bound]) => bound !== undefined);
  if (given.length === 0 || given.some(([kind]) => !Object.hasOwn(BOUNDS, kind))) {
    throw new RangeError(`a threshold takes one or more of: ${Object.keys(BOUNDS).join(", ")}`);
  }
  return given as [keyof Threshold, number][];
}

function meets(figure: Interval, threshold: Threshold): boolean {
  return boundsOf(threshold).every(([kind, bound]) => BOUNDS[kind].holds(figure, bound));
}

/** To this many significant digits, but never past the decimal point. */
function round(value: number, digits: number): number {
  finite(value, "a gate's figure or threshold");
  const wholeDigits = Math.abs(value).toFixed(0).length;
  return Number(value.toPrecision(Math.max(digits, wholeDigits)));
}

/** The figure and its bounds to three digits, or as many more as it takes to show the outcome. */
function shorten(figure: Interval, threshold: Threshold, digits = 3): [Interval, Threshold] {
  const [shown, bounds] = [Object.entries(figure), boundsOf(threshold)].map((entries) =>
    Object.fromEntries(entries.map(([key, value]) => [key, round(value, digits)])),
  ) as [Interval & Record<string, number>, Threshold];
  const isFaithful = meets(shown, bounds) === meets(figure, threshold);
  return isFaithful ? [shown, bounds] : shorten(figure, threshold, digits + 1);
}

function demand(threshold: Threshold): string {
  const demands = boundsOf(threshold).map(([kind, bound]) => {
    const whose = kind.startsWith("interval") ? "its whole interval" : "it";
    return `${whose} must be ${BOUNDS[kind].words} ${bound}`;
  });
  return `To pass, ${demands.join(" and ")}.`;
}

/**
 * Judges a figure, which may have an interval. A figure that is `null` is not applicable.
 *
 *     gate({ name: "error", subject: "The error rate", figure: 0.3, threshold: { at_most: 0.2 } });
 *     // status "fail", sentence "The error rate is 0.3. To pass, it must be at most 0.2."
 */
export function gate({ name, group, subject, figure, threshold, unless }: GateQuestion): Gate {
  const needsInterval = (threshold.interval_above ?? threshold.interval_below) !== undefined;
  const judged = (status: GateStatus, sentence: string): Gate => {
    return { name, ...(group && { group }), figure, threshold, status, sentence };
  };
  if (figure === null) {
    const reason = unless || (needsInterval ? NO_INTERVAL : "there is nothing to measure it on");
    return judged(NOT_APPLICABLE, `${subject} is not judged, because ${reason}.`);
  }
  const isPoint = typeof figure === "number";
  if (isPoint && needsInterval) {
    throw new RangeError(`the threshold of ${name} needs a figure with an interval`);
  }
  const { estimate, low, high } = isPoint
    ? { estimate: figure, low: figure, high: figure }
    : figure;
  const [shown, bounds] = shorten({ estimate, low, high }, threshold);
  const why =
    !isPoint && figure.few ? `, which is wide because it rests on only ${figure.few}` : "";
  const range = isPoint ? "" : ` (interval ${shown.low} to ${shown.high}${why})`;
  const found = `${subject} is ${shown.estimate}${range}`;
  if (unless) return judged(NOT_APPLICABLE, `${found}, but it is not judged, because ${unless}.`);
  return judged(meets(shown, bounds) ? "pass" : "fail", `${found}. ${demand(bounds)}`);
}

/** Several gates as one: it fails if any does, and is not applicable only if none applies. */
export function jointStatus(gates: readonly Pick<Gate, "status">[]): GateStatus {
  const any = (status: GateStatus) => gates.some((one) => one.status === status);
  return (["fail", "pass"] as const).find(any) ?? NOT_APPLICABLE;
}
