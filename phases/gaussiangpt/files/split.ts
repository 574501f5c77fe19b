/** A split file: JSON that lists scenes under `train`, `validation` and `test`. */

import { z } from "zod";
import { InputError, readJson } from "../../run/mod.ts";
import { familyOf, type SceneFile } from "./scenes.ts";

const PARTS = ["train", "validation", "test"] as const;
/** Scenes by the part that they are in. */
export type Split = Record<(typeof PARTS)[number], SceneFile[]>;

const names = z.array(z.string()).default([]);
const splitFile = z.strictObject({ train: names, validation: names, test: names });

/**
 * Reads a split file. A name is a scene's id or the last part of it, with or without `.pt`, and
 * brings all augmented copies with it. Unnamed scenes are left out. Training scenes need not be in
 * the folder; the others must.
 */
export function readSplit(path: string, scenes: readonly SceneFile[]): Split {
  const lastPart = (name: string) => name.slice(name.lastIndexOf("/") + 1);
  const familyByName = new Map(scenes.map(({ id, family }) => [familyOf(id), family]));
  const byLastPart = Map.groupBy(familyByName.keys(), lastPart);

  const refusal = (cause: string) => new InputError(`${path}: ${cause}`);
  const listed = readJson(path, { schema: splitFile, limitMiB: 16 });
  const partOf = new Map<string, string>();
  for (const part of PARTS) {
    for (const name of listed[part]) {
      const wanted = familyOf(name.trim().replace(/\.pt$/i, ""));
      const [known, rival] = familyByName.has(wanted) ? [wanted] : (byLastPart.get(wanted) ?? []);
      if (rival) throw refusal(`${name} could be ${known} or ${rival}`);
      const family = familyByName.get(known);
      if (!family && part === "train") continue;
      if (!family) throw refusal(`the ${part} scene ${name} is not among the scenes`);
      const earlier = partOf.get(family) ?? part;
      if (earlier !== part)
        throw refusal(`${family}, or a copy, is in both ${earlier} and ${part}`);
      partOf.set(family, part);
    }
  }
  const [train, validation, test] = PARTS.map((part) =>
    scenes.filter(({ family }) => partOf.get(family) === part),
  );
  return { train, validation, test };
}
