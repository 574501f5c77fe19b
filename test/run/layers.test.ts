/** Imports go one way, and a study uses a library only through its documented face. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../support/mod.ts";

const read = (file) => readFileSync(join(ROOT, file), "utf8");
const sources = (pattern) => [...new Bun.Glob(pattern).scanSync(ROOT)].sort();

/** What each folder may import. A script in phases/ may import any of them. */
const MAY_USE = {
  engine: [],
  run: ["engine"],
  arc: ["engine", "run"],
  gaussiangpt: ["engine", "run"],
  phase3e: ["engine", "run", "arc"],
  edit: ["engine", "run", "arc"],
  learner: ["engine", "run", "arc"],
  solver: ["engine", "run", "arc"],
  solve: ["engine", "run", "arc", "solver", "learner"],
  "branch-e": ["engine", "run", "arc", "edit", "solver", "learner"],
  chart: ["engine", "run", "gaussiangpt"],
  template: [],
};
const LIBRARIES = ["engine", "run", "arc", "gaussiangpt"];

/** The `gaugelab` command is the study library's own front, and no study. */
const COMMAND = /^phases\/(gaugelab|new|publish|verify)\.ts$/;

/** These import next to nothing, so code without tensors takes them alone, and starts sooner. */
const LEAVES = /^engine\/(plumbing\/held|numbers\/\w+|backends\/cpu\/wasm-encoding)\.ts$/;

const folderOf = (file) => /^(?:phases\/)?([\w-]+)\//.exec(file)?.[1];
const isScript = (file) => folderOf(file) === "phases";

/** Type-only imports count too, so this reads the text. */
function importsOf(file, text = read(file)) {
  const found = text.matchAll(/(?:from |import\(|import |require\()"(\.[^"]+)"/g);
  return [...found].map(([, path]) => join(dirname(file), path));
}

function objection(file, imported) {
  const [from, to] = [file, imported].map(folderOf);
  if (from === to || imported === "package.json") return null;
  if (isScript(file) ? !(to in MAY_USE) : !MAY_USE[from]?.includes(to)) return "the wrong way";
  const isFace = /^(phases\/)?\w+\/mod\.ts$/.test(imported) || LEAVES.test(imported);
  return LIBRARIES.includes(to) && !isFace && !COMMAND.test(file) ? "past mod.ts" : null;
}

test("the rules object to what they should", () => {
  expect(
    importsOf("phases/edit/a.ts", 'import type { A } from "../run/errors.ts"; import("./b.ts")'),
  ).toEqual(["phases/run/errors.ts", "phases/edit/b.ts"]);
  expect(objection("phases/edit/a.ts", "phases/run/errors.ts")).toBe("past mod.ts");
  expect(objection("phases/chart.ts", "engine/ops/mod.ts")).toBe("past mod.ts");
  expect(objection("phases/run/a.ts", "phases/arc/mod.ts")).toBe("the wrong way");
  expect(objection("phases/edit/a.ts", "phases/phase3e/mod.ts")).toBe("the wrong way");
  expect(objection("phases/edit/a.ts", "phases/phase3d.ts")).toBe("the wrong way");
  expect(objection("phases/phase3d.ts", "fixtures/a.ts")).toBe("the wrong way");
});

test("imports go one way, and into a library only through its mod.ts", () => {
  const files = sources("{engine,phases}/**/*.ts");
  const faults = files.flatMap((file) =>
    importsOf(file)
      .filter((imported) => objection(file, imported))
      .map((imported) => `${file} imports ${imported}: ${objection(file, imported)}`),
  );
  expect(faults).toEqual([]);
});

/** The study library's layers, lowest first. Each may import those before it. */
const LAYERS = [
  ...["errors.ts", "json.ts", "judging", "reporting", "defining", "provenance", "executing"],
  ...["cli.ts", "mod.ts", "verifying"],
];

test("the study library is in layers", () => {
  const levelOf = (file) => LAYERS.indexOf(/^phases\/run\/([^/]+)/.exec(file)?.[1]);
  const files = sources("phases/run/**/*.ts");
  expect(files.filter((file) => levelOf(file) < 0)).toEqual([]);
  const upwards = files.flatMap((file) =>
    importsOf(file)
      .filter((imported) => levelOf(imported) > levelOf(file))
      .map((imported) => `${file} imports ${imported}`),
  );
  expect(upwards).toEqual([]);
});

/** Each chain of imports that comes back to where it began. */
function cyclesIn(files, imports) {
  const [cycles, done] = [[], new Set()];
  function visit(file, path) {
    if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file].join(" -> "));
    else if (!done.has(file)) {
      for (const imported of imports(file)) visit(imported, [...path, file]);
      done.add(file);
    }
  }
  for (const file of files) visit(file, []);
  return cycles;
}

test("no file imports itself by way of others, not even for a type", () => {
  expect(cyclesIn(["a"], (file) => ({ a: ["b"], b: ["a"] })[file])).toEqual(["a -> b -> a"]);
  const imports = (file) => importsOf(file).filter((imported) => imported.endsWith(".ts"));
  expect(cyclesIn(sources("{engine,phases}/**/*.ts"), imports)).toEqual([]);
});

test("fixtures/ imports nothing of phases/", () => {
  const imported = sources("fixtures/**/*.ts").flatMap((file) => importsOf(file));
  expect(imported.filter((file) => file.startsWith("phases/"))).toEqual([]);
});

/** Each name that a module exports, and whether a doc comment precedes its declaration. */
function exportsOf(file) {
  const text = read(file);
  const declared = text.matchAll(
    /(\*\/\n)?^export (?:abstract |async )?(?:class|const|function\*?|interface|type) (\w+)/gm,
  );
  const names = [...declared].map(([, comment, name]) => [name, Boolean(comment)]).reverse();
  for (const [, list, path] of text.matchAll(
    /^export (?:type )?(?:\*|\{([^}]*)\}) from "(.*)"/gm,
  )) {
    const inner = exportsOf(join(dirname(file), path));
    const chosen = list?.split(",").map((entry) => /\w+(?= as |\s*$)/.exec(entry)?.[0]);
    names.push(...(chosen?.filter(Boolean).map((name) => [name, inner.get(name)]) ?? inner));
  }
  return new Map(names);
}

test.each(sources("phases/{run,arc,gaussiangpt,edit,solver,branch-e}/mod.ts"))(
  "every name of %s has a doc comment",
  async (file) => {
    const names = exportsOf(file);
    expect(names.size).toBeGreaterThanOrEqual(Object.keys(await import(join(ROOT, file))).length);
    expect([...names.keys()].filter((name) => !names.get(name))).toEqual([]);
  },
);
