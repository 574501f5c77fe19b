/** Agreement with figures that the official GaussianGPT code produced. */

import { expect } from "bun:test";
import { join } from "node:path";
import { Generator, readTorch, scope } from "../../engine/mod.ts";
import { chartPair } from "../../phases/chart/pairs.ts";
import { cropTokens } from "../../phases/chart/training/crops.ts";
import { readSidecar, sidecarRecord } from "../../phases/gaussiangpt/files/sidecar.ts";
import { modelResponder, sceneResponder } from "../../phases/gaussiangpt/generate.ts";
import {
  checkpointConfig,
  DEFAULT_SAMPLER,
  DEFAULT_SAMPLING,
  Decoder,
  findScenes,
  loadCheckpoint,
  loadScene,
  replayScene,
  sceneFromRows,
} from "../../phases/gaussiangpt/mod.ts";
import { runSampler } from "../../phases/gaussiangpt/sampler.ts";
import { drawIndex } from "../../phases/gaussiangpt/sampling.ts";
import { legalToken } from "../../phases/gaussiangpt/tokens.ts";
import { GAUSSIANGPT_GOLDEN, readJson, testWithGolden } from "../support/mod.ts";
import { chartEvents, expectClose } from "./helpers.ts";

const CODEBOOK = 4096;
const EOS = 12096;
const GREEDY = { temperature: 0, topP: 1 };
const golden = (name) => join(GAUSSIANGPT_GOLDEN, name);
const logSumExp = (logits) => Math.log(logits.reduce((sum, logit) => sum + Math.exp(logit), 0));

async function forEachChart(visit) {
  using _ = scope();
  const model = await loadCheckpoint(golden("model.ckpt"));
  const decoder = new Decoder(model);
  const { cases } = readJson(golden("cases.json"));
  expect(cases.length).toBeGreaterThan(0);
  for (const state of cases) {
    const pair = chartPair(state, state.origins[0], state.origins[1], CODEBOOK);
    for (const [side, chart] of pair.entries()) {
      await visit({ model, decoder, state, chart, expected: state.charts[side] });
    }
  }
}

function goldenScene() {
  const windows = readJson(golden("windows.json"));
  return { windows, scene: sceneFromRows(windows.scene_cols, windows.rows) };
}

testWithGolden("the checkpoint's settings are read from its OmegaConf tree", async () => {
  expect(await checkpointConfig(golden("model.ckpt"))).toEqual({
    layers: 2,
    width: 48,
    heads: 2,
    kvHeads: 2,
    codebook: CODEBOOK,
    context: 16384,
    valueEmbedEvery: null,
  });
});

testWithGolden("prompts and uncached logits match, in both kinds of slot", () =>
  forEachChart(async ({ model, chart, expected }) => {
    expect(chart.tokens).toEqual(expected.tokens);
    const last = (tokens) => model.hidden([tokens]).select(1, tokens.length - 1);
    const positions = await model.positionLogits(last(chart.tokens)).data();
    const picked = expected.logit_ids.map((id) => positions[id === EOS ? 8000 : id]);
    expectClose([...picked, logSumExp(positions)], [...expected.logits, expected.logsumexp], 1e-4);

    const slot = expected.feature_slot;
    if (!slot) return;
    const features = await model.featureLogits(last([...chart.tokens, slot.after_token])).data();
    const found = [...slot.logit_ids.map((id) => features[id - 8000]), logSumExp(features)];
    expectClose(found, [...slot.logits, slot.logsumexp], 1e-4);
  }),
);

testWithGolden("masks and events match, untempered and as sampled", () =>
  forEachChart(async ({ decoder, chart, expected }) => {
    const logits = await decoder.nextLogits(chart.tokens);
    expect(logits.length).toBe(expected.legal_tokens);
    expectClose([logSumExp(logits)], [expected.logsumexp_constrained], 1e-4);
    expectClose(await chartEvents(decoder, chart), expected.events, 1e-4);
    const sampled = await chartEvents(decoder, chart, DEFAULT_SAMPLING);
    expectClose(sampled, expected.events_default_sampling, 1e-3);
  }),
);

