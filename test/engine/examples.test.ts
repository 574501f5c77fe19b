// The examples of the API reference. A line such as `x.neg(); // [-1, 3]` is checked to 0.001.
import { beforeEach, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as e from "../../engine/mod.ts";
import * as ops from "../../engine/ops/mod.ts";
import { listed, nearly } from "./listed.ts";

beforeEach(() => e.useBackend("auto"));

const FOLDER = join(import.meta.dir, "../../engine");
/** The example at the end of a doc comment, and the name that is declared next. */
const EXAMPLE = /@example\n((?: *\*(?: .*)?\n)+) *\*\/\n.*?(?:function|const|class) (\w+)/g;
const CLAIM = /^(.*); \/\/ ([-\d["].*|true|false)$/gm;

const found = [...new Bun.Glob("**/*.ts").scanSync(FOLDER)].sort().flatMap((file) =>
  [...readFileSync(join(FOLDER, file), "utf8").matchAll(EXAMPLE)].map(([, comment, name]) => ({
    name: name === "variance" ? "var" : name,
    code: comment.replace(/^ *\* ?/gm, ""),
  })),
);

const examples = found.filter(({ code }) => code.match(CLAIM));

test("every op, layer, optimiser and schedule has an example that claims a value", () => {
  const isKind = ([, { prototype }]) =>
    [e.Module, e.Optimizer, e.LRScheduler].some((Base) => prototype instanceof Base);
  const classes = Object.entries(e).filter(isKind);
  const shown = examples.map(({ name }) => name);
  const names = [...Object.keys(ops), ...classes.map(([name]) => name)];
  expect(names.filter((name) => !shown.includes(name))).toEqual([]);
});

const { var: _reserved, ...inScope } = e;
const transpiler = new Bun.Transpiler({ loader: "ts" });
const check = async (value, claimed) =>
  expect(await listed(value)).toEqual(nearly(await listed(claimed), 2.7));

test.each(examples)("the example of $name runs, and gives what it claims", async ({ code }) => {
  const body = code.replace(CLAIM, "await check($1, $2);");
  const script = transpiler.transformSync(`async function example() {\n${body}}`);
  const run = new Function("check", ...Object.keys(inScope), `${script}\nreturn example();`);
  await run(check, ...Object.values(inScope));
});
