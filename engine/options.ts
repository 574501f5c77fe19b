/** Reading an object of options, so that a slip in one is never ignored in silence. */
import { distance } from "fastest-levenshtein";

const said = new Set<string>();

export function warnOnce(message: string): void {
  if (!said.has(message)) console.warn(`gaugelab: ${message}`);
  said.add(message);
}

/** What other libraries call our options, in lower case and without underscores. */
const OTHER_NAMES = new Map([
  ["learningrate", "lr"],
  ["epsilon", "eps"],
  ["beta1", "betas"],
  ["beta2", "betas"],
  ["maxnorm", "maxGradNorm"],
  ["mask", "attnMask"],
  ["causal", "isCausal"],
]);

function meantBy(key: string, names: string[]): string | undefined {
  const plain = key.toLowerCase().replaceAll("_", "");
  const slips = (name: string): number =>
    OTHER_NAMES.get(plain) === name ? 0 : distance(plain, name.toLowerCase());
  const [nearest] = names.toSorted((a, b) => slips(a) - slips(b));
  // One slip in three letters, and two at most.
  return slips(nearest) <= Math.min(2, nearest.length / 3) ? nearest : undefined;
}

/** `given`, filled in from `defaults`, which must name every option, if only as undefined. */
export function withDefaults<Given extends object, Defaults extends Record<keyof Given, unknown>>(
  op: string,
  given: Given,
  defaults: Defaults,
): { [Name in keyof Given]-?: Exclude<Given[Name], undefined> | Defaults[Name] } {
  if (typeof given !== "object" || Array.isArray(given) || "storage" in given) {
    throw new TypeError(`${op}: options go in an object, as in { ${Object.keys(defaults)[0]}: … }`);
  }
  const options: Record<string, unknown> = { ...defaults };
  for (const name in options) {
    const value = given[name as keyof Given];
    if (value !== undefined) options[name] = value;
  }
  // An instance of a class, such as a layer, may stand in for options and hold much else.
  for (const key of given.constructor === Object ? Object.keys(given) : []) {
    if (Object.hasOwn(defaults, key)) continue;
    const names = Object.keys(defaults);
    const meant = meantBy(key, names);
    if (meant && !(meant in given)) {
      throw new TypeError(`${op}: there is no option "${key}"; write "${meant}"`);
    }
    warnOnce(`${op} ignores "${key}". Its options are ${names.join(", ")}.`);
  }
  return options as never;
}
