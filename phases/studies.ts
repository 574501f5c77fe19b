/** The studies that the `gaugelab` command offers, and that `verify` may load. */
import { join } from "node:path";
import { InputError, type Study } from "./run/mod.ts";

export const STUDIES = [
  "phase3e",
  "phase3d",
  "phase3d-color-rule",
  "phase3d-mask-target",
  "chart",
  "solve",
  "branch-e",
];

export function scriptOf(name: string): string {
  return join(import.meta.dir, `${name}.ts`);
}

export async function loadStudy(script: string): Promise<Study> {
  const { default: study } = await import(script);
  if (!study?.plan) throw new InputError(`${script} has no study as its default export`);
  return study;
}
