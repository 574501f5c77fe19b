// The guide, the lessons, the page and the reference: each runs, and none has fallen behind.
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as engine from "../../engine/mod.ts";
import * as ops from "../../engine/ops/mod.ts";
import { startBrowser, testWithChromium } from "../support/browser.ts";
import { ROOT, readJson, runScript, start, tempFolder } from "../support/mod.ts";

const read = (file) => readFileSync(join(ROOT, "engine", file), "utf8");
const lengthOf = (file) => read(file).split("\n").length - 1;
const guide = read("README.md");

const examples = [...guide.matchAll(/^```ts\n(.*?)^```/gms)].map(([, code]) => code);
const lessons = [...new Bun.Glob("lessons/*.ts").scanSync(join(ROOT, "engine"))].sort();

test("the guide has its examples, and lists every lesson", () => {
  expect([examples.length, lessons.length]).toEqual([4, 8]);
  for (const lesson of lessons) expect(guide).toContain(`](${lesson})`);
});

test.each(examples)("the guide's example %# runs", async (code) => {
  expect(code).toContain("assert.");
  const outcome = await start([process.execPath, "-e", code], { cwd: ROOT }).finished;
  expect(outcome).toMatchObject({ code: 0, stderr: "" });
});

test.each(lessons)("%s is short, ends in an exercise, and runs", async (lesson) => {
  expect(lengthOf(lesson)).toBeLessThan(120);
  expect(read(lesson)).toMatch(/assert.*\n\/\/ Exercise: [^\n]*(\n\/\/ [^\n]*)*\n$/s);
  expect(await runScript(`engine/${lesson}`)).toMatchObject({ code: 0, stderr: "" });
});

test("the core, as the guide lists it, is under 1,200 lines", () => {
  const table = guide.slice(guide.indexOf("## Reading the source"), guide.indexOf("Those are"));
  const files = table.match(/[\w/-]+\.ts/g);
  expect(files.slice(0, 2)).toEqual(["tensor.ts", "autodiff.ts"]);
  expect(Math.sumPrecise(files.map(lengthOf))).toBeLessThan(1200);
});

test("the table of PyTorch's names has every op, layer and optimiser", () => {
  const ourColumn = read("PYTORCH.md").replace(/^\|.*? \| /gm, "");
  const isKind = ([, { prototype }]) =>
    [engine.Module, engine.Optimizer, engine.LambdaLR].some((Base) => prototype instanceof Base);
  const classes = Object.entries(engine).filter(isKind);
  const words = ourColumn.match(/\w+/g);
  const names = [...Object.keys(ops), ...classes.map(([name]) => name)];
  expect(names.filter((name) => !words.includes(name))).toEqual([]);
});

const run = (...args) => start([process.execPath, "run", ...args], { cwd: ROOT }).finished;

test("every export has a doc comment, and a page in the reference", async () => {
  const out = tempFolder();
  expect(await run("docs", "--out", out, "--json", join(out, "api.json"))).toMatchObject({
    code: 0,
  });
  const isPublic = ({ flags }) => !flags.isInherited && !flags.isProtected;
  const [NAMESPACE, CLASS, METHOD] = [4, 128, 2048]; // TypeDoc's kinds.
  const uncommented = ({ name, kind, comment, signatures, children = [] }) => {
    if (kind === NAMESPACE) return children.flatMap(uncommented);
    const methods =
      kind === CLASS && name !== "Expr" ? children.filter((each) => each.kind === METHOD) : [];
    const own = comment || signatures?.every((each) => each.comment) ? [] : [name];
    return [...own, ...methods.filter(isPublic).flatMap(uncommented)];
  };
  const { children } = readJson(out, "api.json");
  expect(children.map(({ name }) => name)).toEqual(expect.arrayContaining(Object.keys(engine)));
  expect(children.flatMap(uncommented)).toEqual([]);
  expect(readFileSync(join(out, "functions/conv2d.html"), "utf8")).toContain("Slides filters");
  expect(readFileSync(join(out, "index.html"), "utf8")).toContain("max_pool2d");
});

testWithChromium("the page trains from a file, draws, and follows its controls", async () => {
  expect((await run("build:playground")).code).toBe(0);
  const { href } = Bun.pathToFileURL(join(ROOT, "engine/lessons/playground/index.html"));
  await using browser = await startBrowser();
  await using tab = await browser.visit(href, 380);
  const find = (selector) => `document.querySelector("${selector}")`;
  const choose = (name, value) =>
    tab.evaluate(`document.forms[0].${name}.value = "${value}";
      document.forms[0].dispatchEvent(new Event("change"))`);

  await choose("points", "rings");
  await tab.waitFor(`/loss 0.0.* 100% right/.test(${find("#status")}.textContent)`);
  // The middle column of pixels, from the top edge to the centre: orange outside, and blue inside.
  const pixels = await tab.evaluate(
    `[...${find("canvas")}.getContext("2d").getImageData(320, 0, 1, 320).data]`,
  );
  const isBlue = ([red, , blue]) => blue > red;
  expect([isBlue(pixels), isBlue(pixels.slice(-4))]).toEqual([false, true]);
  expect(await tab.evaluate(`${find("polyline")}.points.length`)).toBeGreaterThan(10);
  expect(await tab.evaluate(`${find("#graph")}.textContent`)).toContain("gelu [300, 16]");

  await choose("width", 4);
  await tab.waitFor(`${find("#graph")}.textContent.includes("gelu [300, 4]")`);
  await tab.evaluate(`${find("#pause")}.click()`);
  const status = await tab.evaluate(`${find("#status")}.textContent`);
  await Bun.sleep(200);
  expect(await tab.evaluate(`${find("#status")}.textContent`)).toBe(status);
  expect(await tab.faults()).toEqual([expect.stringMatching(/^request: file:.*playground\.js$/)]);
});
