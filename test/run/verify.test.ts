import { beforeAll, expect, test } from "bun:test";
import { cpSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readJson, rehash, runScript, tempFolder } from "../support/mod.ts";
import { TOY, toyLab } from "./helpers.ts";

const lab = toyLab();
beforeAll(() => lab.run(["--data", lab.write("data.json", [1, 2, 3, 4])]));

const verify = (folder, args = [], options = {}) =>
  runScript("phases/verify.ts", [folder, "--script", TOY, ...args], options);

/** A copy of the result with `[file, from, to]` edits. With `hashes`, hashes.json agrees with them. */
function altered(edits, { hashes = true } = {}) {
  const folder = tempFolder();
  cpSync(lab.out, folder, { recursive: true });
  for (const [file, from, to] of edits) {
    writeFileSync(join(folder, file), readFileSync(join(folder, file), "utf8").replace(from, to));
  }
  if (hashes) rehash(folder);
  return folder;
}

async function expectFaults(ending, ...faults) {
  const { code, stdout } = await ending;
  for (const fault of faults) expect(stdout).toContain(fault);
  expect(code).toBe(1);
}

test("a rerun reuses nothing, and ignores today's environment", async () => {
  lab.forget();
  const env = { TOY_LOG: join(lab.cwd, "log"), TOY_DATA: "absent.json" };
  const { code, stdout } = await verify(lab.out, ["--rerun"], { env });
  expect(stdout).toContain("a fresh run gives the same bytes");
  expect([code, lab.events().length]).toEqual([0, 4 + 2 * 4]);

  const demo = toyLab();
  await demo.run();
  expect((await verify(demo.out, ["--rerun"], { env })).code).toBe(0);
});

test("changed, missing and added files are each named", async () => {
  const folder = altered([["report.html", "Toy", "Joy"]], { hashes: false });
  renameSync(join(folder, "commands.md"), join(folder, ".extra"));
  await expectFaults(
    verify(folder),
    "report.html does not match its hash",
    "commands.md is missing",
    ".extra was added",
  );
});

test.each(["manifest.json", "hashes.json", "receipt.json"])(
  "a damaged or lost %s is a fault",
  async (file) => {
    const folder = altered([[file, "{", ""]], { hashes: false });
    await expectFaults(verify(folder), `${file} is damaged`);
    rmSync(join(folder, file));
    await expectFaults(verify(folder), `${file} is missing`);
  },
);

test("matching hashes do not hide a changed barrier or verdict", async () => {
  const folder = altered([
    ["numbers.jsonl", "1", "9"],
    ["receipt.json", "small", "large"],
    ["receipt.json", "30", "300"],
  ]);
  await expectFaults(
    verify(folder),
    "numbers.jsonl does not match the barrier hash in numbers.sha256",
    'branch is "large" in the receipt, but "small" by the tables',
    "total is 300 in the receipt, but 30 by the tables",
  );
});

test("only a rerun finds tables and a receipt that were changed to agree", async () => {
  const folder = altered([
    ["squares.csv", "3,9", "3,10"],
    ["receipt.json", "30", "31"],
  ]);
  expect((await verify(folder)).code).toBe(0);
  await expectFaults(
    verify(folder, ["--rerun"]),
    `squares.csv differs from the rerun's in line 4: "3,10"`,
    "total is 31 in the receipt, but 30 in the rerun",
    "The code and the inputs are the same",
  );
});

test("changed code is told from changed results", async () => {
  const code = ["manifest.json", /("phases\/run\/executing\/pool.ts": ")./, "$1x"];
  const folder = altered([code, ["squares.csv", "3,9", "3,10"]]);
  await expectFaults(
    verify(folder, ["--rerun"]),
    "phases/run/executing/pool.ts has changed",
    "The code has changed, which may explain",
  );
});

test("--data names each input that differs, and finds moved ones", async () => {
  const other = toyLab();
  const options = { cwd: other.cwd };
  await expectFaults(
    verify(lab.out, ["--data", other.write("data.json", [1, 5, 3]), "--rerun"], options),
    "number 1 is not what the study read",
    "number 3 was read by the study, but is not in these inputs",
    "There was no rerun",
  );
  const moved = other.write("moved.json", [1, 2, 3, 4]);
  expect((await verify(lab.out, ["--rerun", "--", "--data", moved], options)).code).toBe(0);
});

test("a result cannot claim to bind with other settings", async () => {
  const other = toyLab();
  await other.run(["--data", other.write("data.json", [1]), "--scale", "2"]);
  other.write("out/manifest.json", {
    ...readJson(other.out, "manifest.json"),
    standing: "binding",
  });
  await expectFaults(
    verify(other.out, ["--inputs"]),
    "the result claims to bind, but the scale is not 1",
  );
});

test("one shard can be rerun alone", async () => {
  const folder = altered([["manifest.json", /("squares": \{[^}]*"2": ")./, "$1x"]]);
  expect((await verify(folder, ["--rerun", "--shard", "0"])).code).toBe(0);
  expect((await verify(folder, ["--rerun", "--stage", "sums", "--shard", "1"])).code).toBe(0);
  await expectFaults(verify(folder, ["--rerun", "--shard", "1"]), "the unit 2 of squares differs");
});

test("what cannot be verified is bad input", async () => {
  const newer = altered([["manifest.json", '"format_version": 1', '"format_version": 2']]);
  const cases = [
    [runScript("phases/verify.ts", [lab.out]), "if you trust that script, name it with --script"],
    [verify(tempFolder()), "is no result folder"],
    [verify("absent"), "does not exist"],
    [verify(newer), "this gaugelab reads format 1"],
    [verify(lab.out, ["--", "--scenes", "x"]), "toy has no --scenes"],
    [verify(lab.out, ["--shard", "0"]), "need --rerun"],
    [verify(lab.out, ["--data", "absent.json"]), "absent.json does not exist"],
  ];
  for (const [ending, message] of cases) {
    const { code, stderr } = await ending;
    expect(stderr).toContain(message);
    expect(code).toBe(2);
  }
});

test("a barrier cannot be dropped from the manifest", async () => {
  const folder = altered([["manifest.json", /"barriers": \{[^}]*\}/, '"barriers": {}']]);
  await expectFaults(verify(folder), "numbers.jsonl does not match the barrier hash in manifest");
});

test("a key that a receipt gives twice is a fault", async () => {
  const folder = altered([["receipt.json", "{", '{"branch": "large",']]);
  await expectFaults(verify(folder), 'the key "branch" appears twice');
});

test("what was taken on trust is named", async () => {
  const { stdout } = await verify(lab.out);
  expect(stdout).toMatch(
    /Not checked, but taken as recorded:\n {2}files .*report\.html, squares\.csv\n/,
  );
});

test("a gate's status must follow from its figure, even if the study derives no gate again", async () => {
  const { stdout } = await verify(lab.out);
  expect(stdout).toContain("fail  The total is 30. To pass, it must be above 100.");
  await expectFaults(
    verify(altered([["receipt.json", '"fail"', '"pass"']])),
    'gate_results.0.status is "pass" in the receipt, but "fail" by its figure and threshold',
  );
});
