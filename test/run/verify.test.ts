import { beforeAll, expect, test } from "bun:test";
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../phases/run/mod.ts";
import { readJson, rehash, runScript, tempFolder, testWithPrograms } from "../support/mod.ts";
import { TOY, toyLab } from "./helpers.ts";
import { alteredCopy, clonedWith, faultsOf, verified } from "./verifying.ts";

const lab = toyLab();
beforeAll(() => lab.run(["--data", lab.write("data.json", [1, 2, 3, 4]), "--workers", "1"]));

const altered = (...edits) => alteredCopy(lab.out, ...edits);
const verify = (folder, options = {}) => verified(folder, { script: TOY, ...options });

async function expectFaults(verification, ...faults) {
  const { passed, text } = await verification;
  for (const fault of faults) expect(text).toContain(fault);
  expect(passed).toBe(false);
}

test("a rerun reuses nothing, and ignores today's environment", async () => {
  lab.forget();
  const env = { TOY_LOG: join(lab.cwd, "log"), TOY_DATA: "absent.json" };
  const rerun = (result) =>
    runScript("phases/verify.ts", [result, "--script", TOY, "--rerun", "--workers", "1"], { env });
  const { code, stdout } = await rerun(lab.out);
  expect(stdout).toContain("a fresh run gives the same bytes");
  expect([code, lab.events().length]).toEqual([0, 4 + 2 * 4]);

  const demo = toyLab();
  await demo.run(["--workers", "1"]);
  expect((await rerun(demo.out)).code).toBe(0);
});

test("changed, missing and added files are each named, and the exit code is 1", async () => {
  const folder = altered();
  writeFileSync(join(folder, "report.html"), "Joy");
  renameSync(join(folder, "commands.md"), join(folder, ".extra"));
  const { code, stdout } = await runScript("phases/verify.ts", [folder, "--script", TOY]);
  expect(stdout).toContain("report.html does not match its hash");
  expect(stdout).toContain("commands.md is missing");
  expect(stdout).toContain(".extra was added");
  expect(code).toBe(1);
});

test("a file cannot go or come with its line in hashes.json, even without a rebuild", async () => {
  const options = { change: { rebuild: undefined }, edited: true };
  for (const file of ["report.html", "squares.csv", "commands.md"]) {
    const folder = altered();
    rmSync(join(folder, file));
    rehash(folder);
    await expectFaults(verify(folder, options), `${file} was written by the run, but is missing`);
  }
  const grown = altered(["more.csv", "", "a\n"]);
  await expectFaults(verify(grown, options), "more.csv was not written by the run");
});

testWithPrograms("git")(
  "a result verifies whichever line ends git gives it, until it is edited",
  async () => {
    const withCrlf = altered(["squares.csv", /\n/g, "\r\n"]);
    for (const [result, autocrlf, end] of [
      [lab.out, "true", "3,9\r\n"],
      [withCrlf, "input", "3,9\n"],
    ]) {
      const clone = await clonedWith(result, autocrlf);
      const table = readFileSync(join(clone, "squares.csv"), "utf8");
      expect(table).toContain(end);
      expect(faultsOf(await verify(clone))).toEqual([]);
      writeFileSync(join(clone, "squares.csv"), table.replace("3,9", "3,9 "));
      await expectFaults(verify(clone), "squares.csv does not match its hash");
    }
  },
);

test("other code may reword only what the study declares to be prose", async () => {
  const rebuild = (word) => () => ({
    receipt: { branch: "small", remark: { sentence: `It is ${word}.` } },
    files: { "notes.csv": `n,note\n1,It is ${word}.\n` },
  });
  const folder = altered(
    ["receipt.json", "{", '{"remark": {"sentence": "It is small."},'],
    ["notes.csv", "", "n,note\n1,It is small.\n"],
    ["manifest.json", '"numbers.jsonl",', '"notes.csv", "numbers.jsonl",'],
  );
  const prose = ["remark.*", "notes.csv.note"];
  const faults = async (change, edited = true) =>
    faultsOf(await verify(folder, { change, edited })).length;
  expect(await faults({ rebuild: rebuild("small") })).toBe(0);
  expect(await faults({ rebuild: rebuild("large") })).toBe(2);
  expect(await faults({ rebuild: rebuild("low"), prose }, false)).toBe(2);

  const change = { rebuild: rebuild("low"), prose };
  const { passed, unchecked } = await verify(folder, { change, edited: true });
  expect(passed).toBe(true);
  expect(unchecked.receipt).toContain("remark.sentence");
  expect(unchecked.files).toContain("notes.csv");
});

test("a study that has changed may add a column, but not change one", async () => {
  const stored = readFileSync(join(altered(), "squares.csv"), "utf8");
  const wider = stored.replace(/.+/g, (line) => `${line},${line.startsWith("n") ? "more" : 0}`);
  const check = (table, edited) =>
    verify(altered(), { change: { rebuild: () => ({ files: { "squares.csv": table } }) }, edited });
  const { passed, notes } = await check(wider, true);
  expect([passed, notes.join()]).toEqual([true, expect.stringContaining("squares.csv.more")]);
  await expectFaults(check(wider, false), "squares.csv differs");
  await expectFaults(check(wider.replace("3,9", "3,8"), true), "squares.csv differs");
});

test("a result is rebuilt with the amendments of its own day", async () => {
  const seen = [];
  const rebuild = ({ standing }) => seen.push(standing.amendments) && {};
  const change = { rebuild, amendments: ["The first.", "The second."] };
  const first = ["manifest.json", '"amendments": []', '"amendments": ["The first."]'];
  expect((await verify(altered(first), { change, edited: true })).passed).toBe(true);
  expect(seen).toEqual([["The first."]]);
  await expectFaults(verify(altered(first), { change }), 'amendments is ["The first."]');
});

