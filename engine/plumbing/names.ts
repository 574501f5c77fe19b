/** PyTorch's names are ours in snake case. */

/** `runningMean` to `running_mean`. In a dotted path, a part such as `LayerNorm` stays as it is. */
export function toSnakeCase(path: string): string {
  const convert = (part: string): string =>
    part.replace(/(?<=[a-z\d])[A-Z]+/g, (capitals) => `_${capitals.toLowerCase()}`);
  return path
    .split(".")
    .map((part) => (/^[a-z]/.test(part) ? convert(part) : part))
    .join(".");
}

/** `weight_decay` to `weightDecay`. */
export function toCamelCase(name: string): string {
  return name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
}
