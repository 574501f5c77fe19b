/** What users kept of each release. fixtures/released.ts made these files with that release's code. */
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ROOT, tempFolder } from "../support/mod.ts";
import { faultsOf } from "./verifying.ts";

const FIRST = [
  "phase3e",
  "phase3d",
  "phase3d-color-rule",
  "phase3d-mask-target",
  "chart",
  "audit",
  "generate",
];

/** By commit. `mine` is a study that `gaugelab new` wrote. */
export const STORED = {
  "71a4e10": FIRST,
  fa5a25a: [...FIRST, "locality", "control", "solve", "branch-e", "mine"],
};

export const EACH_STORED = Object.entries(STORED).flatMap(([commit, names]) =>
  names.map((name) => [name, commit]),
);

/** A user's folder, in which gaugelab has since been upgraded to today's. */
export async function unpacked(commit) {
  const folder = tempFolder();
  const packed = readFileSync(join(ROOT, `fixtures/released-${commit}.tar.zst`));
  await new Bun.Archive(Bun.zstdDecompressSync(packed)).extract(folder);
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(ROOT, join(folder, "node_modules/gaugelab"));
  return folder;
}

/** To stay small, the fixtures leave out trained weights. */
export const storedFaults = (verification) =>
  faultsOf(verification).filter(
    (fault) => !/^checkpoints\/\w+\.safetensors .*is missing$/.test(fault),
  );
