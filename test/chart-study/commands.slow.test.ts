// The study and its subcommands, run as a user runs them, at the smoke profile.

import { beforeAll, describe, expect, test } from "bun:test";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import {
  encodeSafetensors,
  Generator,
  readSafetensors,
  tensor,
  useBackend,
} from "../../engine/mod.ts";
import { wholeStudy } from "../../phases/chart/commands/study.ts";
import { pack, unpack } from "../../phases/chart/outcomes/evidence.ts";
import { premiseOf } from "../../phases/chart/outcomes/verdict.ts";
import { pairFault } from "../../phases/chart/pairs.ts";
import { PROFILES } from "../../phases/chart/profiles.ts";
import { ARM_NAMES } from "../../phases/chart/training/arms.ts";
import { givenCorpus, openScene } from "../../phases/chart/training/corpus.ts";
import { generateFlat } from "../../phases/chart/training/rooms.ts";
import { PARTS } from "../../phases/chart/training/split.ts";
import { replayScene } from "../../phases/gaussiangpt/mod.ts";
import { fromCsv, sha256, toJson } from "../../phases/run/mod.ts";
import { encodeScene, floorScene, write } from "../gaussiangpt/helpers.ts";
import { readJson, runScript, tempFolder } from "../support/mod.ts";

const { model: config } = PROFILES.smoke;
const study = join(tempFolder(), "study");
const scenes = tempFolder();
const checkpoint = (name) => join(study, "checkpoints", `${name}.safetensors`);
const table = (folder, file) => fromCsv(readFileSync(join(folder, file), "utf8"));
const base = ["--checkpoint", checkpoint("base")];
const systems = (arms) =>
  arms.flatMap((arm) => ["--system", `${arm}:0=${checkpoint(`${arm}_seed0`)}`]);

async function chart(args, out = join(tempFolder(), "out")) {
  const result = await runScript("phases/chart.ts", [
    ...args,
    "--profile",
    "smoke",
    "--workers",
    "1",
    "--out",
    out,
  ]);
  return { ...result, out };
}

async function succeeds(args, out) {
  const result = await chart(args, out);
  expect(result).toMatchObject({ code: 0 });
  return result;
}

async function refused(args, message) {
  const { code, stderr, out } = await chart(args);
  expect(stderr).toContain(message);
  expect([code, existsSync(out), existsSync(`${out}.work`)]).toEqual([2, false, false]);
}

let terminal = "";
beforeAll(async () => {
  await useBackend("auto", { threads: 1 });
  for (let i = 0; i < 6; i++) {
    for (const copy of ["", "_rot90_flipx"])
      write(`room${i}${copy}.pt`, await encodeScene(generateFlat(i, config.codebook)), scenes);
  }
  terminal = (await succeeds([], study)).stdout;
});

