/** `events`, `generate` and `audit`, run as a user would. */

import { beforeAll, expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { encodeTorch, readTorch, scope } from "../../engine/mod.ts";
import { jensenShannon } from "../../phases/chart/divergence.ts";
import {
  checkpointConfig,
  encodeCheckpoint,
  findScenes,
  loadCheckpoint,
} from "../../phases/gaussiangpt/mod.ts";
import { fromCsv } from "../../phases/run/mod.ts";
import {
  CODEBOOK,
  eagerModel,
  expectClose,
  floorScene,
  lightningRecord,
  randomModel,
  TINY,
  tokenized,
  write,
} from "../gaussiangpt/helpers.ts";
import {
  GAUSSIANGPT_GOLDEN,
  readJson,
  runScript,
  stableHashes,
  tempFolder,
  testWithGolden,
} from "../support/mod.ts";

const ODD_NAME = "=<b>&'one";
let checkpoint = "";
const scenes = tempFolder();
beforeAll(async () => {
  using _ = scope();
  checkpoint = write(
    "model.ckpt",
    await encodeTorch(lightningRecord(eagerModel({ ...TINY, layers: 1 }))),
  );
  for (const [seed, name] of [ODD_NAME, "two_rot0", "two_rot90"].entries()) {
    write(`${name}.pt`, await tokenized(floorScene([3, 27], seed).columns.flat()), scenes);
  }
});

const chart = (command, ...args) =>
  runScript("phases/chart.ts", [command, "--checkpoint", checkpoint, ...args]);

async function result(command, ...args) {
  const out = join(tempFolder(), "out");
  const { code, stdout, stderr } = await chart(command, "--out", out, "--json", ...args);
  expect({ code, stderr }).toMatchObject({ code: 0 });
  return { out, receipt: JSON.parse(stdout), stderr };
}

testWithGolden("events prints the golden events, and the JS of two origins", async () => {
  const { cases } = readJson(GAUSSIANGPT_GOLDEN, "cases.json");
  const state = cases.find(({ origins }) => origins[1][0] < 0);
  const common = [
    "events",
    "--checkpoint",
    join(GAUSSIANGPT_GOLDEN, "model.ckpt"),
    "--state",
    write("s.json", JSON.stringify(state)),
  ];
  const events = async (...args) =>
    (await runScript("phases/chart.ts", [...common, ...args])).stdout;
  const [first, second] = state.origins.map((origin) => ["--origin", `${origin}`]);

  const sampled = JSON.parse(
    await events(...second, "--json", "--temperature", "0.9", "--top-p", "0.9"),
  );
  expect(Object.keys(sampled)).toEqual(["events"]);
  expectClose(sampled.events, state.charts[1].events_default_sampling, 1e-3);

  const js = jensenShannon(state.charts[0].events, state.charts[1].events);
  const both = JSON.parse(await events(...first, ...second, "--json"));
  expectClose(
    [...both.events, ...both.charts[1].events, both.js],
    [...state.charts[0].events, ...state.charts[1].events, js],
    1e-4,
  );
  expect(await events(...first, ...second)).toMatch(/EXIT +0\.\d+ +0\.\d+\n\nJS divergence: /);
});

test("bad input gets one message and exit code 2, and nothing is written", async () => {
  const state = write("s.json", '{"rows": [[0, 0, 0, 0]], "target": [5, 5]}');
  const cut = write("cut.ckpt", readFileSync(checkpoint).subarray(0, 5000));
  for (const [args, cause] of [
    [["events", "--state", state, "--origin", "1,0"], "x must be from -14 to 0"],
    [["events", "--state", state, "--origin", "1"], "two whole numbers"],
    [["generate", "--weights", "bfloat16", "--backend", "gpu"], "needs a CPU"],
    [["generate", "--size", "4.1"], "steps of 0.2"],
    [["generate", "--checkpoint", cut], `${cut}: it is truncated`],
    [["audit", "--scenes", tempFolder()], "no scene"],
    [["audit", "--scenes", scenes, "--seed", "1"], "cannot be used with"],
    [["audit", "--split", state], "--split needs --scenes"],
  ]) {
    const { code, stderr, cwd } = await chart(...args);
    expect(stderr).toContain(cause);
    expect([code, stderr.trim().split("\n").length, readdirSync(cwd)]).toEqual([2, 1, []]);
  }
});

test("generate gives the same bytes alone and in a batch, and audit reads its sidecars", async () => {
  const small = ["--size", "1", "--count", "2"];
  const { out, receipt } = await result("generate", ...small, "--workers", "1");
  expect(stableHashes((await result("generate", ...small, "--batch", "2")).out)).toEqual(
    stableHashes(out),
  );
  expect(fromCsv(readFileSync(join(out, "states.csv"), "utf8")).length).toBe(50);
  const files = await findScenes(out, CODEBOOK);
  expect(files[0].digest).not.toBe(files[1].digest);
  expect([files.length, files[0].rows + files[1].rows]).toEqual([2, receipt.rows]);
  expect((await runScript("phases/verify.ts", [out])).code).toBe(0);
  expect(readFileSync(join(out, "report.html"), "utf8").match(/<use [^>]*color/g).length).toBe(
    receipt.rows,
  );
  const mesh = readFileSync(join(out, "meshes/scene_0000001.ply"), "utf8");
  expect(mesh).toContain(`element vertex ${8 * files[1].rows}\n`);

  // Scenes this small are all bootstrap, so they have no states.
  const { gates } = (await result("audit", "--scenes", out, "--past-gates")).receipt;
  expect([gates.G0.status, gates.G1.status, gates.G2.status]).toEqual([
    "undecided",
    "undecided",
    "undecided",
  ]);
});

testWithGolden(
  "for-decoder saves a fine-tuned model in its base's .ckpt, and names it",
  async () => {
    using _ = scope();
    const base = join(GAUSSIANGPT_GOLDEN, "model.ckpt");
    const weights = await encodeCheckpoint(randomModel(await checkpointConfig(base)));
    const tuned = write("tuned.safetensors", weights);
    const { out: made } = await result("generate", "--checkpoint", tuned, "--size", "0.2");
    const out = join(tempFolder(), "new", "folder");
    const prepare = (...args) => chart("for-decoder", "--scenes", made, "--out", out, ...args);
    for (const [args, cause] of [
      [["--checkpoint", tuned], "holds no VQ-VAE"],
      [["--checkpoint", tuned, "--base", checkpoint], "its sizes are not"],
      [["--checkpoint", base, "--out", join(made, "in")], "would then no longer verify"],
    ]) {
      expect(await prepare(...args)).toMatchObject({
        code: 2,
        stderr: expect.stringContaining(cause),
      });
    }
    expect((await prepare("--checkpoint", tuned, "--base", base)).code).toBe(0);
    expect(readdirSync(join(out, ".."))).toEqual(["folder"]);

    const saved = join(out, "model.ckpt");
    expect(await encodeCheckpoint(await loadCheckpoint(saved))).toEqual(weights);
    const [ours, theirs] = await Promise.all(
      [saved, base].map((path) => readTorch(Bun.file(path))),
    );
    expect([...ours.keys()]).toEqual([...theirs.keys()]);
    const vqvae = [...theirs.get("state_dict").keys()].find((key) => key.startsWith("vqvae."));
    const [kept, original] = [ours, theirs].map((each) => each.get("state_dict").get(vqvae).data());
    expect(await kept).toEqual(await original);
    const metadata = (await readTorch(Bun.file(join(out, "shards/rank_0000.pt")))).get("metadata");
    expect([metadata.get("checkpoint"), metadata.get("scene_cols")]).toEqual([saved, [1, 1]]);
    const digests = async (folder) => (await findScenes(folder, 4096)).map(({ digest }) => digest);
    expect(await digests(out)).toEqual(await digests(made));
    expect((await prepare("--checkpoint", base)).stderr).toContain("exists already");
  },
);

test("audit stops before the gates if the model does not fit the scenes", async () => {
  const { out, receipt } = await result("audit", "--scenes", scenes);
  expect(receipt).toMatchObject({
    branch: "scenes_do_not_fit",
    binding: false,
    gates: { G0: null, G2: null },
  });
  expect(receipt.non_binding_reasons[0]).toContain("without --split");
  expect(existsSync(join(out, "states.csv"))).toBe(false);

  const lists = [write("a_train.txt", `${ODD_NAME}\nabsent`), write("a_val.txt", "two")];
  const heldOut = await result("audit", "--scenes", scenes, "--split", ...lists);
  expect(heldOut.stderr).toContain("a_train.txt: 1 of its names match no scene: absent");
  expect((await runScript("phases/verify.ts", [heldOut.out, "--inputs"])).code).toBe(0);
  expect(`${heldOut.receipt.non_binding_reasons}`).not.toContain("--split");
  const audited = fromCsv(readFileSync(join(heldOut.out, "fit.csv"), "utf8"));
  expect(audited.map(({ scene }) => scene)).toEqual(["two_rot0", "two_rot90"]);
});

test("audit --past-gates runs every gate, verifies, and gives the same bytes in shards", async () => {
  const args = ["--scenes", scenes, "--past-gates"];
  const { out, receipt } = await result("audit", ...args, "--workers", "2");
  expect(receipt.non_binding_reasons.at(-1)).toContain("--past-gates");
  expect(receipt.gates).toMatchObject({
    G0: { status: "pass" },
    G2: { checks: { scenes: { value: 2 } } },
    G3: { status: "undecided" },
  });
  const { median_js, median_replay_js, median_dropout_js } = receipt.gates.G2.figures;
  expect(median_replay_js).toBeLessThan(1e-12);
  expect(Math.min(median_js, median_dropout_js)).toBeGreaterThan(1e-9);
  const report = readFileSync(join(out, "report.html"), "utf8");
  expect(report).toContain("The states that differ most");
  expect(report).not.toContain("<b>");
  expect((await runScript("phases/verify.ts", [out])).code).toBe(0);

  const sharded = join(tempFolder(), "out");
  const step = async (...more) => (await chart("audit", ...args, "--out", sharded, ...more)).code;
  for (const shard of "012012") expect(await step("--shard", shard)).toBe(0);
  expect(await step("--merge")).toBe(0);
  expect(stableHashes(sharded)).toEqual(stableHashes(out));
});

test("audit on a model's own few rollouts is undecided", async () => {
  const args = ["--size", "4.2", "--count", "1", "--y-range", "1", "--weights", "bfloat16"];
  const { out, receipt, stderr } = await result("audit", ...args);
  expect(readJson(out, "manifest.json").settings.weights).toBe("bfloat16");
  expect(receipt).toMatchObject({
    branch: "undecided",
    source: "rollouts",
    y_range: 1,
    cannot_decide: ["origin_change_excess"],
    gates: { fit: null },
  });
  expect(receipt.gates.G1.checks.states.value).toBe(21);
  expect(receipt.non_binding_reasons.length).toBe(4);
  expect(stderr).toContain(`Warning: ${receipt.non_binding_reasons[3]}`);
  expect(receipt.non_binding_reasons[3]).toContain("columns are empty");
  expect((await runScript("phases/verify.ts", [out, "--inputs"])).code).toBe(0);
});