testWithGolden("greedy tokens and the rows that the parser accepts match", () =>
  forEachChart(async ({ decoder, state, chart, expected }) => {
    const generator = new Generator(0);
    const tokens = [...chart.tokens];
    for (let drawn = 0; drawn < 8; drawn++) {
      const index = await drawIndex(await decoder.nextLogits(tokens), GREEDY, generator);
      const token = legalToken(tokens, index, CODEBOOK);
      if (token === EOS) break;
      tokens.push(token);
    }
    expect(tokens.slice(chart.tokens.length)).toEqual(expected.greedy_tokens);

    const call = {
      targets: [state.target],
      origin: chart.origin,
      prompt: state.rows,
      budget: 8,
      retry: 0,
    };
    const { columns } = await modelResponder(decoder, GREEDY, generator)(call);
    expect(columns[0].map((row) => row.slice(2))).toEqual(expected.greedy_rows);
  }),
);

testWithGolden("the crop, its loss and the gradients match", async () => {
  using _ = scope();
  const expected = readJson(golden("loss.json"));
  const { windows, scene } = goldenScene();
  const origin = [0, 1].map((axis) => expected.chunk_origin[axis] - windows.scene_pt_offset[axis]);
  expect(cropTokens(scene, origin, CODEBOOK)).toEqual(expected.tokens);

  const model = await loadCheckpoint(golden("model.ckpt"));
  expectClose([await new Decoder(model).loss(expected.tokens)], [expected.loss], 1e-4);
  for (const weight of Object.values(model.stateDict())) weight.requiresGrad_();
  const loss = model.loss([expected.tokens]);
  expectClose([await loss.item()], [expected.loss], 1e-4);
  loss.backward();

  const gradient = (name) =>
    model.stateDict()[name.replace("gpt._orig_mod.transformer.", "")].grad.data();
  expect(Object.keys(expected.grad_norms).length).toBe(Object.keys(model.stateDict()).length);
  for (const [name, norm] of Object.entries(expected.grad_norms)) {
    const squares = (await gradient(name)).reduce((sum, value) => sum + value * value, 0);
    expectClose([Math.sqrt(squares)], [norm], 1e-3 * norm);
  }
  expectClose(await gradient("resid_lambdas"), expected.grad_resid_lambdas, 1e-5);
  expectClose(await gradient("x0_lambdas"), expected.grad_x0_lambdas, 1e-5);
});

for (const mode of ["default", "single_column"]) {
  testWithGolden(`the sampler makes the official calls: ${mode}`, async () => {
    const { windows, scene } = goldenScene();
    const respond = sceneResponder(scene, CODEBOOK);
    const calls = [];
    const settings = { ...DEFAULT_SAMPLER, yRange: windows[mode].y_range };
    const rollout = await runSampler(scene.size, settings, (call) => {
      calls.push(call);
      return respond(call);
    });
    const brief = ({ kind, targets, origin, prompt, budget }) => [
      kind,
      ...targets[0],
      targets.length,
      ...origin,
      prompt.length,
      budget,
    ];
    expect(calls.map(brief)).toEqual(windows[mode].calls);
    expect(rollout.columns).toEqual(scene.columns);
    for (const { kind, target, prompt_row_ranges } of windows[mode].windows) {
      const call = calls.find((each) => each.kind === kind && `${each.targets[0]}` === `${target}`);
      expect(call.prompt).toEqual(
        prompt_row_ranges.flatMap((range) => windows.rows.slice(...range)),
      );
    }
  });
}

testWithGolden("the tokenized scene reads as its rows", async () => {
  const [file] = await findScenes(golden("scene.pt"), CODEBOOK);
  expect(await loadScene(file, CODEBOOK)).toEqual(goldenScene().scene);
});

testWithGolden(
  "the sidecar gives the sampler's origins, and ours holds the same tokens",
  async () => {
    const rollout = await replayScene(goldenScene().scene, CODEBOOK);
    const saved = await readTorch(Bun.file(golden("sidecar.pt")));
    const read = await readSidecar(saved, CODEBOOK);
    expect(read.columns).toEqual(rollout.columns);
    const known = rollout.steps.map(({ origin }, i) =>
      rollout.columns[i].length > 0 ? origin : null,
    );
    expect(read.steps.map(({ origin }) => origin)).toEqual(known);

    const ours = sidecarRecord(rollout, 0);
    for (const name of ["tokens_sequence", "column_token_lengths"]) {
      const theirs = saved.get(name);
      expect(ours[name].shape).toEqual(theirs.shape);
      expect(Float32Array.from(ours[name].values, Number)).toEqual(await theirs.data());
    }
  },
);
