/** What keeps a committed run from binding. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { commitmentOf, unamendedChanges } from "../../phases/run/provenance/amendments.ts";
import { readJson, testWithPrograms } from "../support/mod.ts";
import { userProject } from "./project.ts";

const testWithGit = testWithPrograms("git");

testWithGit("a loosened gate binds only under a new amendment", async () => {
  const project = await userProject({ hasCopy: true });
  const after = async (from, to) => {
    project.edit("study.ts", from, to);
    await project.commit();
    return project.run();
  };
  expect(await project.run()).toMatchObject({ branch: "not_supported", binding: true });
  expect((await after('name: "total"', 'name: "sum"')).binding).toBe(true);

  const reason =
    "it replaces a binding result that had other thresholds and the verdict not_supported, " +
    "and the study declares no new amendment";
  const unbound = { branch: "supported", binding: false, non_binding_reasons: [reason] };
  expect(await after("above: 10", "above: 1")).toMatchObject({ ...unbound, computed: 2 });
  expect(readFileSync(join(project.cwd, "results/mine/standing.txt"), "utf8")).toBe("exploratory");
  // The binding result has gone, but running again does not make it forgotten.
  expect(await project.run()).toMatchObject(unbound);

  expect((await after("amendments: []", 'amendments: ["The gate is 1."]')).binding).toBe(true);
  expect(readJson(project.cwd, "results/mine/manifest.json").amendments).toEqual([
    "The gate is 1.",
  ]);
  expect((await after("epochs: 1", "epochs: 2")).stdout).toContain("that had other settings, and");
});

testWithGit("a binding result with a damaged receipt can be replaced", async () => {
  const project = await userProject({ hasCopy: true });
  await project.run();
  project.write("results/mine/receipt.json", "{");
  expect(await project.run()).toMatchObject({ code: 0, total: 3 });
});

test("gates may be renamed or reordered, but may not swap their thresholds", () => {
  const of = (...gates) =>
    commitmentOf(
      { settings: {} },
      { gate_results: gates.map(([name, above]) => ({ name, threshold: { above } })) },
    );
  const changes = (...gates) => unamendedChanges(of(["a", 1], ["b", 2]), of(...gates));
  expect([changes(["b", 2], ["a", 1]), changes(["x", 1], ["y", 2])]).toEqual(["", ""]);
  expect(changes(["a", 2], ["b", 1])).toBe("other thresholds");
  expect(changes(["a", 1])).toBe("other thresholds");
  expect(unamendedChanges(of(["a", 1], ["a", 2]), of(["a", 0], ["a", 2]))).toBe("other thresholds");
});

test("an amendment cannot be taken back", () => {
  const of = (...amendments) => commitmentOf({ settings: {}, amendments }, {});
  expect(unamendedChanges(of("The gate is 1."), of())).toBe("more amendments");
});

testWithGit("a run under an option that nothing records does not bind", async () => {
  const project = await userProject({ hasCopy: true });
  expect((await project.run(["--scale", "9"])).non_binding_reasons).toEqual([
    "--scale was given, but neither the settings nor the inputs record it",
  ]);
  expect(await project.run(["--scale", "1", "--way", "path"])).toMatchObject({
    total: 3,
    binding: true,
  });
});

testWithGit("git's own reason for refusing a repository is given, without its path", async () => {
  const project = await userProject({ hasCopy: true });
  const foreign = { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1", GIT_CONFIG_GLOBAL: "/dev/null" };
  const ended = await project.run([], { ...foreign, GIT_CONFIG_NOSYSTEM: "1" });
  expect(ended.non_binding_reasons).toEqual([
    "the code cannot be shown to be committed, because git says: detected dubious ownership in repository",
  ]);
  expect(ended.stderr).toContain("safe.directory");
  const { stdout } = await project.run([], { PATH: "/nowhere" });
  expect(stdout).toContain("git is not on the PATH");
});
