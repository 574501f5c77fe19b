// The lessons run, the API reference is whole, and the playground works in a browser.
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as engine from "../../engine/mod.ts";
import { startBrowser, testWithChromium } from "../support/browser.ts";
import { ROOT, readJson, runScript, start, tempFolder, until } from "../support/mod.ts";

test.each([...new Bun.Glob("engine/lessons/*.ts").scanSync(ROOT)])("%s runs", async (lesson) => {
  expect(await runScript(lesson)).toMatchObject({ code: 0, stderr: "" });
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
  expect(readFileSync(join(out, "functions/flip.html"), "utf8")).not.toContain("extra");
  expect(readFileSync(join(out, "index.html"), "utf8")).toContain("max_pool2d");
});

const find = (selector) => `document.querySelector("${selector}")`;

testWithChromium("the page trains from a file, draws, and follows its controls", async () => {
  expect((await run("build:playground")).code).toBe(0);
  const { href } = Bun.pathToFileURL(join(ROOT, "engine/lessons/playground/index.html"));
  await using browser = await startBrowser();
  await using tab = await browser.visit(href, 380);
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

  // A listener for "unload" has the page load anew after Back, with the choices back in its form.
  const arrival = (sign) => until(sign, () => tab.evaluate(sign).catch(() => false));
  await tab.evaluate(`addEventListener("unload", () => {})`);
  const { entries, currentIndex } = await tab.send("Page.getNavigationHistory");
  await tab.send("Page.navigate", { url: "about:blank" });
  await arrival(`location.href === "about:blank"`);
  await tab.send("Page.navigateToHistoryEntry", { entryId: entries[currentIndex].id });
  await arrival(`/^Step/.test(${find("#status")}?.textContent)`);
  expect(await tab.evaluate("document.forms[0].width.value")).toBe("4");
  expect(await tab.evaluate(`${find("#graph")}.textContent`)).toContain("gelu [300, 4]");

  // One setting gives one run, whatever was chosen before.
  const firstStatusAt = async (width) => {
    await tab.evaluate(`first = undefined;
      new MutationObserver(([{ target: { textContent } }]) => {
        if (textContent.startsWith("Step 4 ")) first = textContent;
      }).observe(${find("#status")}, { childList: true })`);
    await choose("width", width);
    return tab.waitFor("first");
  };
  const [before, other, again] = [
    await firstStatusAt(2),
    await firstStatusAt(8),
    await firstStatusAt(2),
  ];
  expect([other === before, again]).toEqual([false, before]);
  await tab.waitFor(`/^Finished after 2000 steps/.test(${find("#status")}.textContent)`);
});
