import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../support/mod.ts";

/** Lowest first. The files at the root of chart/ lie below them all. */
const FOLDERS = [
  ".",
  "training",
  "gates",
  "outcomes",
  "control",
  "conclusions",
  "report",
  "commands",
];

test("the chart's folders import one way", () => {
  const chart = join(ROOT, "phases/chart");
  const levelOf = (file) => FOLDERS.indexOf(dirname(file));
  const files = [...new Bun.Glob("**/*.ts").scanSync(chart)];
  expect(new Set(files.map((file) => dirname(file)))).toEqual(new Set(FOLDERS));
  const upwards = files.flatMap((file) =>
    [...readFileSync(join(chart, file), "utf8").matchAll(/from "(\.[^"]+)"/g)]
      .filter(([, path]) => levelOf(join(dirname(file), path)) > levelOf(file))
      .map(([, path]) => `${file} imports ${path}`),
  );
  expect(upwards).toEqual([]);
});
