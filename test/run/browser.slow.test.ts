/** Every study's report, in Chromium. Each study's own tests audit its other verdicts. */
import { afterAll, expect, test } from "bun:test";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startBrowser, testWithChromium } from "../support/browser.ts";
import { auditReport, commandIn, untraced } from "../support/report.ts";
import { ROOT, runScript, start, tempFolder } from "../support/scripts.ts";
import { COMMANDS, resultOf } from "../support/studies.ts";
import { toyLab } from "./helpers.ts";

let started: ReturnType<typeof startBrowser> | undefined;
const sharedBrowser = () => (started ??= startBrowser());
afterAll(async () => (await started)?.[Symbol.asyncDispose]());

testWithChromium("the page shell is clean, and the checks can tell one that is not", async () => {
  const browser = await sharedBrowser();
  const lab = toyLab();
  await lab.run();
  expect(await browser.audit(join(lab.out, "report.html"))).toEqual([]);

  using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("") });
  const page = join(lab.cwd, "faulty.html");
  await Bun.write(
    page,
    `<style>@media (prefers-color-scheme: dark) { h1 { color: #eee } }</style><h1>pale</h1>
    <img src="${server.url}"><svg><path d="M NaN"/></svg><p style="width: 50em">wide
    <div style="overflow: auto; width: 2em">unbreakable</div>
    <a href="absent.csv">file</a> <a href="#nowhere">place</a>`,
  );
  const faults = (await browser.audit(page)).join("\n");
  expect(faults).toContain(`request: ${server.url}`);
  expect(faults).toMatch(/console: .*Expected number/);
  expect(faults).toMatch(/390 px, light: \d+ px too wide/);
  expect(faults).toContain('clipped: DIV "unbreakable"');
  expect(faults).toMatch(/broken link: .*absent.csv\nbroken link: .*#nowhere/);
  expect(faults).toContain("image-alt");
  expect(faults).toContain("dark: color-contrast");
  expect(faults).not.toContain("light: color-contrast");
});

const WITHOUT_REPORT = ["pretrain", "train", "export"];

for (const name of Object.keys(COMMANDS).filter((name) => !WITHOUT_REPORT.includes(name))) {
  testWithChromium(`the report of ${name} reads on any screen`, async () => {
    const folder = await resultOf(name);
    expect(await auditReport(await sharedBrowser(), folder)).toEqual([]);
    expect(readFileSync(join(folder, "report.html"), "utf8")).toContain("Not binding");
  });
}

testWithChromium(
  "a new study's report reads on any screen, and its command gives it again",
  async () => {
    const cwd = tempFolder();
    writeFileSync(join(cwd, "package.json"), '{ "dependencies": { "gaugelab": "*" } }');
    mkdirSync(join(cwd, "node_modules"));
    symlinkSync(ROOT, join(cwd, "node_modules/gaugelab"));
    await runScript("phases/gaugelab.ts", ["new", "mine"], { cwd });
    const pageFrom = async (args, out) => {
      const { code, stderr } = await start([process.execPath, ...args, "--out", out], { cwd })
        .finished;
      expect(code, stderr).toBe(0);
      return readFileSync(join(cwd, out, "report.html"), "utf8");
    };
    const page = await pageFrom(["mine/study.ts", "--seed", "7"], "first");
    expect(await auditReport(await sharedBrowser(), join(cwd, "first"))).toEqual([]);
    expect(await pageFrom(commandIn(page).slice(1), "second")).toBe(page);
  },
);

test("a figure is traced only to a file that the page links to", () => {
  const folder = tempFolder();
  writeFileSync(join(folder, "linked.csv"), "share\n0.41667\n");
  writeFileSync(join(folder, "other.csv"), "share\n0.25\n");
  const prose = "0.417, or 42%, but not 0.416 nor 0.25. Version 1.5.0 has a 95% interval.";
  writeFileSync(join(folder, "report.html"), `${prose} <a href="linked.csv">data</a>`);
  expect(untraced(folder)).toEqual(["0.416", "0.25"]);
});

test("the locality report names its register", async () => {
  const page = readFileSync(join(await resultOf("locality"), "report.html"), "utf8");
  expect(page).toMatch(/<title>Locality by rank, on the demo.*s register/);
});
