/** The source study's labels and expanded register. They are not ours to keep in the repository. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { ARC_DATA, needs } from "../support/mod.ts";

export const PUBLISHED_ORACLE = resolve(
  process.env.PUBLISHED_ORACLE || resolve(ARC_DATA, "../../reference/published-oracle"),
);

export const testWithPublished = needs(
  ARC_DATA && existsSync(PUBLISHED_ORACLE),
  "ARC_DATA, and PUBLISHED_ORACLE, the folder of the source's labels",
);
