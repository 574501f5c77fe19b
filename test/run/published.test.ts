/** Publishing a receipt, and confirming a rerun against it. */
import { beforeAll, expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { publish, readPublished } from "../../phases/run/verifying/published.ts";
import { ROOT, readJson, rehash, runScript, tempFolder, testWithPrograms } from "../support/mod.ts";
import { TOY, toyLab } from "./helpers.ts";
import { alteredCopy as altered, clonedWith, commitAll, verified } from "./verifying.ts";

const [author, reader] = [toyLab(), toyLab()];
const published = join(tempFolder(), "toy");

beforeAll(async () => {
  await author.run([
    "--data",
    join(author.cwd, author.write("secret.json", [1, 2, 3, 4])),
    "--workers",
    "2",
  ]);
  await reader.run(["--data", reader.write("copy.json", [1, 2, 3, 4]), "--workers", "1"]);
  expect((await runScript("phases/publish.ts", [author.out, published])).code).toBe(0);
});

const OTHER_CODE = ["manifest.json", /"code": "/, '"code": "0'];
const listed = (file) => ["manifest.json", '"files": [', `"files": ["${file}",`];

async function agreement(result, receipt = readPublished(published), change = {}) {
  return (await verified(result, { script: TOY, published: receipt, change })).agreement;
}

const compare = (...edits) => agreement(altered(reader.out, ...edits));

test("what is published is the receipt, and digests with no path", () => {
  expect(readdirSync(published).sort()).toEqual(["digests.json", "receipt.json"]);
  expect(readJson(published, "receipt.json")).toEqual(readJson(author.out, "receipt.json"));
  const digests = readJson(published, "digests.json");
  expect(digests.command).toBe("bun test/run/toy.ts --data PATH");
  expect(JSON.stringify(digests)).not.toMatch(/secret|gaugelab-/);
});

test("a rerun elsewhere is confirmed, and a table that differs is named by its column", async () => {
  const same = await runScript("phases/verify.ts", [
    reader.out,
    "--script",
    TOY,
    "--against",
    published,
  ]);
  expect(same.stdout).toMatch(/the verdict, small\n.*squares.csv.*Differs: nothing\n/s);
  expect(same.stdout).toMatch(/pages: .*report.html/);
  expect(same.code).toBe(0);

  // This result agrees with itself, so only the published digests can show the change.
  const other = await verified(
    altered(reader.out, ["squares.csv", "3,9", "3,10"], ["receipt.json", "30", "31"]),
    { script: TOY, published: readPublished(published) },
  );
  expect(other.text).toContain("total is 31 here, but 30 in the published run");
  expect(other.text).toContain("the column square of squares.csv differs");
  expect(other.text).not.toContain("the column n ");
  expect(other.passed).toBe(false);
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

test("text is compared however it looks, unless the study declares it to be prose", async () => {
  const saying = (words, ...edits) =>
    altered(
      reader.out,
      [
        "receipt.json",
        '"small"',
        `"${words}", "remark": "It ${words} here.", "size": ${words.length}`,
      ],
      ["notes.csv", "", `note\nThe claim ${words} here.\n`],
      ["scene.png", "", words],
      listed("notes.csv"),
      listed("scene.png"),
      ...edits,
    );
  const first = await publish(saying("is supported"), join(tempFolder(), "first"));
  const differing = async (result, prose) =>
    (await agreement(result, first, { prose })).differs.map((one) => one.split(/ is | diff/)[0]);
  const all = ["branch", "remark", "size", "the column note of notes.csv", "scene.png"];
  const later = saying("not supported", OTHER_CODE);
  expect(await differing(later, [])).toEqual(all);
  expect(await differing(later, ["remark", "notes.csv.note"])).toEqual([
    "branch",
    "size",
    "scene.png",
  ]);
  // A verdict or a number is never prose, and the same code has no reason to reword.
  expect(await differing(later, ["*"])).toEqual(["branch", "size"]);
  expect(await differing(saying("not supported"), ["*"])).toEqual(all);
});

test("another rule for intervals is named beside a difference, but is none itself", async () => {
  const rule = ["manifest.json", '"student"', '"percentile"'];
  expect((await compare(OTHER_CODE, rule)).differs).toEqual([]);
  expect((await compare(OTHER_CODE, rule, ["receipt.json", "30", "31"])).differs).toEqual([
    "intervals follow the percentile rule here, but the student rule in the published run",
    "total is 31 here, but 30 in the published run",
  ]);
});

test("later code may not drop the verdict or a gate", async () => {
  const { differs } = await compare(
    OTHER_CODE,
    ["receipt.json", '"branch"', '"verdict"'],
    ["receipt.json", '"gate_results"', '"gate_results": [], "were"'],
  );
  expect(differs).toEqual([
    'branch is absent here, but "small" in the published run',
    expect.stringContaining("gate_results is [] here"),
  ]);
});

testWithPrograms("git")(
  "a receipt and a result agree when git has changed their line ends",
  async () => {
    const [receipt, result] = [
      await clonedWith(published, "true"),
      await clonedWith(reader.out, "true"),
    ];
    expect(await Bun.file(join(receipt, "digests.json")).text()).toContain("\r\n");
    expect((await agreement(result, readPublished(receipt))).differs).toEqual([]);
    await publish(await clonedWith(author.out, "true"), receipt);
    expect(readPublished(receipt)).toEqual(readPublished(published));
  },
);

testWithPrograms("git")(
  "a study that a reader could not install is published, with how to mend that",
  async () => {
    const root = tempFolder();
    mkdirSync(join(root, "vendor"));
    for (const file of ["study.ts", "bun.lock", "vendor/kept.tgz"])
      writeFileSync(join(root, file), "");
    const result = altered(
      author.out,
      ["manifest.json", "test/run/toy.ts", "study.ts"],
      ["manifest.json", /"directory": .*/, `"directory": ${JSON.stringify(root)},`],
    );
    const dependOn = (gaugelab) =>
      writeFileSync(join(root, "package.json"), JSON.stringify({ dependencies: { gaugelab } }));
    const obstacles = async (source) => {
      dependOn(source);
      return (await publish(result, tempFolder())).obstacles.join("\n");
    };
    expect(await obstacles("0.2.0")).toContain("The study is in no git commit");
    await commitAll(root);
    for (const source of [
      "^0.2.0",
      "./vendor/kept.tgz",
      "file:vendor/kept.tgz",
      "github:a/b#c",
      "https://example.org/a.tgz",
    ]) {
      expect(await obstacles(source)).toBe("");
    }
    for (const source of [
      "../a.tgz",
      "file:../a",
      "vendor/other.tgz",
      "git+file:///a",
      "link:gaugelab",
      "C:\\a.tgz",
    ]) {
      expect(await obstacles(source)).toContain(`gaugelab is installed from ${source}, which only`);
    }

    dependOn("/downloads/gaugelab-0.2.0.tgz");
    const out = tempFolder();
    const { code, stdout } = await runScript("phases/publish.ts", [result, out]);
    expect(stdout).toMatch(/not be able to install.*bun add \.\/vendor\/gaugelab-0.2.0.tgz/s);
    expect([code, readdirSync(out).length]).toEqual([0, 2]);
    rmSync(join(root, "bun.lock"));
    expect(await obstacles("0.2.0")).toContain("No lock file");
    writeFileSync(join(root, "package.json"), "{,}");
    expect((await publish(result, out)).obstacles.join()).toContain("package.json: line 1");
  },
);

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
  const partial = altered(author.out);
  rmSync(join(partial, "squares.csv"));
  rehash(partial);
  const fresh = join(tempFolder(), "new");
  await expect(publish(partial, fresh)).rejects.toThrow("squares.csv was written by the run");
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

test("a binding receipt gives way to other settings, thresholds or verdict only under a new amendment", async () => {
  const binding = (...edits) =>
    altered(author.out, ["receipt.json", /"binding": \w+/, '"binding":true'], ...edits);
  const amended = ["manifest.json", '"amendments": []', '"amendments": ["The gate was loosened."]'];
  const out = tempFolder();
  await publish(binding(), out);
  const first = readPublished(out);
  const looser = ["receipt.json", '"above": 100', '"above": 10'];
  for (const [edit, change] of [
    [["manifest.json", '"scale": 1', '"scale": 2'], "other settings"],
    [looser, "other thresholds"],
    [["receipt.json", '"small"', '"large"'], "the verdict small"],
  ]) {
    await expect(publish(binding(edit), out, true)).rejects.toThrow(`had ${change}, and this`);
  }
  expect(readPublished(out)).toEqual(first);

  await publish(binding(OTHER_CODE), out, true);
  await publish(binding(looser, amended), out, true);
  expect(readPublished(out).digests.amendments).toEqual(["The gate was loosened."]);
  await expect(publish(binding(amended), out, true)).rejects.toThrow("other thresholds");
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
