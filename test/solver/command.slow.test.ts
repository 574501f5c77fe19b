import { expect } from "bun:test";
import { startBrowser, testWithChromium } from "../support/browser.ts";
import { auditReport } from "../support/report.ts";

import { run, taskOf } from "./command.ts";

testWithChromium(
  "a report with a wrong cell and an unknown answer reads on any screen",
  async () => {
    const task = taskOf("tiles", ["right", "wrong", "unknown"]);
    task.test[0].output[0][0] = (task.test[0].output[0][0] + 1) % 10;
    const { out, read } = await run("one.json", task);
    expect(read("report.html")).toMatch(/Map of 1 wrong cell<.*Attempt 1: wrong size/s);
    await using browser = await startBrowser();
    expect(await auditReport(browser, out)).toEqual([]);
  },
);
