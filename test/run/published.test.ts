/** Publishing a receipt, and confirming a rerun against it. */
import { beforeAll, expect, test } from "bun:test";
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { agreementWith } from "../../phases/run/verifying/agreement.ts";
import { publish, readPublished } from "../../phases/run/verifying/published.ts";
import { ResultFolder } from "../../phases/run/verifying/result.ts";
import {
  ARC_DATA,
  ROOT,
  readJson,
  rehash,
  runScript,
  tempFolder,
  testWithArc,
} from "../support/mod.ts";
import { TOY, toyLab } from "./helpers.ts";

const [author, reader] = [toyLab(), toyLab()];
const published = join(tempFolder(), "toy");

beforeAll(async () => {
  await author.run(["--data", join(author.cwd, author.write("secret.json", [1, 2, 3, 4]))]);
  await reader.run(["--data", reader.write("copy.json", [1, 2, 3, 4]), "--workers", "1"]);
  expect((await runScript("phases/publish.ts", [author.out, published])).code).toBe(0);
});

/** A copy of a result with `[file, from, to]` edits, and hashes that agree with them. */
function altered(result, ...edits) {
  const folder = tempFolder();
  cpSync(result, folder, { recursive: true });
  for (const [file, from, to] of edits) {
    const old = existsSync(join(folder, file)) ? readFileSync(join(folder, file), "utf8") : "";
    expect(old.replace(from, to)).not.toBe(old);
    writeFileSync(join(folder, file), old.replace(from, to));
  }
  rehash(folder);
  return folder;
}

function compare(...edits) {
  const folder = new ResultFolder(altered(reader.out, ...edits));
  return agreementWith(readPublished(published), folder, folder.manifest());
}

