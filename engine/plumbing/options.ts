/** Reading a caller's options and lists, so that a slip in one is never ignored in silence. */
import { distance } from "fastest-levenshtein";

const said = new Set<string>();

export function warnOnce(topic: string, message: string): void {
  if (!said.has(topic)) console.warn(`gaugelab: ${message}`);
  said.add(topic);
}

/** What other libraries call our options, in lower case and without underscores. */
const OTHER_NAMES = new Map([
  ["learningrate", "lr"],
  ["epsilon", "eps"],
  ["beta1", "betas"],
  ["beta2", "betas"],
  ["maxnorm", "maxGradNorm"],
  ["causal", "isCausal"],
]);

function meantBy(key: string, names: string[]): string | undefined {
  const plain = key.toLowerCase().replaceAll("_", "");
  // One slip, or two in a long name. With another first letter it is another word: height, weight.
  const isNear = (name: string): boolean =>
    name[0] === plain[0] &&
    distance(plain, name) <= (name.length < 3 ? 0 : name.length < 8 ? 1 : 2);
  return names.find((name) => OTHER_NAMES.get(plain) === name || isNear(name.toLowerCase()));
}

/**
 * `given`, filled in from `defaults`, which must name every option, if only as undefined. Any other
 * option is refused. Null, like PyTorch's None, asks for the default.
 */
export function withDefaults<Given extends object, Defaults extends Record<keyof Given, unknown>>(
  op: string,
  given: Given,
  defaults: Defaults,
): { [Name in keyof Given]-?: NonNullable<Given[Name]> | Defaults[Name] } {
  if (typeof given !== "object" || !given || Array.isArray(given) || "storage" in given) {
    throw new TypeError(`${op}: options go in an object, as in { ${Object.keys(defaults)[0]}: … }`);
  }
  const options: Record<string, unknown> = { ...defaults };
  for (const name in options) options[name] = given[name as keyof Given] ?? options[name];
  const unknown = Object.keys(given).find((key) => !Object.hasOwn(defaults, key));
  if (unknown === undefined) return options as never;
  const names = Object.keys(defaults);
  const meant = meantBy(unknown, names);
  const advice = meant ? `write "${meant}"` : `the options are ${names.join(", ")}`;
  throw new TypeError(`${op}: there is no option "${unknown}"; ${advice}`);
}

interface Bounds {
  least?: number;
  above?: number;
  most?: number;
  below?: number;
}

const BOUND_WORDS = { least: "at least", above: "above", most: "at most", below: "below" };

/** Refuses anything but a finite number within `bounds`. */
export function checkNumber(op: string, name: string, value: number, bounds: Bounds): number {
  const { least = -Infinity, above = -Infinity, most = Infinity, below = Infinity } = bounds;
  const fits = value >= least && value > above && value <= most && value < below;
  if (typeof value === "number" && fits) return value;
  const limits = Object.entries(bounds).map(
    ([key, n]) => `${BOUND_WORDS[key as keyof Bounds]} ${n}`,
  );
  const found = typeof value === "number" ? value : JSON.stringify(value);
  throw new RangeError(`${op}: ${name} must be a number ${limits.join(" and ")}, not ${found}`);
}

/** `checkNumber` for each of several options that may not be negative. */
export function checkAtLeastZero(op: string, options: Record<string, number>): void {
  for (const [name, value] of Object.entries(options)) checkNumber(op, name, value, { least: 0 });
}

/** Refuses anything but one of `choices`. */
export function checkChoice(op: string, name: string, value: string, choices: string[]): void {
  if (choices.includes(value)) return;
  throw new RangeError(`${op}: ${name} must be one of "${choices.join('", "')}", not "${value}"`);
}

/** PyTorch also takes a list's items one by one. Here all but the first would be lost. */
export function checkList<T>(op: string, list: readonly T[], example = "[2, 3]"): readonly T[] {
  if (typeof list?.every === "function") return list;
  throw new TypeError(`${op} takes a list in brackets, as in ${op}(${example})`);
}
