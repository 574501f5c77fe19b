/** Checkpoints, scenes, sidecars, splits and states, as users bring them. */

import { beforeAll, describe, expect, test } from "bun:test";
import { encodeSafetensors, encodeTorch, scope, tensor } from "../../engine/mod.ts";
import { readState } from "../../phases/chart/commands/events.ts";
import { copyNotices, readSplit } from "../../phases/chart/training/split.ts";
import { int64Tensor } from "../../phases/gaussiangpt/files/input.ts";
import { sidecarRecord } from "../../phases/gaussiangpt/files/sidecar.ts";
import {
  checkpointConfig,
  Decoder,
  encodeCheckpoint,
  findScenes,
  loadCheckpoint,
  loadScene,
  replayScene,
} from "../../phases/gaussiangpt/mod.ts";
import { weightBytes } from "../../phases/gaussiangpt/weights.ts";
import { InputError, sha256, total } from "../../phases/run/mod.ts";
import { tempFolder } from "../support/mod.ts";
import {
  CODEBOOK,
  floorScene,
  lightningRecord,
  randomModel,
  TINY,
  tokenized,
  write,
} from "./helpers.ts";

async function expectRefusal(action, path, cause) {
  const error = await Promise.try(action).then(
    () => undefined,
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toStartWith(`${path}: `);
  expect(error.message).toContain(cause);
}

test("a model comes back from a .ckpt, however it was compiled, and from safetensors", async () => {
  using _ = scope();
  const model = randomModel({ ...TINY, width: 32, valueEmbedEvery: 2 });
  const uncompiled = lightningRecord(model, "gpt.transformer.");
  delete uncompiled.hyper_parameters.model_config.value_embed_every_n_layers;
  uncompiled.state_dict["vqvae.encoder"] = "never read";
  const inParts = lightningRecord(model, "_orig_mod.gpt.transformer.");
  inParts.state_dict = Object.fromEntries(
    Object.entries(inParts.state_dict).map(([key, x]) => [
      key.replace(".attn", "._orig_mod.attn"),
      x,
    ]),
  );
  const bytes = await encodeCheckpoint(model);
  const files = [
    await encodeTorch(lightningRecord(model)),
    await encodeTorch(uncompiled),
    await encodeTorch(inParts),
    bytes,
  ];
  for (const source of [...files.map((file) => write("model", file)), bytes]) {
    expect(await checkpointConfig(source)).toEqual(model.config);
    expect(await encodeCheckpoint(await loadCheckpoint(source))).toEqual(bytes);
  }
});

test("as bfloat16, a model has the bits of one whose matrices were rounded, and cannot be saved", async () => {
  using _ = scope();
  const model = randomModel({ ...TINY, width: 32, valueEmbedEvery: 2 });
  const logits = (one) => new Decoder(one).nextLogits([8064, 3, 8001, 70, 8063]);
  const exact = await logits(model);
  const packed = await loadCheckpoint(await encodeCheckpoint(model), { bfloat16: true });
  for (const [name, weight] of Object.entries(model.stateDict())) {
    if (!name.includes(".c_")) continue;
    const bits = new Uint32Array((await weight.data()).buffer);
    const rounded = bits.map((x) => (x + 0x7fff + ((x >>> 16) & 1)) & 0xffff0000);
    weight.copy_(tensor(new Float32Array(rounded.buffer), weight.shape));
  }
  expect(await logits(packed)).toEqual(await logits(model));
  expect(await logits(packed)).not.toEqual(exact);
  expect(weightBytes(packed.config)).toBe(
    4 * total(Object.values(packed.stateDict()).map((x) => x.numel())),
  );
  expect(() => encodeCheckpoint(packed)).toThrow("as float32");
});

test("a checkpoint of another model, or a broken one, is refused with its cause", async () => {
  using _ = scope();
  const model = randomModel();
  const key = (name) => `gpt._orig_mod.transformer.${name}`;
  for (const [settings, weights, cause] of [
    [{ chunk_shape: [32, 32, 32] }, {}, "chunk_shape is [32,32,32]"],
    [{ rope_basis: "sequence" }, {}, 'rope_basis is "sequence"'],
    [
      { gpt_size: { n_layer: 3, n_embd: 16, n_head: 2 } },
      {},
      "resid_lambdas is [2], but the settings make it [3]",
    ],
    [{ gpt_size: { n_layer: 2, n_embd: 16, n_head: 4 } }, {}, "not a multiple of 8"],
    [{ gpt_size: null }, {}, "n_layer"],
    [{}, { "gpt.transformer.x0_lambdas": tensor([0, 0]) }, "x0_lambdas is there twice"],
    [{}, { [key("wpe.weight")]: int64Tensor([1]) }, "wpe.weight is no part"],
    [{}, { [key("x0_lambdas")]: tensor([0, NaN]) }, "not finite"],
  ]) {
    const record = lightningRecord(model);
    Object.assign(record.hyper_parameters.model_config, settings);
    Object.assign(record.state_dict, weights);
    const path = write("model.ckpt", await encodeTorch(record));
    await expectRefusal(() => loadCheckpoint(path), path, cause);
  }
  for (const [bytes, cause] of [
    [await tokenized([[0, 0, 0, 0]]), "no GaussianGPT checkpoint"],
    [(await encodeCheckpoint(model)).slice(0, -4), "ends before"],
    [await encodeSafetensors(model.stateDict()), "no model_config"],
  ]) {
    const path = write("model", bytes);
    await expectRefusal(() => loadCheckpoint(path), path, cause);
  }
  const folder = tempFolder();
  await expectRefusal(() => checkpointConfig(folder), folder, "not a file");
});

test("a tokenized scene is sorted, moved to (0, 0) and cut to the window's height", async () => {
  const rows = [
    [-3, 8, 19, 1],
    [-4, 7, 0, 2],
    [-3, 8, 2, 3],
    [9, 9, 20, 4],
    [9, 9, -1, 5],
  ];
  const [file] = await findScenes(write("a.pt", await tokenized(rows)), CODEBOOK);
  expect(await loadScene(file, CODEBOOK)).toEqual({
    size: [2, 2],
    columns: [
      [[0, 0, 0, 2]],
      [],
      [],
      [
        [1, 1, 2, 3],
        [1, 1, 19, 1],
      ],
    ],
  });
});

test("bad scenes and sidecars are refused with their cause", async () => {
  const sidecar = (tokens, lengths) =>
    encodeTorch({
      tokens_sequence: int64Tensor(tokens),
      column_token_lengths: int64Tensor(lengths, [1, lengths.length]),
    });
  for (const [bytes, cause] of [
    [await tokenized([[0, 0, 0, 64]]), "feature_ids[0] is 64, outside the codebook of 64"],
    [
      await tokenized([
        [5, 6, 1, 0],
        [5, 6, 1, 1],
      ]),
      "the voxel (5, 6, 0) is there twice",
    ],
    [
      await tokenized([
        [0, 0, 0, 0],
        [9999, 0, 0, 0],
      ]),
      "10000 by 1 columns",
    ],
    [await tokenized([]), "no row"],
    [await encodeTorch({ other: 1 }), "no scene or sidecar"],
    [sidecar([0, 8000], [2, 2]), "column (0,1) runs past"],
    [sidecar([0, 8000, 1, 8000], [2]), "longer than its columns"],
    [sidecar([0, 8000, 20, 8000], [4]), "more than one column"],
    [sidecar([1, 8000, 0, 8000], [4]), "do not ascend"],
    [sidecar([8000, 0], [2]), "where a position belongs"],
    [sidecar([0, 8064], [2]), "no feature"],
    [sidecar([0], [1]), "has 1 tokens"],
  ]) {
    const path = write("scene.pt", await bytes);
    await expectRefusal(() => findScenes(path, CODEBOOK), path, cause);
  }
});

test("a sidecar keeps its own origins, counts once if it is in a shard too, and its Gaussians not at all", async () => {
  const rollout = await replayScene(floorScene([22, 31]), CODEBOOK, {
    xOffset: 2,
    yOffset: 3,
    yRange: 2,
    retries: 5,
  });
  const record = sidecarRecord(rollout, 7);
  const folder = tempFolder();
  write("shards/rank_0001.pt", await encodeTorch({ scenes: [record], metadata: {} }), folder);
  const fromShard = await findScenes(folder, CODEBOOK);
  write("tokens/rank_0001/scene_0000007.pt", await encodeTorch(record), folder);
  for (const stray of ["notes.txt", "tokens/._scene_0000007.pt", "gaussians/rank_0001/scene_7.pt"])
    write(stray, "stray", folder);
  for (const files of [fromShard, await findScenes(folder, CODEBOOK)]) {
    expect(files.map(({ id }) => id)).toEqual(["tokens/rank_0001/scene_0000007"]);
    expect(await loadScene(files[0], CODEBOOK)).toEqual(rollout);
  }
});

async function houses() {
  const folder = tempFolder();
  const features = { a_rot0: 0, a_rot90_flipx: 1, "in/007": 2, c: 3, twin: 1, unlisted: 4 };
  for (const [name, feature] of Object.entries(features))
    write(`${name}.pt`, await tokenized([[0, 0, 0, feature]]), folder);
  return await findScenes(folder, CODEBOOK);
}

test("augmented and renamed copies are one scene, and stay on one side of a split", async () => {
  const scenes = await houses();
  expect(scenes.map(({ family }) => family)).toEqual(["a", "a", "c", "in/007", "a", "unlisted"]);
  expect(copyNotices(scenes)).toEqual(["twin is a copy of a; they count as one scene."]);
  const path = write(
    "split.json",
    '\ufeff{"train": ["c", "absent"],\r\n"validation": ["007.pt "], "test": ["a_rot0"]}',
  );
  const { notices, ...parts } = readSplit(path, scenes);
  const ids = Object.values(parts).map((part) => part.map(({ id }) => id));
  expect(ids).toEqual([["c"], ["in/007"], ["a_rot0", "a_rot90_flipx", "twin"]]);
  expect(notices).toEqual([`${path}: 1 of its names match no scene: absent`]);
});

describe("the official lists", () => {
  const uuids = Array.from({ length: 7 }, (_, i) => `${i}a7e0b1c-55d2-4f0e-9c3a-00000000000${i}`);
  const folder = tempFolder();
  const lists = tempFolder();
  const train = write(
    "vfront_train.txt",
    `${uuids[0]}\n${uuids[1].toUpperCase()}\nabsent\n`,
    lists,
  );
  const val = write(
    "vfront_val.txt",
    `\ufeff${uuids.slice(2, 6).join(" \r\n")}\r\n\r\ngone`,
    lists,
  );
  let scenes = [];
  beforeAll(async () => {
    for (const [i, uuid] of uuids.entries()) {
      for (const [j, turn] of ["rot0", "rot90"].entries()) {
        const path = `gaussians/${uuid}/v0.025_a/iteration_60000/ckpt_${turn}.pt`;
        write(path, await tokenized([[0, 0, j, i]]), folder);
      }
    }
    scenes = await findScenes(folder, CODEBOOK);
  });

  test("match folders, hold half of val out for testing, and report what they cannot match", () => {
    const split = readSplit([train, val], scenes);
    const numbers = (part) => split[part].map(({ id }) => id["gaussians/".length]).join("");
    expect(numbers("train")).toBe("0011");
    const byDigest = [2, 3, 4, 5].sort((a, b) => (sha256(uuids[a]) < sha256(uuids[b]) ? -1 : 1));
    const halves = [byDigest.slice(0, 2), byDigest.slice(2)];
    expect([numbers("test"), numbers("validation")]).toEqual(
      halves.map((half) => [...half, ...half].sort().join("")),
    );
    expect(split.notices).toEqual([
      `${train}: 1 of its names match no scene: absent`,
      `${train}: 1 of its names match only in another letter case: ${uuids[1].toUpperCase()}`,
      `${val}: 1 of its names match no scene: gone`,
    ]);
    expect(readSplit(lists, scenes)).toEqual(split);
    const tested = readSplit([val, write("my_test.txt", uuids[6])], scenes);
    expect([tested.validation.length, tested.test.length]).toEqual([8, 2]);
  });

  test.each([
    ["b_val.txt", uuids[0], "in both train and validation"],
    ["b_val.txt", "ckpt_rot0.pt", "ckpt_rot0.pt could be"],
    ["b_val.txt", "iteration_60000", "iteration_60000 could be"],
    ["b_val.txt", Buffer.from(uuids[2], "utf16le"), "not UTF-8"],
    ["b_val.txt", "\n", "it lists no scene"],
    ["scenes.txt", uuids[2], "must end in _train.txt"],
  ])("are refused if unclear (%#)", async (name, content, cause) => {
    const path = write(name, content);
    await expectRefusal(() => readSplit([train, path], scenes), path, cause);
  });
});

test("a split that leaks or is unclear is refused", async () => {
  const scenes = await houses();
  for (const [split, cause] of [
    ['{"train": ["a_rot0"], "test": ["a_rot90_flipx"]}', "in both train and test"],
    ['{"train": ["a"], "test": ["twin"]}', "in both train and test"],
    ['{"test": ["absent"]}', "the test scene absent is not among"],
    ['{"test": [7]}', "test[0]"],
    ['{"tests": ["a"]}', '"tests"'],
    ["scene,split", "broken JSON"],
    ['{"test": ["a"], "test": ["c"]}', 'the key "test" appears twice'],
  ]) {
    const path = write("split.json", split);
    await expectRefusal(() => readSplit(path, scenes), path, cause);
  }
});

test("a state's rows may come in any order, but must be a prompt of its target", async () => {
  const file = (rows) =>
    write("state.json", JSON.stringify({ name: "extra", rows, target: [1, 1] }));
  const rows = [
    [0, 5, 0, 0],
    [1, 1, 3, 63],
  ];
  expect(readState(file(rows.toReversed()), CODEBOOK)).toEqual({ rows, target: [1, 1] });
  for (const [bad, cause] of [
    [[1, 2, 0, 0], "comes after the target"],
    [[0, 5, 0, 9], "twice"],
    [[0, 0, 20, 0], "rows[2][2]"],
    [[0, 0, 0, 64], "rows[2][3]"],
  ]) {
    const path = file([...rows, bad]);
    await expectRefusal(() => readState(path, CODEBOOK), path, cause);
  }
});
