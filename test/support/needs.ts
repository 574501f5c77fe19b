/** Tests that need outside data or programs skip where those are missing. .ci/run fails on any skip. */
import { test } from "bun:test";
import { existsSync } from "node:fs";
import { resolve } from "node:path";

/** `needs(found, "a Vulkan driver")("name", body)` is `test` if `found`, and otherwise says why not. */
export function needs(found: unknown, what: string) {
  return (name: string, body: () => unknown) =>
    found
      ? test(name, async () => void (await body()))
      : test.skip(`${name} (needs ${what})`, () => {});
}

function folderFrom(variable: string) {
  const path = process.env[variable];
  return path && existsSync(path) ? resolve(path) : "";
}

export const ARC_DATA = folderFrom("ARC_DATA");
export const GAUSSIANGPT_GOLDEN = folderFrom("GAUSSIANGPT_GOLDEN");

export const testWithArc = needs(ARC_DATA, "ARC_DATA, the ARC-AGI-2 training tasks");
export const testWithGolden = needs(GAUSSIANGPT_GOLDEN, "GAUSSIANGPT_GOLDEN, the golden files");

export function testWithPrograms(...programs: string[]) {
  const missing = programs.filter((program) => !Bun.which(program));
  return needs(missing.length === 0, `${missing.join(" and ")} on the PATH`);
}
