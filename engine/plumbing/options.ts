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

/** `given`, filled in from `defaults`, which must name every option, if only as undefined. */
export function withDefaults<Given extends object, Defaults extends Record<keyof Given, unknown>>(
  op: string,
  given: Given,
  defaults: Defaults,
): { [Name in keyof Given]-?: Exclude<Given[Name], undefined> | Defaults[Name] } {
  if (typeof given !== "object" || !given || Array.isArray(given) || "storage" in given) {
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
    warnOnce(`${op} ${key}`, `${op} ignores "${key}". Its options are ${names.join(", ")}.`);
  }
  return options as never;
}

/** PyTorch also takes a list's items one by one. Here all but the first would be lost. */
export function checkList<T>(op: string, list: readonly T[], example = "[2, 3]"): readonly T[] {
  if (typeof list?.every === "function") return list;
  throw new TypeError(`${op} takes a list in brackets, as in ${op}(${example})`);
}
