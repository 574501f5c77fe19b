/** GaussianGPT one token at a time in float64 loops, sharing no code with the real one. */

const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
const times = (matrix, x) => matrix.map((row) => dot(row, x));
const plus = (a, b) => a.map((value, i) => value + b[i]);
const scaled = (x, by) => x.map((value) => value * by);
const norm = (x) => scaled(x, 1 / Math.sqrt(dot(x, x) / x.length + 1.1920929e-7));

function rope(head, place) {
  const perAxis = head.length / 8;
  return head.map((value, channel) => {
    const pair = channel >> 1;
    const angle = place[Math.floor(pair / perAxis)] * 10000 ** (-(pair % perAxis) / perAxis);
    const other = channel % 2 === 0 ? -head[channel + 1] : head[channel - 1];
    return value * Math.cos(angle) + other * Math.sin(angle);
  });
}

export async function plainHidden(model, tokens) {
  const [config, weights] = [model.config, model.stateDict()];
  const w = {};
  for (const [name, weight] of Object.entries(weights)) w[name] = await weight.tolist();
  const d = config.width / config.heads;
  const heads = (x) => Array.from({ length: x.length / d }, (_, h) => x.slice(h * d, (h + 1) * d));
  const past = Array.from({ length: config.layers }, () => []);

  return tokens.map((token, index) => {
    const slot = (index + 1) % 2;
    const voxel = tokens[index - slot];
    const place =
      index === 0
        ? [-1, -1, -1, 0]
        : [Math.floor(voxel / 400), Math.floor(voxel / 20) % 20, voxel % 20, slot];
    const first = norm(w["transformer.wte.weight"][token]);
    let x = first;
    for (let layer = 0; layer < config.layers; layer++) {
      const apply = (name, input) => times(w[`transformer.h.${layer}.${name}.weight`], input);
      x = plus(scaled(x, w.resid_lambdas[layer]), scaled(first, w.x0_lambdas[layer]));
      const a = norm(x);
      const [q, k] = ["attn.c_q", "attn.c_k"].map((name) =>
        heads(apply(name, a)).map((head) => norm(rope(head, place))),
      );
      let v = heads(apply("attn.c_v", a));
      const period = config.valueEmbedEvery;
      if (period && layer % period === (config.layers - 1) % period) {
        const gates = apply("attn.ve_gate", a.slice(0, 32)).map(
          (gate) => 2 / (1 + Math.exp(-gate)),
        );
        v = heads(w[`value_embeds.${layer}.weight`][token]).map((head, h) =>
          plus(v[h], scaled(head, gates[h])),
        );
      }
      past[layer].push({ k, v });
      const attended = q.flatMap((query, h) => {
        const kv = Math.floor(h / (config.heads / config.kvHeads));
        const scores = past[layer].map((seen) => Math.exp(dot(query, seen.k[kv]) / Math.sqrt(d)));
        const sum = scores.reduce((one, other) => one + other);
        return past[layer].map((seen, i) => scaled(seen.v[kv], scores[i] / sum)).reduce(plus);
      });
      x = plus(x, apply("attn.c_proj", attended));
      x = plus(
        x,
        apply(
          "mlp.c_proj",
          apply("mlp.c_fc", norm(x)).map((value) => Math.max(0, value) ** 2),
        ),
      );
    }
    return norm(x);
  });
}
