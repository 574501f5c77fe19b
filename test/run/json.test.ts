import { expect, test } from "bun:test";
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { z } from "zod";
import { InputError, parseJson, readJson, validated } from "../../phases/run/mod.ts";
import { tempFolder } from "../support/mod.ts";

function saved(content) {
  const file = join(tempFolder(), "a.json");
  writeFileSync(file, content);
  return file;
}

test("any JSON reads as JSON.parse reads it, and any cut of it is read or refused", async () => {
  const layout = fc.constantFrom("", " ", "\t");
  const property = fc.property(fc.jsonValue({ maxDepth: 6 }), layout, fc.nat(), (value, gap, n) => {
    const text = JSON.stringify({ 'a":{': value }, null, gap);
    expect(parseJson(text, "a")).toEqual(JSON.parse(text));
    expect(() => parseJson(text.slice(0, n % text.length), "a")).toThrow(InputError);
  });
  await fc.assert(property, { seed: 1 });
});

test.each([
  ['{"train": 1,\n "tr\\u0061in" : 2}', 'line 2, column 2: the key "train" appears twice'],
  ['[{"a": {"a": 1}}, {"a": 1, "a": 1}]', 'line 1, column 28: the key "a" appears twice'],
  ['{"a":: 1}', "line 1, column 6: broken JSON"],
  ['{"a": 1, b: 2}', "line 1, column 10: broken JSON"],
  ["[1,]", "line 1, column 4: broken JSON"],
  ["", "line 1, column 1: broken JSON"],
  [`${"[".repeat(65)}${"]".repeat(65)}`, "line 1, column 65: nested deeper than the limit of 64"],
])("%j is refused", (text, cause) => {
  expect(() => parseJson(text, "a.json")).toThrow(`a.json: ${cause}`);
});

test("a file may have a byte-order mark and Windows line ends, but must be UTF-8", () => {
  expect(readJson(saved('\ufeff{\r\n"é": 1}\r\n'))).toEqual({ é: 1 });
  for (const bytes of [
    Buffer.from("\ufeff{}", "utf16le"),
    Buffer.from("{}", "utf16le"),
    Buffer.from('"é"', "latin1"),
  ]) {
    expect(() => readJson(saved(bytes))).toThrow("a.json: it is not UTF-8");
  }
});

test("a missing file, a folder and a file over the limit are refused by name", () => {
  const file = saved("");
  truncateSync(file, 2 ** 20 + 1);
  expect(() => readJson(file, { limitMiB: 1 })).toThrow("a.json: cannot be read: it is larger");
  expect(() => readJson(`${file}x`)).toThrow("a.jsonx: cannot be read: there is no such file");
  expect(() => readJson(tempFolder())).toThrow("it is not a file");
});

test("checking a schema stops at the first fault", () => {
  let checked = 0;
  const row = z.custom(() => checked++ < 3, "no row");
  const rows = Array(1000).fill(0);
  expect(() => validated(z.object({ rows: z.array(row) }), { rows }, "a.json")).toThrow(
    "a.json: rows[3]: no row",
  );
  expect(checked).toBe(4);
});