const OTHER_CODE = ["manifest.json", /"code": "/, '"code": "0'];
const verify = (folder) =>
  runScript("phases/verify.ts", [folder, "--script", TOY, "--against", published]);

test("what is published is the receipt, and digests with no path", () => {
  expect(readdirSync(published).sort()).toEqual(["digests.json", "receipt.json"]);
  expect(readJson(published, "receipt.json")).toEqual(readJson(author.out, "receipt.json"));
  const digests = readJson(published, "digests.json");
  expect(digests.command).toBe("bun test/run/toy.ts --data PATH");
  expect(JSON.stringify(digests)).not.toMatch(/secret|gaugelab-/);
});

test("a rerun elsewhere is confirmed, and a table that differs is named by its column", async () => {
  const same = await verify(reader.out);
  expect(same.stdout).toMatch(/the verdict, small\n.*squares.csv.*Differs: nothing\n/s);
  expect(same.stdout).toMatch(/pages and pictures: .*report.html/);
  expect(same.code).toBe(0);

  // This result agrees with itself, so only the published digests can show the change.
  const other = await verify(
    altered(reader.out, ["squares.csv", "3,9", "3,10"], ["receipt.json", "30", "31"]),
  );
  expect(other.stdout).toContain("total is 31 here, but 30 in the published run");
  expect(other.stdout).toContain("the column square of squares.csv differs");
  expect(other.stdout).not.toContain("the column n ");
  expect(other.code).toBe(1);
});

test("later code may reword, and add fields, columns and files, but the same code may not add", async () => {
  const additions = [
    ["receipt.json", "{", '{"mean": 7.5,'],
    ["squares.csv", /(?<=.)$/gm, ",x"],
    ["more.csv", "", "a\n1\n"],
  ];
  const wording = [
    ["receipt.json", "The total is", "The sum is"],
    ["report.html", "Toy", "Joy"],
  ];
  const later = await compare(OTHER_CODE, ...additions, ...wording);
  expect(later.differs).toEqual([]);
  expect(later.not_compared.join("\n")).toMatch(/worded otherwise: gate_results\.\w+\.sentence/);
  expect(later.not_compared.join("\n")).toContain("mean, the column x of squares.csv, more.csv");
  expect((await compare(...additions)).differs).toHaveLength(3);
});

test("a table's sentences may be reworded only by other code", async () => {
  const folder = (sentence) =>
    altered(reader.out, ["notes.csv", "", `note\nThe sum is ${sentence}\n`]);
  const place = join(tempFolder(), "notes");
  const first = await publish(folder("small"), place);
  const differs = async (result) => {
    const opened = new ResultFolder(result);
    return (await agreementWith(first, opened, opened.manifest())).differs;
  };
  expect(await differs(folder("low"))).toHaveLength(1);
  expect(await differs(altered(folder("low"), OTHER_CODE))).toEqual([]);
});

test("later code may not change a verdict, a status or a barrier, or empty a table", async () => {
  const { differs, agrees } = await compare(
    OTHER_CODE,
    ["receipt.json", "small", "large"],
    ["receipt.json", '"fail"', '"not applicable"'],
    ["numbers.jsonl", "1", "9"],
    ["squares.csv", /\n.*/s, "\n"],
  );
  expect(differs).toEqual([
    'branch is "large" here, but "small" in the published run',
    expect.stringContaining('status is "not applicable" here, but "fail"'),
    "numbers.jsonl differs from the published run's",
    "the column n of squares.csv differs from the published run's",
    "the column square of squares.csv differs from the published run's",
  ]);
  expect(agrees.join()).not.toContain("verdict");
});

test("a run with other inputs or settings is told so, and its figures are not compared", async () => {
  const { differs, agrees } = await compare(
    OTHER_CODE,
    ["manifest.json", /("number 1": ")/, "$10"],
    ["manifest.json", '"scale": 1', '"scale": 2'],
  );
  expect(differs).toEqual([
    "the input number differs from the published run's",
    "the setting scale is 2 here, but 1 in the published run",
  ]);
  expect(agrees).toEqual([]);
});

test("publishing refuses a damaged result, a path, and another run's folder", async () => {
  const damaged = altered(author.out);
  writeFileSync(join(damaged, "squares.csv"), "");
  const leaky = altered(author.out, ["receipt.json", "{", `{"from": "${author.cwd}",`]);
  const fresh = join(tempFolder(), "new");
  await expect(publish(damaged, fresh)).rejects.toThrow("squares.csv does not match its hash");
  await expect(publish(leaky, fresh)).rejects.toThrow("receipt.json would hold the path");
  await expect(publish(author.out, join(author.out, "in"))).rejects.toThrow("inside the result");
  expect(existsSync(fresh)).toBe(false);

  const other = altered(author.out, OTHER_CODE);
  await publish(author.out, fresh);
  await publish(author.out, fresh);
  await expect(publish(other, fresh)).rejects.toThrow("replace it with --force");
  await publish(other, fresh, true);
  expect(readPublished(fresh).digests.code).toHaveLength(65);
  expect(() => readPublished(author.out)).toThrow("is no published receipt");
});

const OURS = join(ROOT, "specs/results/receipts");

test("our own receipts hold no grid and no path", () => {
  const names = readdirSync(OURS);
  expect(names).toContain("phase3e");
  for (const name of names) {
    const text = JSON.stringify(readPublished(name));
    expect(text, name).not.toMatch(/\[\[\d(,\d)*\]|\d+x\d+[:|]\d/);
    expect(text, name).not.toMatch(/[" =](~|\.{0,2})\/\w/);
  }
});

for (const name of ["phase3e", "phase3e-strict"]) {
  testWithArc(`the command of our receipt ${name} gives a result that confirms it`, async () => {
    const [, script, ...words] = readPublished(name).digests.command.split(" ");
    const args = words.map((word) => (word === "PATH" ? ARC_DATA : word));
    const { cwd } = await runScript(script, [...args, "--out", "rerun"]);
    const told = await runScript("phases/verify.ts", ["rerun", "--against", name], { cwd });
    expect(told.stdout).toMatch(/these files: .*program_sketch_v2.jsonl.*Differs: nothing\n/s);
    expect(told.stdout).toMatch(/pages and pictures: .*report-data/s);
    expect(told.code).toBe(0);
  });
}
