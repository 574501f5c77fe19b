/** Digests that tell whether some tasks are the registered ones. */
import { compareText } from "../task.ts";

/** The version of ARC-AGI-2 that the protocols were registered on. */
export const PINNED = {
  commit: "f3283f727488ad98fe575ea6a5ac981e4a188e49",
  /** `dataDigest` of the 36 registered tasks. */
  registeredDigest: "5d060779bae2608230bb7b2d491ee96a93132cb4f47fa12c19a9414cae4c8ec8",
  /** `dataDigest` of all 1,000 training tasks. */
  trainingDigest: "099379a11db22b1b3643936843797206c42274c9bc08b247a4a334ddc89513e8",
};

/** One digest for many tasks, from each id and `taskDigest`, in any order. */
export function dataDigest(taskDigests: Iterable<[id: string, digest: string]>): string {
  const sorted = [...taskDigests].sort(([a], [b]) => compareText(a, b));
  return Bun.SHA256.hash(JSON.stringify(sorted), "hex");
}
