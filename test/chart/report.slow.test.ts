// How the chart's reports read as whole pages.

import { expect, test } from "bun:test";
import { curveFiles } from "../../phases/chart/gates/curves.ts";
import { decideGates, gateRows, tableFiles } from "../../phases/chart/gates/decide.ts";
import { toTable } from "../../phases/chart/tables.ts";
import { startBrowser, testWithChromium } from "../support/browser.ts";
import { auditReport as faultsOf } from "../support/report.ts";
import { resultOf } from "../support/studies.ts";
import { auditPage } from "./audit-page.ts";
import { CHANGES, PASSING, writeReport } from "./planted.ts";

testWithChromium("the page of a pass, and of each failed gate, reads on any screen", async () => {
  await using browser = await startBrowser();
  for (const verdict of ["premise_holds", "g2_failed", "g1_failed", "scenes_do_not_fit"]) {
    const stopped = /^(g1|scenes)/.test(verdict) && { effects: undefined };
    const tables = { ...PASSING, ...CHANGES[verdict], ...stopped };
    const gates = decideGates(tables);
    const files = {
      ...tableFiles(tables),
      ...curveFiles(tables.effects),
      "gates.csv": toTable(gateRows(gates)),
      "report.html": await auditPage(tables, gates),
    };
    expect(await faultsOf(browser, writeReport(files, gates))).toEqual([]);
  }
});

test("the study's page lists its contents, and explains each symbol where it is used", async () => {
  const page = await Bun.file(`${await resultOf("chart")}/report.html`).text();
  const [top, ...parts] = page.split("<section");
  expect(top).toMatch(/<use href=.*<nav aria-label="Contents">/s);
  for (const symbol of ["JS", "NLL", "R-Drop", "β"]) {
    const users = parts.filter((part) => part.includes(symbol));
    expect(users.length).toBeGreaterThan(0);
    for (const part of users) expect(part).toContain(`<dfn>${symbol}</dfn>`);
  }
  // A smoke run has no real move of the window to try dropout on.
  expect(page).not.toContain("on a few of the window");
});
