/** Every study's report, in Chromium. Each study's own tests audit its other verdicts. */
import { expect } from "bun:test";
import { join } from "node:path";
import { startBrowser, testWithChromium } from "../support/browser.ts";
import { COMMANDS, resultOf } from "../support/studies.ts";
import { toyLab } from "./helpers.ts";

testWithChromium("the page shell is clean, and the checks can tell one that is not", async () => {
  await using browser = await startBrowser();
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
    const report = join(await resultOf(name), "report.html");
    await using browser = await startBrowser();
    expect(await browser.audit(report)).toEqual([]);
    const { text } = await browser.open(report, 1280);
    expect(text).toContain("Not binding");
    expect(text).not.toMatch(/\b(NaN|undefined|Infinity)\b|\[object /);
  });
}