test.each(["manifest.json", "hashes.json", "receipt.json"])(
  "a damaged or lost %s is a fault",
  async (file) => {
    const folder = altered();
    writeFileSync(join(folder, file), "}");
    await expectFaults(verify(folder), `${file} is damaged`);
    rmSync(join(folder, file));
    await expectFaults(verify(folder), `${file} is missing`);
  },
);

test("matching hashes do not hide a changed barrier or verdict", async () => {
  const folder = altered(
    ["numbers.jsonl", "1", "9"],
    ["receipt.json", "small", "large"],
    ["receipt.json", "30", "300"],
  );
  await expectFaults(
    verify(folder),
    "numbers.jsonl does not match the barrier hash in numbers.sha256",
    'branch is "large" in the receipt, but "small" by the tables',
    "total is 300 in the receipt, but 30 by the tables",
  );
});

test("only a rerun finds tables and a receipt that were changed to agree", async () => {
  const folder = altered(["squares.csv", "3,9", "3,10"], ["receipt.json", "30", "31"]);
  expect((await verify(folder)).passed).toBe(true);
  await expectFaults(
    verify(folder, { rerun: true }),
    `squares.csv differs from the rerun's in line 4: "3,10"`,
    "total is 31 in the receipt, but 30 in the rerun",
    "The code and the inputs are the same",
  );
});

test("when changed code gives another result, the commit that made this one is named", async () => {
  const commit = "1234567890".repeat(4);
  const madeAt = ["manifest.json", /"git_commit": .*,/, `"git_commit": "${commit}",`];
  await expectFaults(
    verify(altered(madeAt, ["squares.csv", "3,9", "3,10"]), { rerun: true, edited: true }),
    "test/run/toy.ts has changed",
    `The code has changed, which may explain the difference. The result was made at commit ${commit}`,
  );
});

test("--data names each input that differs, and finds moved ones", async () => {
  const other = toyLab();
  const dataOf = (numbers) => ["--data", join(other.cwd, other.write("moved.json", numbers))];
  await expectFaults(
    verify(lab.out, { overrides: dataOf([1, 5, 3]), rerun: true }),
    "number 1 is not what the study read",
    "number 3 was read by the study, but is not in these inputs",
    "There was no rerun",
  );
  other.write("moved.json", [1, 2, 3, 4]);
  const args = [lab.out, "--script", TOY, "--", "--data", "moved.json"];
  const { stdout } = await runScript("phases/verify.ts", args, { cwd: other.cwd });
  expect(stdout).toMatch(/ok +inputs.*Verified/s);
});

test("a result cannot claim to bind with other settings", async () => {
  const other = toyLab();
  await other.run(["--data", other.write("data.json", [1]), "--scale", "2", "--workers", "1"]);
  other.write("out/manifest.json", {
    ...readJson(other.out, "manifest.json"),
    standing: "binding",
  });
  await expectFaults(
    verify(other.out, { inputs: true }),
    "the result claims to bind, but the scale is not 1",
  );
});

test("one shard can be rerun alone", async () => {
  const folder = altered(["manifest.json", /("squares": \{[^}]*"2": ")./, "$1x"]);
  const rerun = (choice) => verify(folder, { rerun: true, ...choice });
  expect((await rerun({ shard: 0 })).passed).toBe(true);
  expect((await rerun({ stage: "sums", shard: 1 })).passed).toBe(true);
  await expectFaults(rerun({ shard: 1 }), "the unit 2 of squares differs");
});

test("what cannot be verified is bad input", async () => {
  const newer = altered(["manifest.json", '"format_version": 1', '"format_version": 2']);
  const cases = [
    [lab.out, { script: undefined }, "if you trust that script, name it with --script"],
    [tempFolder(), {}, "is no result folder"],
    ["absent", {}, "does not exist"],
    [newer, {}, "this gaugelab reads format 1"],
    [lab.out, { overrides: ["--scenes", "x"] }, "toy has no --scenes"],
    [lab.out, { overrides: ["--data", "absent.json"] }, "absent.json does not exist"],
  ];
  for (const [folder, options, message] of cases) {
    const error = await verify(folder, { cwd: lab.cwd, ...options }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(message);
  }
  const { code, stderr } = await runScript("phases/verify.ts", [lab.out, "--shard", "0"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("need --rerun")]);
});

test("a barrier cannot be dropped from the manifest", async () => {
  const folder = altered(["manifest.json", /"barriers": \{[^}]*\}/, '"barriers": {}']);
  await expectFaults(verify(folder), "numbers.jsonl does not match the barrier hash in manifest");
});

test("a key that a receipt gives twice is a fault", async () => {
  const folder = altered(["receipt.json", "{", '{"branch": "large",']);
  await expectFaults(verify(folder), 'the key "branch" appears twice');
});

test("what was taken on trust is named", async () => {
  const { text } = await verify(lab.out);
  expect(text).toMatch(
    /Not checked, but taken as recorded:\n {2}files .*report\.html, squares\.csv\n/,
  );
});

test("a gate's status must follow from its figure, even if the study derives no gate again", async () => {
  const { text } = await verify(lab.out);
  expect(text).toContain("fail  The total is 30. To pass, it must be above 100.");
  await expectFaults(
    verify(altered(["receipt.json", '"fail"', '"pass"'])),
    'gate_results.0.status is "pass" in the receipt, but "fail" by its figure and threshold',
  );
});
