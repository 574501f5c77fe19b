import { expect, test } from "bun:test";
import {
  appendFileSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import {
  ROOT,
  readJson,
  runScript,
  stableHashes,
  start,
  tempFolder,
  testWithPrograms,
} from "../support/mod.ts";
import { plainHashes, TOY, toyLab } from "./helpers.ts";

test("a demo run says so, and writes under the user's folder", async () => {
  const { code, stdout, cwd } = await runScript(TOY);
  expect(code).toBe(0);
  expect(stdout).toContain("Not binding (demo)");
  expect(stdout).toContain("Report: results/demo/toy-v1/report.html");
  expect(stableHashes(join(cwd, "results/demo/toy-v1"))).toEqual(await plainHashes());
});

test("a reason not to bind may come from the work, and the result still verifies", async () => {
  const lab = toyLab();
  const { stdout } = await lab.run(["--data", lab.write("one.json", [1])]);
  expect(stdout).toContain("the total is only 1");
  expect(readJson(lab.out, "receipt.json")).toMatchObject({
    binding: false,
    non_binding_reasons: ["the total is only 1"],
  });
  const verified = await runScript("phases/verify.ts", [lab.out, "--script", TOY, "--rerun"]);
  expect(verified).toMatchObject({ code: 0 });
});

test("a unit's cost counts its own tensors, and not the weights that it shares", async () => {
  const { cwd } = await runScript(TOY, ["tensors", "--out", "out", "--workers", "1"]);
  const { cost } = readJson(cwd, "out/manifest.json");
  expect([cost.peakBytes, cost.seconds > 0]).toEqual([8, true]);
});

test("--json prints the receipt alone", async () => {
  const lab = toyLab();
  const { stdout } = await lab.run(["--json"]);
  expect(stdout).toBe(readFileSync(join(lab.out, "receipt.json"), "utf8"));
  expect(JSON.parse(stdout)).toMatchObject({ format_version: 1, total: 91, binding: false });
});

test.each([
  [["--workers", "0"], "Expected a whole number, 1 or more"],
  [["--workers", "1.5"], "Expected a whole number"],
  [["--out", ""], "It is empty"],
  [["--out", "."], "choose a new folder"],
  [["--nonsense"], "unknown option"],
  [["--shard", "3"], "--shard must be 0 to 2"],
  [["--shard", "0", "--merge"], "cannot be used with"],
  [["--shard", "0", "--stage", "cubes"], "there are: squares, sums"],
  [["--scale", "2", "tensors"], "--scale must come after tensors"],
  [["tensors", "--adapter", "intel"], "--adapter needs --backend gpu"],
  [["tensors", "--backend", "gpu", "--arithmetic", "fused"], "--arithmetic is for a CPU"],
  [["--dry-run"], "--dry-run needs --slurm"],
  [["--data", "absent.json"], "absent.json does not exist"],
])("%j is bad usage, and writes nothing", async (args, message) => {
  const { code, stderr, cwd } = await runScript(TOY, args);
  expect([code, readdirSync(cwd)]).toEqual([2, []]);
  expect(stderr).toContain(message);
});

test.each([
  [{ TOY_BAD: "square 4" }, 2, "error: square 4 is bad\n"],
  [
    { TOY_NAN: "square 4" },
    1,
    "error: in the unit 4 of the stage squares, the loss of square 4 is NaN, not a finite number\n",
  ],
])("%j in a unit ends alike with and without workers", async (env, exit, message) => {
  for (const workers of ["1", "2"]) {
    const lab = toyLab();
    const { code, stderr } = await lab.run(["--workers", workers], env);
    expect([code, existsSync(lab.out)]).toEqual([exit, false]);
    expect(stderr).toEndWith(message);
  }
});

test("a worker that dies is a failure, not a hang", async () => {
  const lab = toyLab();
  const { code, stderr } = await lab.run(["--workers", "2"], { TOY_EXIT: "square 4" });
  expect([code, existsSync(lab.out)]).toEqual([1, false]);
  if (navigator.hardwareConcurrency > 1) expect(stderr).toContain("a worker ended");
});

test("a worker's failed import is told by its cause", async () => {
  const { code, stderr } = await toyLab().run(["--workers", "2"], { TOY_IMPORT: "square 4" });
  expect(stderr).toContain("Cannot find module './square 4.ts'");
  expect(code).toBe(1);
});

test.each(["auto", "wasm", "reference"])(
  "workers compute with shared weights on %s",
  async (backend) => {
    const { stdout, cwd } = await runScript(TOY, [
      "tensors",
      "--backend",
      backend,
      "--out",
      "o",
      "--json",
    ]);
    expect(JSON.parse(stdout).values).toEqual([1, 2, 2, 4, 3, 6]);
    expect(readJson(cwd, "o/manifest.json").backend.name).toMatch(
      backend === "auto" ? /wasm|native/ : backend,
    );
    expect(readdirSync(cwd)).toEqual(["o"]);
    expect(
      (await runScript("phases/verify.ts", ["o", "--script", TOY, "--rerun"], { cwd })).code,
    ).toBe(0);
  },
);

test("only a demo or the same run is replaced without --force", async () => {
  const lab = toyLab();
  const [a, b] = [lab.write("a.json", [1, 2]), lab.write("b.json", [20])];
  const total = () => readJson(lab.out, "receipt.json").total;
  await lab.run();
  expect((await lab.run(["--data", a])).code).toBe(0);
  expect((await lab.run(["--data", a])).code).toBe(0);

  lab.forget();
  const refused = await lab.run(["--data", b, "--scale", "2"]);
  expect(refused.stderr).toContain("holds a result made with other data and settings");
  expect([refused.code, total(), lab.events()]).toEqual([2, 5, []]);
  await lab.run(["--data", b, "--force"]);
  expect(total()).toBe(400);
});

test("a user's file in a result is not lost to a rerun", async () => {
  const lab = toyLab();
  await lab.run();
  writeFileSync(join(lab.out, "notes.txt"), "mine");
  expect((await lab.run()).stderr).toContain("notes.txt is no part of that result");
  expect(existsSync(join(lab.out, "notes.txt"))).toBe(true);
});

test("what is not a result is never touched, even with --force", async () => {
  const lab = toyLab();
  mkdirSync(lab.out);
  for (const file of ["manifest.json", "hashes.json"]) lab.write(`out/${file}`, {});
  for (const out of [lab.out, join(lab.out, "hashes.json"), join(lab.out, "hashes.json/x")]) {
    expect((await lab.run(["--out", out, "--force"])).code).toBe(2);
  }
  expect(readdirSync(lab.cwd, { recursive: true }).sort()).toEqual([
    "out",
    "out/hashes.json",
    "out/manifest.json",
  ]);
});

test("a file in the work folder's place is named", async () => {
  const lab = toyLab();
  lab.write("out.work", {});
  expect((await lab.run()).stderr).toContain("out.work is a file, not a folder");
});

test("--out may be a link to an empty folder", async () => {
  const [lab, elsewhere] = [toyLab(), tempFolder()];
  symlinkSync(elsewhere, lab.out);
  await lab.run();
  expect(lstatSync(lab.out).isSymbolicLink()).toBe(true);
  expect(stableHashes(elsewhere)).toEqual(await plainHashes());
});

test("commands.md repeats the run elsewhere, with what the environment gave and no path", async () => {
  const lab = toyLab("it's $HOME");
  const data = join(lab.cwd, lab.write('-a "b".json', [7]));
  await lab.run([], { TOY_DATA: data });
  const page = readFileSync(join(lab.out, "commands.md"), "utf8");
  for (const path of [lab.cwd, ROOT, "$HOME", ".."]) expect(page).not.toContain(path);

  const cwd = tempFolder();
  symlinkSync(join(ROOT, "test"), join(cwd, "test"));
  cpSync(data, join(cwd, "inputs", '-a "b".json'));
  const command = /^ {4}bun .*/m.exec(page)[0].replace(" bun ", ` '${process.execPath}' `);
  await start(["sh", "-c", command], { cwd }).finished;
  expect(stableHashes(join(cwd, "results/again"))).toEqual(stableHashes(lab.out));
});

testWithPrograms("git")(
  "only committed code binds, and other code's work is kept apart",
  async () => {
    const cwd = tempFolder();
    for (const path of ["engine", "phases", "test/run/toy.ts", "package.json", "LICENSE"]) {
      cpSync(join(ROOT, path), join(cwd, path), { recursive: true });
    }
    symlinkSync(join(ROOT, "node_modules"), join(cwd, "node_modules"));
    writeFileSync(join(cwd, "data.json"), "[1, 2, 3]");
    const toy = (...args) =>
      runScript(join(cwd, "test/run/toy.ts"), ["--data", "data.json", ...args], { cwd });
    expect((await toy("--out", "loose")).stdout).toContain("not in a git checkout");

    const commit =
      "git init -q && git add . && git -c user.name=t -c user.email=t@localhost commit -qm t";
    await start(["sh", "-c", commit], { cwd }).finished;
    expect((await toy()).stdout).toContain("This result is binding.\nReport: results/toy-v1/");
    expect(readJson(cwd, "results/toy-v1/manifest.json").git_commit).toMatch(/^[\da-f]{40}/);
    expect((await toy("--scale", "2")).stdout).toContain("Report: results/exploratory/toy-v1/");
    await toy("--out", "mixed", "--shard", "0");

    appendFileSync(join(cwd, "phases/run/judging/figures.ts"), "// edited\n");
    expect((await toy("--out", "edited")).stdout).toContain("the code has uncommitted changes");
    expect((await toy("--out", "mixed", "--merge")).stderr).toContain(
      "shard 0: made with other code",
    );

    const verify = ["results/toy-v1", "--script", "test/run/toy.ts", "--rerun", "--json"];
    const verified = await runScript(join(cwd, "phases/verify.ts"), verify, { cwd });
    expect(JSON.parse(verified.stdout)).toMatchObject({
      passed: true,
      code_changes: ["phases/run/judging/figures.ts has changed"],
    });
  },
);
