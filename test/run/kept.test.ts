/** Files that a unit keeps on disk, beside its value. */
import { expect, test } from "bun:test";
import { readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { piecesOf } from "../../phases/run/executing/folder.ts";
import { digestValue } from "../../phases/run/executing/shards.ts";
import { Store } from "../../phases/run/executing/store.ts";
import { tempFolder } from "../support/mod.ts";

const newStore = () => new Store(join(tempFolder(), "work"));

async function write(store, text, kind = "unit") {
  async function* pieces() {
    for (const letter of text) yield Buffer.from(letter);
  }
  store.write("stage", "key", { count: 1, file: await store.keep("stage", "key", pieces()) }, kind);
  return store.read("stage", "key", kind).value;
}

test("a kept file comes back unread, from a work folder that has moved too", async () => {
  const store = newStore();
  const digest = digestValue(await write(store, "abc"));
  const moved = new Store(`${store.folder}-moved`);
  renameSync(store.folder, moved.folder);
  const { value } = moved.read("stage", "key");
  expect([value.count, await structuredClone(value).file.text()]).toEqual([1, "abc"]);
  expect(Buffer.concat([...piecesOf(value.file)]).toString()).toBe("abc");
  expect(digestValue(value)).toBe(digest);
  expect(digestValue(await write(newStore(), "abd"))).not.toBe(digest);
});

test("a unit whose file has changed or gone is damaged", async () => {
  for (const harm of [(path) => writeFileSync(path, "abd"), rmSync]) {
    const store = newStore();
    harm((await write(store, "abc")).file.name);
    expect(store.read("stage", "key")).toEqual({ state: "damaged" });
  }
});

test("the files of a saved state go when it does, unless its successor has them", async () => {
  const store = newStore();
  const kept = () => readdirSync(join(store.folder, "stage")).filter((name) => /kept/.test(name));
  for (const text of ["a", "b", "b"]) {
    expect(await (await write(store, text, "partial")).file.text()).toBe(text);
    expect(kept()).toHaveLength(1);
  }
  store.write("stage", "key", "failed");
  expect(kept()).toEqual([]);
});
