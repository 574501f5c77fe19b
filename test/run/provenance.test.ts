/** Which files count as a study's code, and whether git has them. */
import { expect, test } from "bun:test";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { locality } from "../../phases/phase3e/locality/study.ts";
import { hashCode } from "../../phases/run/provenance/code.ts";
import { filesNotIn, findCommit } from "../../phases/run/provenance/git.ts";
import { whyNotPinned } from "../../phases/run/provenance/installed.ts";
import { ROOT, runScript, start, tempFolder, testWithPrograms } from "../support/mod.ts";

function folderOf(files, root = tempFolder()) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return root;
}

const ownFiles = ({ sourceHashes }) =>
  Object.keys(sourceHashes).filter((name) => !name.startsWith("gaugelab:"));

test("every kind of import is followed, at any depth, and nothing else is", () => {
  const root = folderOf({
    "package.json": '{"imports": {"#alias": "./lib/aliased.ts"}}',
    "bun.lock": "",
    "spec.md": "",
    "studies/main.ts": `#!/usr/bin/env bun
      import "./first"; import "#alias"; import "theirs"; import "linked"; import "node:fs";
      import type { T } from "./types.ts";
      import words from "./words.txt"; import broken from "./broken.js" with { type: "text" };
      // import "./unused.ts";
      new Worker(new URL("./worker.ts", import.meta.url)); new URL("./data.csv", import.meta.url);
      export const later = () => [import("./lazy.tsx"), require("./old.cjs"), import("./absent.ts")];`,
    "studies/first.ts": 'export * from "../lib/index.ts"; import "./main.ts";',
    "lib/index.ts": 'export { default } from "./table.json";',
    "studies/broken.js": "not ( code",
    "workspace/index.js": "",
    "node_modules/theirs/index.js": "",
    ...Object.fromEntries(
      "lib/table.json lib/aliased.ts prompts/a.txt prompts/deep/b.bin"
        .split(" ")
        .map((name) => [name, ""]),
    ),
    ...Object.fromEntries(
      "types.ts words.txt unused.ts worker.ts data.csv lazy.tsx old.cjs"
        .split(" ")
        .map((name) => [`studies/${name}`, ""]),
    ),
  });
  symlinkSync("../workspace", join(root, "node_modules/linked"));
  const study = { specs: { spec_hash: "spec.md" }, code: ["prompts"] };
  const code = hashCode(join(root, "studies/main.ts"), study);
  expect(ownFiles(code).join(" ")).toBe(
    "bun.lock lib/aliased.ts lib/index.ts lib/table.json prompts/a.txt prompts/deep/b.bin spec.md " +
      "studies/broken.js studies/first.ts studies/lazy.tsx studies/main.ts studies/old.cjs " +
      "studies/words.txt studies/worker.ts workspace/index.js",
  );
  expect(() =>
    hashCode(join(root, "studies/main.ts"), { specs: { spec_hash: "typo.md" } }),
  ).toThrow(`the study names typo.md, which is not in ${root}`);
});

test("of gaugelab, only what a run can load counts", () => {
  const names = (path, study) => Object.keys(hashCode(path, { specs: {}, ...study }).sourceHashes);
  const plain = join(folderOf({ "main.ts": `import "${ROOT}/phases/run/mod.ts";` }), "main.ts");
  const ours = (study) => names(plain, study).map((name) => name.replace("gaugelab:", ""));
  const byPath = ["executing/worker.ts", "executing/worker-packages.ts", "reporting/style.css"];
  expect(ours()).toEqual(expect.arrayContaining(byPath.map((name) => `phases/run/${name}`)));
  expect(ours().filter((name) => /tensor|backends|verifying/.test(name))).toEqual([]);
  expect(ours({ engine: true })).toContain("engine/backends/gpu/backend.ts");
  expect(ours({ engine: true }).filter((name) => /lessons/.test(name))).toEqual([]);
  const script = join(ROOT, "phases/phase3e.ts");
  expect(names(script).filter((name) => /lessons|backends|chart|solver/.test(name))).toEqual([]);
  expect(names(script, locality)).toContain("engine/formats/safetensors.ts");
});

testWithPrograms("git")("a file is committed only if the commit holds its very text", async () => {
  const outside = folderOf({ "far.ts": "" });
  const root = folderOf({
    ".gitignore": "ignored.ts",
    "bun.lock": "",
    "shared.ts": "",
    "app/package.json": "{}",
    "app/main.ts": [
      "../shared",
      "./ignored",
      "./hidden",
      "./é space",
      `${outside}/far`,
      `${ROOT}/phases/run/errors`,
    ]
      .map((path) => `import "${path}.ts";\n`)
      .join(""),
    "app/ignored.ts": "",
    "app/hidden.ts": "",
    "app/é space.ts": "// one\n// two\n",
  });
  const commit =
    "git init -q && git add . && git -c user.name=t -c user.email=t@localhost commit -qm t";
  await start(["sh", "-c", `${commit} && git update-index --assume-unchanged app/hidden.ts`], {
    cwd: root,
  }).finished;
  folderOf({ "app/hidden.ts": "// edited", "app/é space.ts": "// one\r\n// two\r\n" }, root);

  const code = hashCode(join(root, "app/main.ts"), { specs: {} });
  expect(ownFiles(code)).toContain("../bun.lock");
  const head = findCommit(code.project);
  expect(filesNotIn(code.project, head, code.sourceHashes)).toEqual([
    expect.stringMatching(/far\.ts$/),
    "hidden.ts",
    "ignored.ts",
  ]);
  expect(await whyNotPinned(code)).toBe(
    "gaugelab is not installed from a lock file of this project",
  );
});

test.each([
  ["../up", "a study's name is letters, digits"],
  ['a"b', "a study's name is letters, digits"],
  ["taken", "taken already exists"],
  ["fine", "does not depend on gaugelab"],
])("gaugelab new %s is refused", async (name, message) => {
  const cwd = folderOf({ "package.json": "{}", "taken/mine.txt": "" });
  const { code, stderr } = await runScript(join(ROOT, "phases/gaugelab.ts"), ["new", name], {
    cwd,
  });
  expect(stderr).toContain(message);
  expect(code).toBe(2);
});