describe("the whole study", () => {
  test("runs every arm at matched compute, and says that it decides nothing", () => {
    const receipt = readJson(study, "receipt.json");
    expect(receipt).toMatchObject({
      binding: false,
      past_gates: true,
      branch_past_gates: "undecided",
    });
    const [, standard, ...paired] = receipt.compute;
    expect(
      [standard, ...paired].map(({ arm, updates, dropout }) => [arm, updates, dropout]),
    ).toEqual(ARM_NAMES.map((arm) => [arm, 2, 0.1]));
    expect(new Set(paired.map((run) => run.forward_passes)).size).toBe(1);
    const page = readFileSync(join(study, "report.html"), "utf8");
    expect(page).toContain("latent KID");
    for (const text of [terminal, page]) {
      expect(text).toContain("too small to decide anything");
      expect(text).toContain("stand in for 3D-FRONT");
    }
    expect(table(study, "figures.csv").filter(({ figure }) => /^[fk]id/.test(figure))).toEqual([]);
  });

  test("keeps each arm's time and memory in the manifest", () => {
    const [base, standard, ...paired] = readJson(study, "manifest.json").arm_costs;
    expect([base.training, base.measuring.seconds_per_seed > 0]).toEqual([null, true]);
    expect(paired.map(({ arm }) => arm)).toEqual(ARM_NAMES.slice(1));
    for (const { training } of [standard, ...paired]) {
      expect(Math.min(training.seconds_per_seed, training.peak_tensor_mib)).toBeGreaterThan(0);
    }
  });

  test("runs with the single-column sampler, and says what that cannot decide", async () => {
    const { out } = await succeeds([...base, "--y-range", "1"]);
    const [single, usual] = [out, study].map((folder) => readJson(folder, "receipt.json"));
    expect(single).toMatchObject({ y_range: 1, branch_past_gates: "undecided" });
    expect(single.cannot_decide).toContain("seam_excess_8m_against_rdrop");
    // A stretch is then one column, so a batch takes more of them.
    expect(single.compute.at(-1).forward_passes).toBeGreaterThan(
      usual.compute.at(-1).forward_passes,
    );
    expect(await runScript("phases/verify.ts", [out])).toMatchObject({ code: 0 });
  });

  test("passes verify, which derives the verdict again from the tables", async () => {
    expect(await runScript("phases/verify.ts", [study])).toMatchObject({ code: 0 });
  });

  /** Verifies a copy in which `file` was edited, and its hash brought up to date. */
  function verifyEdited(file, edit) {
    const copy = join(tempFolder(), "copy");
    cpSync(study, copy, { recursive: true });
    const edited = edit(readFileSync(join(copy, file)));
    write(file, edited, copy);
    write(
      "hashes.json",
      toJson({ ...readJson(copy, "hashes.json"), [file]: sha256(edited) }),
      copy,
    );
    return runScript("phases/verify.ts", [copy]);
  }
  const firstDecimal = (bytes) => `${bytes}`.replace(/,(\d)\./, ",1$1.");
  const lastRowGone = (bytes) => `${bytes}`.replace(/.*\n$/, "");
  const otherNll = (bytes) => {
    const measurements = unpack(bytes);
    measurements.heldOut[0].nll++;
    return pack(measurements);
  };

  test.each([
    ["figures.csv", firstDecimal, "figures.csv differs"],
    ["features.csv", lastRowGone, "features.csv differs"],
    ["effects.csv", lastRowGone, "not the paired states of states.csv"],
    ["measurements/test/rdrop_seed0.json.gz", otherNll, "comparisons.csv differs"],
  ])("fails verify if %s is edited", async (file, edit, fault) => {
    const { code, stdout, stderr } = await verifyEdited(file, edit);
    expect([code, stdout + stderr]).toEqual([1, expect.stringContaining(fault)]);
  });

  describe("at the full profile", () => {
    /** Runs stages in this thread, but for those whose values are `given`, and ends at any other. */
    async function runWith(options, given) {
      const plan = await wholeStudy.plan({
        profile: "full",
        checkpoint: checkpoint("base"),
        ...options,
      });
      const stage = async ({ name, job, context, units, weights }) => {
        if (name in given) return given[name];
        if (!["fit", "survey", "effects"].includes(name)) throw new Error(`reached ${name}`);
        const doUnit = await job.start(context, weights);
        const values = [];
        for (const unit of units) values.push(await doUnit(unit, {}));
        return values;
      };
      return (
        await plan.execute({
          standing: { kind: "demo", reasons: [] },
          memory: { bytes: Infinity },
          stage,
          doesNotBind() {},
        })
      ).receipt;
    }

    test("a base model that has not learned ends the study, unless it is told to go on", async () => {
      expect(await runWith({}, {})).toMatchObject({
        branch: "gate_failed",
        audit_branch: "scenes_do_not_fit",
        checks: null,
      });
      await expect(runWith({ pastGates: true }, {})).rejects.toThrow("reached rollouts");
    });

    test("so do gates that have not passed", async () => {
      const fit = [{ tokens: [8064, 0, 8000], loss: 0.1 }];
      const rollouts = [[await replayScene(floorScene([3, 27]), config.codebook)]];
      expect(await runWith({}, { fit, rollouts })).toMatchObject({
        branch: "undecided",
        checks: null,
        compute: [],
      });
      await expect(runWith({ pastGates: true }, { fit, rollouts })).rejects.toThrow("reached tune");
    });

    test("the premise is G0 to G2, and not G3", () => {
      const [pass, fail] = [{ status: "pass" }, { status: "fail" }];
      const gates = { fit: pass, G0: pass, G1: pass, G2: pass, G3: fail };
      expect(premiseOf(gates)).toBe("met");
      expect(premiseOf({ ...gates, G2: fail })).toBe("missed");
      expect(premiseOf({ ...gates, G1: fail, G2: null })).toBe("missed");
    });
  });
});

describe("a user's scenes", () => {
  test("come back row for row, and copies of one never cross the split", async () => {
    const corpus = await givenCorpus(scenes, undefined, config, PARTS);
    const families = PARTS.map((part) => [...new Set(corpus[part].map(({ family }) => family))]);
    expect(families.flat().sort()).toEqual([0, 1, 2, 3, 4, 5].map((i) => `room${i}`));
    expect(PARTS.map((part) => corpus[part].length)).toEqual([4, 2, 2]);
    const [first] = corpus.test;
    expect(await openScene(first, corpus.codebook)).toEqual(
      generateFlat(Number(first.family.slice(4)), config.codebook),
    );
  });

  test("train a base model and an arm", async () => {
    const pretrained = await succeeds(["pretrain", "--scenes", scenes, "--updates", "2"]);
    const model = join(pretrained.out, "model.safetensors");
    const flags = [
      "--arm",
      "rdrop",
      "--scenes",
      scenes,
      "--updates",
      "1",
      "--accumulation",
      "2",
      "--rate",
      "0.01",
    ];
    const { out } = await succeeds(["train", "--checkpoint", model, ...flags]);
    expect(readJson(out, "receipt.json")).toMatchObject({
      arm: "rdrop",
      updates: 1,
      accumulation: 2,
      rate: 0.01,
      scenes: "the scenes are the user's",
    });
    const { tensors, metadata } = await readSafetensors(Bun.file(join(out, "model.safetensors")));
    expect(tensors["gpt._orig_mod.transformer.lm_head.weight"].shape).toEqual([8128, 16]);
    expect(JSON.parse(metadata.model_config).n_embd).toBe(16);
  });
});

