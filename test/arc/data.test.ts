import { describe, expect, test } from "bun:test";
import { readFileSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import {
  demoTasks,
  EXPANDED_REGISTER,
  loadArc,
  PROTOCOL_REGISTER,
  splitCsv,
} from "../../phases/arc/mod.ts";
import { InputError } from "../../phases/run/mod.ts";
import { ARC_DATA, tempFolder, testWithArc } from "../support/mod.ts";
import { folderOf, kaggleFiles, taskFiles, taskJson } from "./files.ts";
import { PUBLISHED_ORACLE, testWithPublished } from "./published.ts";

/** Ids that a careless reader would take for numbers. */
const IDS = ["00576224", "0e671a1a", "12345678", "137e0012"];
const tasks = IDS.map((taskId, i) => ({ ...demoTasks()[i], taskId }));
const clean = folderOf(taskFiles(tasks));

const load = (data, register = "all") => loadArc({ data, register }, "phase3e");

async function refusal(loading) {
  const error = await loading.then(
    () => "it was accepted",
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(InputError);
  return error.message;
}

const nested = {
  ...taskFiles(tasks.slice(0, 2), "corpus/Center/"),
  ...taskFiles(tasks.slice(2), "corpus/Count/more/"),
};

describe("the same tasks, however they are kept", () => {
  const windows = (json) => `\ufeff${JSON.stringify(json, null, "\t").replaceAll("\n", "\r\n")}`;
  const extraKeys = ({ train, test }) => ({ name: '"[[[\\', test, train });
  const strays = { "README.md": "#", "._a.json": "\0", "package.json": {}, "old.json/x": "" };
  const layouts = {
    "a checkout": [{ ...taskFiles(tasks, "data/training/"), "data/evaluation/a.json": "{" }, ""],
    "its data folder": [taskFiles(tasks, "training/"), ""],
    "a folder below one called evaluation": [taskFiles(tasks, "evaluation/arc/"), "evaluation/arc"],
    "a byte-order mark, tabs and CRLF": [taskFiles(tasks, "", windows), ""],
    "extra keys": [taskFiles(tasks, "", extraKeys), ""],
    "stray files": [{ ...taskFiles(tasks.toReversed()), ...strays }, ""],
    "a folder of folders": [nested, ""],
    "folders with stray files of one name": [
      { ...nested, "a/package.json": {}, "b/package.json": {} },
      "",
    ],
    "Kaggle's file": [kaggleFiles(tasks), "arc-agi_training_challenges.json"],
    "Kaggle's folder": [{ ...kaggleFiles(tasks), ...kaggleFiles([], "evaluation") }, ""],
  };
  for (const [name, [files, inside]] of Object.entries(layouts)) {
    test(name, async () => {
      const loaded = await load(join(folderOf(files), inside));
      expect(loaded.tasks.map((task) => task.taskId)).toEqual(IDS);
      expect({ ...loaded, notices: [] }).toEqual(await load(clean));
    });
  }
});

describe("a folder of folders", () => {
  test("an evaluation split within it is never read, and is named", async () => {
    const broken = ["corpus/evaluation/a.json", "Eval2/b.json", "x/arc-agi_test_challenges.json"];
    const root = folderOf({ ...nested, ...Object.fromEntries(broken.map((name) => [name, "{"])) });
    symlinkSync(join(root, "corpus/evaluation"), join(root, "linked"));
    symlinkSync(join(root, broken[0]), join(root, "corpus/linked.json"));
    symlinkSync(root, join(root, "corpus/loop"));
    const loaded = await load(root);
    expect(loaded.tasks.map((task) => task.taskId)).toEqual(IDS);
    expect(loaded.notices[0]).toContain(join(root, "corpus/evaluation"));
  });

  test("one id twice is refused", async () => {
    const root = folderOf({ ...nested, ...taskFiles([tasks[0]], "other/") });
    expect(await refusal(load(root))).toMatch(/two files hold the task 00576224: .*other.*Center/);
  });

  test("a folder that holds tasks itself is read alone, and says so", async () => {
    const root = folderOf({ ...taskFiles(tasks), ...taskFiles(tasks, "backup/") });
    expect((await load(root)).notices).toEqual([`Not read: ${join(root, "backup")}.`]);
  });
});

describe("bad tasks", () => {
  const good = { input: [[1]], output: [[2]] };
  const withInput = (input) => ({ train: [good, { ...good, input }], test: [good] });
  const cases = [
    ['{"train": [\n  {"input": [[1,]]', "line 2, column 17: broken JSON"],
    ["", "line 1, column 1: broken JSON"],
    ["[".repeat(1e6), "line 1, column 65: nested deeper than the limit of 64"],
    ['{"train": [], "train": []}', 'line 1, column 15: the key "train" appears twice'],
    ['{"train": [], "tr\\u0061in": []}', 'the key "train" appears twice'],
    [Buffer.from('\ufeff{"train": []}', "utf16le"), "it is not UTF-8"],
    [[good], "expected an object with train and test"],
    [withInput([[1, 2], [3]]), "train[1].input row 1 has 1 cells, expected 2"],
    [withInput([]), "train[1].input is empty"],
    [withInput([[]]), "train[1].input row 0 is empty"],
    [withInput([new Array(31).fill(0)]), "row 0 has 31 cells, over the limit of 30"],
    [withInput(new Array(31).fill([0])), "has 31 rows, over the limit of 30"],
    ...[10, -1, 1.5, "1", null, true].map((color) => [
      withInput([[0, color]]),
      `row 0 cell 1 is ${JSON.stringify(color)}, expected a colour 0 to 9`,
    ]),
    [{ train: [good], test: [{ input: [[1]] }] }, "test[0].output is missing"],
    [{ train: [], test: [good] }, "train is empty"],
    [{ train: [good] }, "test is missing"],
    [{ train: new Array(33).fill(good), test: [good] }, "has 33 pairs, over the limit of 32"],
  ];
  for (const [content, message] of cases) {
    test(message, async () => {
      const folder = folderOf({ "0123abcd.json": content });
      const said = await refusal(load(folder));
      expect(said).toStartWith(join(folder, "0123abcd.json"));
      expect(said).toContain(message);
    });
  }

  test("a damaged task under any name is an error, not a stray file", async () => {
    for (const content of ['{"train": [{"input": [[', '{"train": [], "test": []}', '{"tra', ""]) {
      const folder = folderOf({ ...taskFiles(tasks), "mine.json": content });
      expect(await refusal(load(folder))).toContain("mine.json");
    }
  });

  test("a file or a corpus past its limit", async () => {
    const folder = folderOf({ "a.json": "" });
    truncateSync(join(folder, "a.json"), 257 * 1024 * 1024);
    expect(await refusal(load(folder))).toContain("larger than the limit of 256 MiB");

    const many = Object.fromEntries(Array.from({ length: 20_001 }, (_, i) => [i, 0]));
    const kaggle = folderOf({ "challenges.json": many, "solutions.json": {} });
    expect(await refusal(load(join(kaggle, "challenges.json")))).toContain("limit of 20000");
  });

  test("Kaggle's solutions must be there, and must fit", async () => {
    const [[challenges, content], [solutions, outputs]] = Object.entries(kaggleFiles(tasks));
    const withSolutions = (changed) =>
      refusal(load(folderOf({ [challenges]: content, [solutions]: { ...outputs, ...changed } })));
    expect(await refusal(load(folderOf({ [challenges]: content })))).toContain(solutions);
    expect(await withSolutions({ 12345678: undefined })).toContain("task 12345678 is missing");
    expect(await withSolutions({ 12345678: [[[1]], [[1]]] })).toContain("2 outputs, expected 1");
  });

  test("a missing path, an empty folder, a missing registered task", async () => {
    expect(await refusal(load(join(clean, "nothing")))).toContain("no such file or folder");
    expect(await refusal(load(tempFolder()))).toContain("no <id>.json task files");
    expect(await refusal(loadArc({ data: clean }, ""))).toContain("missing: 08ed6ac7, 0a2355a6");
  });

  test("an evaluation split, by any road", async () => {
    const splits = ["evaluation", "test", "evaluation2", "eval", "test-v2", "publicEval"];
    const root = folderOf({
      ...taskFiles(tasks, "data/evaluation/"),
      ...Object.assign({}, ...splits.map((split) => kaggleFiles(tasks, split))),
    });
    symlinkSync(join(root, "data/evaluation"), join(root, "link"));
    const kaggle = splits.map((split) => `arc-agi_${split}_challenges.json`);
    for (const path of [
      "",
      "data",
      "data/evaluation/",
      "data/evaluation/00576224.json",
      "link",
      ...kaggle,
    ]) {
      expect(await refusal(load(join(root, path)))).toContain("this is an evaluation split");
    }
    const latest = join(folderOf(kaggleFiles(tasks, "latest")), "arc-agi_latest_challenges.json");
    expect((await load(latest)).tasks).toHaveLength(4);
  });
});

test("one task under two ids is reported, whatever the order of its pairs", async () => {
  const copy = taskJson({ ...tasks[0], train: tasks[0].train.toReversed() });
  const { duplicates, notices } = await load(folderOf({ ...taskFiles(tasks), "z.json": copy }));
  expect(duplicates).toEqual([["00576224", "z"]]);
  expect(notices[0]).toContain("00576224 and z are the same task");
});

describe("registers", () => {
  const withRegister = (text) => load(clean, join(folderOf({ "r.csv": text }), "r.csv"));
  const plain = "task_id,prior,split\n00576224,color_role,test\n0e671a1a,,validation\n";
  const variants = {
    plain,
    semicolons: plain.replaceAll(",", ";"),
    tabs: plain.replaceAll(",", "\t"),
    "a byte-order mark and CRLF": `\ufeff${plain.replaceAll("\n", "\r\n")}`,
    "capitals and spaces": plain.toUpperCase().replaceAll("_", " ").replaceAll(",", " , "),
    "a title and empty rows": `My tasks, May\n\n${plain.replaceAll(",", ";").replace("\n", "\n;;\n")}`,
    "other columns, in another order":
      'note,split,prior,task_id\n"a, b",validation,,0e671a1a\n,test,color-role,\'00576224',
  };
  for (const [name, text] of Object.entries(variants)) {
    test(name, async () => expect(splitCsv((await withRegister(text)).tasks)).toBe(plain));
  }

  const refused = [
    ["576224,x,test", "row 4: task id 576224 looks as if a spreadsheet turned it into a number"],
    ["576224,x,test", "it was probably 00576224"],
    ["1.37E+14,x,test", "it was probably 137e0012"],
    ["1.23E+07,x,test", "turned it into a number"],
    ["0E671A1A,x,test", "row 4: task 0e671a1a is a duplicate of row 3"],
    ["87654321,x,test", 'row 4: task "87654321" is not in'],
    ["12345678,x,dev", 'row 4: the split is "dev", expected one of train, validation, test'],
    [",x,test", "row 4: the task id is empty"],
    ['"12345678,x,test', "row 4: Quoted field unterminated"],
    ['12345678,"big" shapes,test\n137e0012,"a",test', "row 4: Trailing quote on quoted field"],
    ['12345678,"big,test\n137e0012,a",test', "row 4: a quoted cell runs over several lines"],
  ];
  for (const [row, message] of refused) {
    test(message, async () => expect(await refusal(withRegister(plain + row))).toContain(message));
  }

  test("UTF-16, as a spreadsheet's Unicode text is", async () => {
    expect(await refusal(withRegister(Buffer.from(plain, "utf16le")))).toContain("not UTF-8");
  });

  test("no header, or nothing below it", async () => {
    expect(await refusal(withRegister("00576224,x,test"))).toContain("no header row");
    expect(await refusal(withRegister("task_id,prior,split"))).toContain("lists no task");
  });
});

testWithArc("only the pinned content, under the protocol's own register, can bind", async () => {
  const real = await loadArc({ data: ARC_DATA }, "phase3e");
  expect(real.plan.reasons).toEqual([]);
  expect(await loadArc({ data: folderOf(kaggleFiles(real.tasks)) }, "phase3e")).toEqual(real);

  const changed = structuredClone(real.tasks);
  changed[0].test[0].output.cells[0] ^= 1;
  const other = await loadArc({ data: folderOf(taskFiles(changed)) }, "phase3e");
  expect(other.plan.reasons).toEqual(["the tasks differ from ARC-AGI-2 at commit f3283f7"]);

  const file = join(folderOf({ "r.csv": splitCsv(PROTOCOL_REGISTER) }), "r.csv");
  const { reasons } = (await load(ARC_DATA, file)).plan;
  expect(reasons).toEqual(["the register is not the protocol's own"]);
});

testWithPublished("the expanded register is the source's, and never binds", async () => {
  const lines = (text) => text.trim().split(/\r?\n/).sort();
  const published = readFileSync(join(PUBLISHED_ORACLE, "expanded-register.csv"), "utf8");
  expect(lines(splitCsv(EXPANDED_REGISTER))).toEqual(lines(published));
  const { tasks, plan } = await load(ARC_DATA, "expanded");
  expect([tasks.length, plan.reasons.length]).toEqual([108, 1]);
});
