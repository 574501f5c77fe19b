/** A result's folder, with other runs at work on it, after a kill, and where it cannot be. */
import { expect, test } from "bun:test";
import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { writeFolder } from "../../phases/run/executing/folder.ts";
import { readJson, runScript, stableHashes, tempFolder, until } from "../support/mod.ts";
import { TOY, toyLab } from "./helpers.ts";

const brief = (cwd, env = {}, out = "out") =>
  runScript(TOY, ["brief", "--workers", "1", "--out", out], { cwd, env });

test("runs that end at once on one --out all succeed, and leave one whole result", async () => {
  const [lab, cwd] = [toyLab(), tempFolder()];
  const env = { TOY_LOG: join(lab.cwd, "log"), TOY_GO: join(lab.cwd, "go"), TOY_HOLD: "square 3" };
  const runs = Array.from({ length: 4 }, () => brief(cwd, env));
  await until("all are at work", () => lab.events().filter((e) => e === "square 3").length === 4);
  lab.release();
  for (const { code, stderr } of await Promise.all(runs)) expect(code, stderr).toBe(0);
  expect(readdirSync(cwd)).toEqual(["out"]);
  expect(stableHashes(join(cwd, "out"))).toMatchObject({ "0.txt": expect.any(String) });
  expect(Object.keys(readJson(cwd, "out/hashes.json"))).toHaveLength(
    readdirSync(join(cwd, "out")).length - 1,
  );
});

test("a run whose work another has cleared does it again", async () => {
  const [lab, cwd] = [toyLab(), tempFolder()];
  const slow = brief(cwd, {
    TOY_LOG: join(lab.cwd, "log"),
    TOY_GO: join(lab.cwd, "go"),
    TOY_HOLD: "square 3",
  });
  await until("the slow run is on its last unit", () => lab.events().includes("square 3"));
  await brief(cwd);
  lab.release();
  expect((await slow).code).toBe(0);
  expect(readJson(cwd, "out/receipt.json").values).toEqual([1, 4, 9]);
});

test("a write that another run finishes in the middle of is still whole", () => {
  const out = join(tempFolder(), "out");
  let rivals = 1;
  function* interrupted() {
    yield "first ";
    if (rivals-- > 0) writeFolder(out, { theirs: "" }, () => {});
    yield "second";
  }
  writeFolder(out, { a: "", b: interrupted }, () => {});
  expect(Object.keys(stableHashes(out))).toEqual(["a", "b"]);
  expect(stableHashes(out)).toEqual(readJson(out, "hashes.json"));
});

test("the next run removes what a kill in the last write left, and nothing else", async () => {
  const cwd = tempFolder();
  await brief(cwd, { TOY_KILL: "1" });
  expect(readdirSync(cwd).join()).toMatch(/out\.\w{8}\.tmp/);
  for (const name of ["out.notes.tmp", "other.01234567.tmp"]) await Bun.write(join(cwd, name), "");
  await brief(cwd);
  expect(readdirSync(cwd).sort()).toEqual(["other.01234567.tmp", "out", "out.notes.tmp"]);
});

test.each([
  ["loop", "loop is a link that leads nowhere, or round in a loop"],
  ["loop/out", "loop is a link that leads nowhere"],
  ["dangling", "dangling is a link that leads nowhere"],
  // Unlike a folder's permissions, this stops root too.
  ["n".repeat(250), "cannot write a result to"],
])("an --out that cannot be written is refused before any work: %#", async (out, message) => {
  const cwd = tempFolder();
  symlinkSync("loop", join(cwd, "loop"));
  symlinkSync("absent/deeper", join(cwd, "dangling"));
  const { code, stderr } = await brief(cwd, { TOY_LOG: "log" }, out);
  expect(stderr).toContain(message);
  expect([code, readdirSync(cwd).sort()]).toEqual([2, ["dangling", "loop"]]);
});