describe("train", () => {
  test("gives the study's own checkpoint", async () => {
    const { out } = await succeeds(["train", ...base, "--arm", "chart_event"]);
    expect(
      readFileSync(join(out, "model.safetensors")).equals(
        readFileSync(checkpoint("chart_event_seed0")),
      ),
    ).toBe(true);
  });

  test("does not replace one fine-tune of a user's model with another", async () => {
    const args = ["train", ...base, "--arm", "standard"];
    const { out } = await succeeds(args);
    const { code, stderr } = await chart([...args, "--rate", "0.5"], out);
    expect([code, stderr]).toEqual([2, expect.stringContaining("made with other settings")]);
  });

  test("fails, with no result, if the loss is not finite", async () => {
    const { code, stderr, out } = await chart([
      "train",
      ...base,
      "--arm",
      "standard",
      "--rate",
      "1e30",
      "--updates",
      "6",
    ]);
    expect([code, existsSync(out)]).toEqual([1, false]);
    expect(existsSync(/last good checkpoint.* is (.*)/.exec(stderr)[1])).toBe(true);
  });
});

describe("export and evaluate", () => {
  const four = [...base, ...systems(ARM_NAMES.slice(0, 4))];
  let exported = "";
  beforeAll(async () => {
    exported = (await succeeds(["export", ...four, "--pairs", "5"])).out;
  });

  test("exported pairs differ only in origin, and their slots name the tokens that follow", async () => {
    const { tensors } = await readSafetensors(Bun.file(join(exported, "pairs.safetensors")));
    const [a, b, offsets, origins, slots] = await Promise.all(
      ["tokens_a", "tokens_b", "offsets", "origins", "slots"].map((name) => tensors[name].tolist()),
    );
    expect(offsets).toHaveLength(6);
    for (const [pair, index, targetA, targetB, event, feature] of slots) {
      const charts = [a, b].map((all, side) => ({
        tokens: all.slice(offsets[pair], offsets[pair + 1]),
        origin: origins[pair][side],
        targetToken: [targetA, targetB][side],
      }));
      expect(pairFault(charts)).toBeNull();
      expect(targetA).not.toBe(targetB);
      if (event < 20)
        expect(charts[1].tokens.slice(index + 1, index + 3)).toEqual([
          targetB + event,
          8000 + feature,
        ]);
      else expect(feature).toBe(-1);
    }
  });

  test("evaluate takes features of the exported chunks, and otherwise agrees with the study", async () => {
    const random = new Generator("features");
    const vectors = table(exported, "chunks.csv").map(({ id }) => [
      id,
      tensor([random.normal(), random.normal()]),
    ]);
    const features = write(
      "features.safetensors",
      await encodeSafetensors(Object.fromEntries(vectors)),
    );
    const { out } = await succeeds(["evaluate", ...four, "--features", features]);
    expect(await runScript("phases/verify.ts", [out])).toMatchObject({ code: 0 });
    const page = readFileSync(join(out, "report.html"), "utf8");
    expect(page).toContain("rdrop:0=inputs/rdrop_seed0");
    const [ours, theirs] = [out, study].map((folder) => table(folder, "figures.csv"));
    expect(ours.map(({ figure }) => figure)).toContain("fid");
    expect(theirs).toEqual(
      expect.arrayContaining(ours.filter(({ figure }) => /^(event|mmd|empty)/.test(figure))),
    );
  });

  test("features that are missing, uneven or not finite are refused before any work", async () => {
    for (const [tensors, message] of [
      [{ other: tensor([1, 2]) }, "it has no features for real/"],
      [{ a: tensor([1, 2]), b: tensor([1]) }, "b has 1 features, but the first chunk has 2"],
      [{ a: tensor([1, Number.NaN]) }, "a holds a value that is not finite"],
    ]) {
      const file = write("features.safetensors", await encodeSafetensors(tensors));
      await refused(["evaluate", ...four, "--features", file], message);
    }
  });
});

test.each([
  [
    ["evaluate", ...base, ...systems(["standard", "rdrop"])],
    "--system is missing for augmentation:0, chart_event:0",
  ],
  [["evaluate", ...base, "--system", "rdrop=model.ckpt"], "Expected ARM:SEED=FILE"],
  [["evaluate", ...base, ...systems(["rdrop", "rdrop"])], "rdrop:0 is given twice"],
  [["--split", "split.json"], "--split needs --scenes"],
  [["--scenes", join(scenes, "room0.pt")], "it takes 5 different scenes"],
  [["pretrain", "--codebook", "100"], "Expected a power of two"],
])("bad input is refused, and nothing is written: %#", refused);
