// The guide's examples run, and it has not fallen behind the code.
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, start } from "../support/mod.ts";

const read = (file) => readFileSync(join(ROOT, "engine", file), "utf8");
const lengthOf = (file) => read(file).split("\n").length - 1;
const guide = read("README.md");

const examples = [...guide.matchAll(/^```ts\n(.*?)^```/gms)].map(([, code]) => code);
const lessons = [...new Bun.Glob("lessons/*.ts").scanSync(join(ROOT, "engine"))].sort();

test("the guide has its examples, and lists every lesson", () => {
  expect([examples.length, lessons.length]).toEqual([4, 9]);
  for (const lesson of lessons) expect(guide).toContain(`](${lesson})`);
});

test.each(examples)("the guide's example %# runs", async (code) => {
  expect(code).toContain("assert.");
  const outcome = await start([process.execPath, "-e", code], { cwd: ROOT }).finished;
  expect(outcome).toMatchObject({ code: 0, stderr: "" });
});

test.each(lessons)("%s is short, and ends in an exercise", (lesson) => {
  expect(lengthOf(lesson)).toBeLessThan(120);
  expect(read(lesson)).toMatch(/assert.*\n\/\/ Exercise: [^\n]*(\n\/\/ [^\n]*)*\n$/s);
});

test("the core, as the guide lists it, is under 1,200 lines", () => {
  const table = guide.slice(guide.indexOf("## Reading the source"), guide.indexOf("Those are"));
  const files = table.match(/[\w/-]+\.ts/g);
  expect(files.slice(0, 2)).toEqual(["tensor.ts", "autodiff.ts"]);
  expect(Math.sumPrecise(files.map(lengthOf))).toBeLessThan(1200);
});
