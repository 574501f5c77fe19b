/** `verify` claims no more than it checks: a changed field is caught, or was named as not checked. */
import { expect, test } from "bun:test";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { InputError, sha256 } from "../../phases/run/mod.ts";
import { verify } from "../../phases/run/verifying/verify.ts";
import { load } from "../../phases/verify.ts";
import { TOY, toyLab } from "../run/helpers.ts";
import { readJson, tempFolder } from "../support/mod.ts";
import { COMMANDS, resultOf } from "../support/studies.ts";

/** The path of every field. Of a list or a table of digests, the first and the last stand for all. */
function fieldsOf(value, path = []) {
  if (typeof value !== "object" || value === null || Object.keys(value).length === 0) return [path];
  const keys = Object.keys(value);
  const isList = Array.isArray(value) || keys.every((key) => /^[\da-f]{32,}$/.test(value[key]));
  const tried = isList ? new Set([keys[0], keys.at(-1)]) : keys;
  return [...tried].flatMap((key) => fieldsOf(value[key], [...path, key]));
}

/** Another value of the same type, so that it is not merely the file's form that gives it away. */
function other(value) {
  if (value === "demo" || value === "exploratory") return value === "demo" ? "exploratory" : "demo";
  if (typeof value === "string") return `${value.slice(0, -1)}${value.endsWith("0") ? 1 : 0}`;
  if (typeof value === "number") return value + 1;
  if (typeof value === "boolean") return !value;
  return Array.isArray(value) ? ["more"] : 0.5;
}

/** Rebuilding is slow, and gives the same again unless something that it was given has changed. */
function remembering(study) {
  const known = new Map();
  const rebuild = async (stored) => {
    const key = JSON.stringify([stored.standing, stored.settings, stored.inputs]);
    const attempt = ([method, file]) => Bun.hash(stored[method](file));
    const earlier = known.get(key);
    if (earlier?.asked.every((call, i) => attempt(call) === earlier.answers[i]))
      return earlier.rebuilt;
    const asked = [];
    const watched = { ...stored };
    for (const method of ["read", "bytes", "barrier"]) {
      watched[method] = (file) => asked.push([method, file]) && stored[method](file);
    }
    const rebuilt = await study.rebuild(watched);
    known.set(key, { asked, answers: asked.map(attempt), rebuilt });
    return rebuilt;
  };
  return study.rebuild ? { ...study, rebuild } : study;
}

/** Changes each field that verify claims to check. Returns those whose change passes. */
async function overclaimed(original, options = {}, script = undefined) {
  const folder = tempFolder();
  cpSync(original, folder, { recursive: true });
  const manifest = readJson(folder, "manifest.json");
  const loaded = await load(manifest, script);
  const study = remembering(loaded.study);
  const check = () =>
    verify(folder, {
      overrides: [],
      workers: 1,
      load: async () => ({ ...loaded, study }),
      ...options,
    });
  const { passed, unchecked } = await check();
  expect(passed).toBe(true);

  const hashes = readJson(folder, "hashes.json");
  const write = (file, text) => {
    writeFileSync(join(folder, file), text);
    writeFileSync(join(folder, "hashes.json"), JSON.stringify({ ...hashes, [file]: sha256(text) }));
  };
  const missed = [];
  for (const [part, file] of Object.entries({
    manifest: "manifest.json",
    receipt: manifest.receipt_file,
  })) {
    const text = readFileSync(join(folder, file), "utf8");
    const isNamed = (path) =>
      unchecked[part].some((name) => `${path.join(".")}.`.startsWith(`${name}.`));
    for (const path of fieldsOf(JSON.parse(text)).filter((path) => !isNamed(path))) {
      const record = JSON.parse(text);
      const parent = path.slice(0, -1).reduce((value, key) => value[key], record);
      parent[path.at(-1)] = other(parent[path.at(-1)]);
      write(file, `${JSON.stringify(record, null, 2)}\n`);
      const result = await check().catch((error) =>
        error instanceof InputError ? {} : Promise.reject(error),
      );
      if (result.passed) missed.push(`${part}: ${path.join(".")}`);
    }
    write(file, text);
  }
  return { missed, unchecked };
}

/** Naming a thing as not checked is honest, but these follow from the tables, so it will not do. */
const MUST_CHECK =
  /^(branch|scores|u_all_diagnostic|gate_results|barriers|data_hash|register_hash|figures\.csv|branch_adjudication\.md)\b/;

test.each(Object.keys(COMMANDS))("%s: every field is checked, or named as not", async (name) => {
  const { missed, unchecked } = await overclaimed(await resultOf(name));
  expect(missed).toEqual([]);
  expect(
    Object.values(unchecked)
      .flat()
      .filter((name) => MUST_CHECK.test(name)),
  ).toEqual([]);
});

test("after a rerun, all that is left unchecked is how, when and where the run was made", async () => {
  const [lab, here] = [toyLab(), process.cwd()];
  await lab.run();
  const { missed, unchecked } = await overclaimed(lab.out, { rerun: true }, TOY).finally(() =>
    process.chdir(here),
  );
  expect(missed).toEqual([]);
  const circumstances =
    "arguments directory git_commit interval_rule backend tool_version runtime workers started_at seconds";
  const timings = [0, 1].flatMap((stage) => [
    `stages.${stage}.computed`,
    `stages.${stage}.seconds`,
  ]);
  expect(unchecked.manifest.sort()).toEqual([...circumstances.split(" "), ...timings].sort());
  expect([unchecked.receipt, unchecked.files]).toEqual([[], ["commands.md"]]);
});
