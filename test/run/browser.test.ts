import { expect } from "bun:test";
import { join } from "node:path";
import { startBrowser, testWithChromium } from "../support/browser.ts";
import { toyLab } from "./helpers.ts";

testWithChromium("the page shell is clean, and the check can tell one that is not", async () => {
  await using browser = await startBrowser();
  const lab = toyLab();
  await lab.run();
  const clean = await browser.open(join(lab.out, "report.html"), 360);
  expect(clean.faults).toEqual([]);
  expect(clean.text).toContain("The squares add up to 91.");

  using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("") });
  const page = join(lab.cwd, "faulty.html");
  await Bun.write(
    page,
    `<img src="${server.url}"><svg><path d="M NaN"/></svg><p style="width: 50em">wide`,
  );
  const faults = (await browser.open(page, 360)).faults.join("\n");
  expect(faults).toContain(`request: ${server.url}`);
  expect(faults).toMatch(/console: .*Expected number/);
  expect(faults).toContain("px too wide");
});
