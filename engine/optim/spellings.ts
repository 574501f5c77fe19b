/** `optimizer.lr = 0.1` would make a new field, which no step reads. */
import { refuseNames } from "../plumbing/refusals.ts";

/** Points from each option's bare name, and from PyTorch's groups, to `options`. */
export function pointToOptions(kind: { prototype: object }, defaults: object): void {
  refuseNames(kind.prototype, "An optimiser", {
    ...Object.fromEntries(Object.keys(defaults).map((name) => [name, `options.${name}`])),
    paramGroups: "options.lr",
    param_groups: "options.lr",
  });
}
