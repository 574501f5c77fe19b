// Cases for the rows of engine/PYTORCH.md that the op table does not settle, under each row's left
// cell. `torch` is Python whose last line is the answer, and `run` gives ours. Both sides have `x`.
// Python reads what `write` made from `given`, and `run` is handed the bytes that Python put in `file`.
// After a change here, run `python fixtures/pytorch-values.py`.
import * as e from "../../engine/mod.ts";

export const X = [
  [1, 5, 5],
  [4, 2, 6],
];

const seeded = () => new e.Generator(1);
const gradientOf = (y, x) => {
  y.sum().backward();
  return x.grad.clone();
};
const wave = (shape) =>
  e
    .arange(shape.reduce((a, b) => a * b))
    .sin()
    .reshape(shape);

/** Net in pytorch-values.py. */
class Net extends e.Module {
  constructor(random = seeded()) {
    super();
    this.inputGain = e.ones([4]).requiresGrad_();
    this.selfAttn = new e.MultiheadAttention(4, 2, random);
    this.norms = [new e.BatchNorm(3, { momentum: null })];
    this.heads = new Map([["main", new e.Linear(4, 4, random)]]);
    this.unused = new e.Linear(4, 4, random);
  }

  forward(x) {
    const mixed = this.selfAttn.forward(x.mul(this.inputGain));
    return this.heads.get("main").forward(this.norms[0].forward(mixed));
  }
}

const OPTIMIZERS = {
  AdamW: [{ lr: 0.05, eps: 0.01, amsgrad: true }, "lr=0.05, eps=0.01, amsgrad=True"],
  Adam: [{ lr: 0.05, eps: 0.01, weightDecay: 0.1 }, "lr=0.05, eps=0.01, weight_decay=0.1"],
  SGD: [{ lr: 0.05, momentum: 0.9, dampening: 0.5 }, "lr=0.05, momentum=0.9, dampening=0.5"],
  Muon: [{ lr: 0.05 }, "lr=0.05"],
};

function training(kind, options) {
  const net = new Net();
  const parameters = net.parameters().filter(({ ndim }) => kind !== "Muon" || ndim === 2);
  const optimizer = new { ...e }[kind](parameters, options);
  const train = async () => {
    const x = wave([2, 3, 4]);
    for (let step = 0; step < 3; step++)
      await e.trainStep(optimizer, () => net.forward(x).mseLoss(x));
    return net.eval().forward(x);
  };
  return { net, optimizer, train };
}

/** The optimiser that loads is made with no options, so they must come from the file. */
const fromTorch = ([kind, [, options]]) => ({
  torch: `net, optimizer = training("${kind}", ${options})
train(net, optimizer)
torch.save([net.state_dict(), optimizer.state_dict()], file)
train(net, optimizer)`,
  run: async (_, file) => {
    const { net, optimizer, train } = training(kind);
    const states = await e.loadTorch(file);
    net.loadStateDict(states[0]);
    await optimizer.loadStateDict(states[1]);
    return train();
  },
});

function toTorch([kind, [options]]) {
  const begun = async () => {
    const run = training(kind, options);
    await run.train();
    run.net.train();
    return run;
  };
  return {
    write: async () => {
      const { net, optimizer } = await begun();
      return e.encodeTorch([net.torchStateDict(), optimizer.torchStateDict()]);
    },
    torch: `net, optimizer = training("${kind}")
states = torch.load(given)
net.load_state_dict(states[0])
optimizer.load_state_dict(states[1])
train(net, optimizer)`,
    run: async () => (await begun()).train(),
  };
}

const averaging = (options, torchOptions) => ({
  torch: `layer = nn.BatchNorm1d(3)
average = swa_utils.AveragedModel(layer${torchOptions})
for step in range(4):
    layer(x * step)
    layer.weight.data.copy_(x[0] * step + 1)
    average.update_parameters(layer)
[average.module.weight, average.module.running_mean, average.n_averaged]`,
  run: (x) => {
    const [layer, average] = [new e.BatchNorm(3), new e.AveragedModel(new e.BatchNorm(3), options)];
    for (let step = 0; step < 4; step++) {
      layer.forward(x.mul(step));
      e.noGrad(() => layer.weight.copy_(x.select(0, 0).mul(step).add(1)));
      average.updateParameters(layer);
    }
    return [average.module.weight, average.module.runningMean, average.nAveraged];
  },
});

const one = (torch, run) => [{ torch, run }];

export const CASES = {
  "`torch.tensor(values, requires_grad=True)`": one("[x, x.requires_grad]", (x) => [
    x,
    x.requiresGrad,
  ]),
  "`torch.zeros(2, 3)`, `ones`, `full`, `arange`": one(
    "[torch.zeros(2, 3), torch.ones(2), torch.full([2], 7), torch.arange(1, 0, -0.3)]",
    () => [e.zeros([2, 3]), e.ones([2]), e.full([2], 7), e.arange(1, 0, -0.3)],
  ),
  "`zeros_like(x)`, `eye(n)`": one("[torch.zeros_like(x), torch.eye(3)]", (x) => [
    e.zeros(x.shape),
    e.arange(3).oneHot(3),
  ]),
  "`rand`, `randn`, `randperm`": one(
    `moments = [(y.mean(), y.square().mean()) for y in (torch.rand(9999), torch.randn(9999))]
[(6 * torch.tensor(moments)).round(), torch.randperm(5).sort().values]`,
    () => {
      const draws = e.stack([e.rand([9999], seeded()), e.randn([9999], seeded())]);
      const moments = e.stack([draws.mean(1), draws.square().mean(1)], 1);
      return [moments.mul(6).add(0.5).floor(), [...seeded().permutation(5).sort()]];
    },
  ),
  "`item`, `tolist`, `numpy`, `from_numpy`": one(
    "[x.sum().item(), x.tolist(), torch.from_numpy(x.detach().numpy().T)]",
    async (x) => [
      await x.sum().item(),
      await x.tolist(),
      e.fromNdarray((await e.toNdarray(x)).transpose(1, 0)),
    ],
  ),
  "`size`, `dim`, `numel`": one("[x.size(), x.dim(), x.numel()]", (x) => [
    x.shape,
    x.ndim,
    x.numel(),
  ]),

  "`+`, `-`, `*`, `/`, `**`, `-x`, `@`": one("(-((x + 1) * x / 2 - x) ** 2) @ (1 - x).mT", (x) =>
    x.add(1).mul(x).div(2).sub(x).pow(2).neg().matmul(e.sub(1, x).transpose()),
  ),
  "`x.max()`, `x.max(dim)`": [
    {
      torch: "[x.max(), *x.max(1, keepdim=True), gradient_of(x.max(1).values, x)]",
      run: (x) => [x.amax(), ...Object.values(x.topk(1, 1)), gradientOf(x.topk(1, 1).values, x)],
    },
    { torch: "gradient_of(x[0].max(), x)", run: (x) => gradientOf(x.select(0, 0).amax(), x) },
  ],
  "`x.view(2, -1)`, `x.mT`, `~mask`": one("[x.view(3, -1), x[None].mT, ~(x > 4)]", (x) => [
    x.reshape([3, -1]),
    x.unsqueeze(0).transpose(),
    x.gt(4).eq(0),
  ]),
  "`x[i]`, `x[:, 2:5]`, `x[indices]`": one("[x[-1], x[:, 1:3], x[[1, 1, 0]]]", (x) => [
    x.select(0, -1),
    x.narrow(1, 1, 2),
    x.indexSelect(0, [1, 1, 0]),
  ]),
  "`gather`, `scatter`, `scatter_add`, `clone`, `contiguous`": one(
    "torch.zeros(5).scatter(0, torch.arange(37) ** 2 % 5, torch.arange(37.0))",
    () =>
      e.zeros([5]).scatter(
        0,
        Array.from({ length: 37 }, (_, i) => (i * i) % 5),
        e.arange(37),
      ),
  ),
  "`detach`, `w.data.copy_(y)`, `nn.init`": one(
    "x.data.copy_(x[0] * 2)\n[x, x.detach().requires_grad]",
    (x) => {
      e.noGrad(() => x.copy_(x.select(0, 0).mul(2)));
      return [x, x.detach().requiresGrad];
    },
  ),
  "`cumsum`, `cummax`, `sort`, `topk`": one(
    "torch.tensor([-torch.inf, 2, 1, 2, torch.nan, 3, torch.nan]).cummax(0).indices",
    () => e.tensor([-Infinity, 2, 1, 2, NaN, 3, NaN]).cummax(0).indices,
  ),
  "`sum`, `mean`, `prod`, `logsumexp`, `amax`, `amin`, `argmax`, `argmin`": one(
    "[x.prod(), x[:0].prod(0), gradient_of((x - 2).prod(), x)]",
    (x) => [x.prod(), x.narrow(0, 0, 0).prod(0), gradientOf(x.sub(2).prod(), x)],
  ),
  "`var`, `std`, `norm`": one(
    "[x.norm(), (x - 5).norm(0), x.norm(-torch.inf), *(gradient_of((0 * x).norm(p), x) for p in (2, 3))]",
    (x) => [
      x.norm(),
      x.sub(5).norm(0),
      x.norm(-Infinity),
      ...[2, 3].map((p) => gradientOf(x.mul(0).norm(p), x)),
    ],
  ),

  "`embedding`": one(
    "gradient_of(F.embedding(torch.tensor([0, 1, 0]), x, padding_idx=-1), x)",
    (x) => gradientOf(e.embedding([0, 1, 0], x, { paddingIdx: -1 }), x),
  ),
  "`max_pool1d`, `max_pool2d`, `avg_pool1d`, `avg_pool2d`": one(
    "F.avg_pool2d(x[None], 2, ceil_mode=True, divisor_override=3)",
    (x) => x.unsqueeze(0).avgPool2d(2, { ceilMode: true, divisorOverride: 3 }),
  ),
  "`adaptive_avg_pool2d(x, 1)`": one("F.adaptive_avg_pool2d(x[None, None], 1)", (x) =>
    x.reshape([1, 1, 2, 3]).mean([2, 3], true),
  ),
  "`pad`, `interpolate`": one(
    '[y := F.pad(x[None], [-1, 1], "circular"), gradient_of(y, x)]',
    (x) => {
      const y = x.unsqueeze(0).pad([-1, 1], { mode: "circular" });
      return [y, gradientOf(y, x)];
    },
  ),
  "`attn_mask=causal_lower_right(…)`, `enable_gqa`": one(
    `q, k = wave(1, 4, 2, 3), wave(1, 2, 5, 3)
[F.scaled_dot_product_attention(q, k, k, attn_mask=causal_lower_right(2, 5), enable_gqa=True),
 F.scaled_dot_product_attention(k, k, k, is_causal=True)]`,
    () => {
      const [q, k] = [wave([1, 4, 2, 3]), wave([1, 2, 5, 3])];
      return [e.causalAttention(q, k, k), e.causalAttention(k, k, k)];
    },
  ),
  "Llama's `rotate_half`": one(
    `q, angles = wave(2, 6), torch.cat([x, x], -1)
q * angles.cos() + torch.cat([-q[:, 3:], q[:, :3]], -1) * angles.sin()`,
    (x) => wave([2, 6]).rotary(x.cos(), x.sin(), { pairing: "halves" }),
  ),
  "Rotary positions by `view_as_complex`": one(
    "torch.view_as_real(torch.view_as_complex(wave(2, 3, 2)) * (1j * x).exp()).flatten(1)",
    (x) => wave([2, 6]).rotary(x.cos(), x.sin(), { pairing: "adjacent" }),
  ),
  "`cross_entropy`, `binary_cross_entropy_with_logits`, `mse_loss`, `kl_div`": one(
    "[y := F.cross_entropy(x, (-x).softmax(1), x[1].detach(), label_smoothing=0.2), gradient_of(y, x)]",
    (x) => {
      const y = x.crossEntropy(x.neg().softmax(1), { weight: x.select(0, 1), labelSmoothing: 0.2 });
      return [y, gradientOf(y, x)];
    },
  ),

  "`Module`, `ModuleList`, `ModuleDict`, `Parameter`": one(
    "[list(Net().state_dict()), [p.shape for p in Net().parameters()]]",
    () => [
      Object.keys(new Net().torchStateDict()),
      new Net().parameters().map(({ shape }) => shape),
    ],
  ),
  "`Linear`, `Embedding`": one(
    "table = nn.Embedding(2, 3, padding_idx=1)\n[table.weight[1], gradient_of(table(torch.tensor([0, 1])), table.weight)]",
    () => {
      const table = new e.Embedding(2, 3, seeded(), { paddingIdx: 1 });
      return [table.weight.select(0, 1), gradientOf(table.forward([0, 1]), table.weight)];
    },
  ),
  "`Embedding.from_pretrained(w)`, `freeze=False`": one(
    "[[y := nn.Embedding.from_pretrained(x, freeze)(torch.tensor(1)), y.requires_grad] for freeze in (True, False)]",
    (x) =>
      [x.detach(), x.requiresGrad_()]
        .map((w) => e.Embedding.from(w).forward(1))
        .map((y) => [y, y.requiresGrad]),
  ),
  "`Linear` with weights rounded to bfloat16": one(
    "F.linear(9 * wave(1, 4), wave(3, 4).bfloat16().float())",
    async () =>
      new e.Bfloat16Linear(e.Bfloat16Linear.pack(await wave([3, 4]).data(), [3, 4])).forward(
        wave([1, 4]).mul(9),
      ),
  ),
  "`Dropout`, `train`, `eval`": one(
    "layer = nn.Dropout(0.2)\n[layer.eval()(x), layer.train()(torch.ones(99)).aminmax()]",
    (x) => {
      const layer = new e.Dropout(0.2, seeded());
      const [kept, dropped] = [layer.eval().forward(x), layer.train().forward(e.ones([99]))];
      return [kept, [dropped.amin(), dropped.amax()]];
    },
  ),
  "`MultiheadAttention(batch_first=True)`": one(
    `layer, y = nn.MultiheadAttention(4, 2), wave(3, 2, 4)
torch.save(layer.state_dict(), file)
layer(y, y, y, attn_mask=torch.eye(3).bool())[0]`,
    async (_, file) => {
      const layer = new e.MultiheadAttention(4, 2, seeded(), { batchFirst: false });
      layer.loadStateDict(await e.loadTorch(file));
      const y = wave([3, 2, 4]);
      return layer.forward(y, y, y, { mask: e.arange(3).oneHot(3).eq(0) });
    },
  ),

  "`backward`, `grad`, `grad_fn`, `no_grad`": one(
    "with torch.no_grad(): y = x * x\n[gradient_of(x * x, x), y.grad_fn is None, (x * x).grad_fn is None]",
    (x) => [gradientOf(x.mul(x), x), !e.noGrad(() => x.mul(x)).origin, !x.mul(x).origin],
  ),
  "`torch.func.grad`": one("torch.func.grad(torch.func.grad(torch.tanh))(torch.tensor(0.5))", () =>
    e.grad(e.grad(e.tanh))(e.tensor(0.5)),
  ),
  "`autograd.Function`, `gradcheck`": one(
    `class Cube(torch.autograd.Function):
    forward = staticmethod(lambda ctx, x: ctx.save_for_backward(x) or x ** 3)
    backward = staticmethod(lambda ctx, g: g * 3 * ctx.saved_tensors[0] ** 2)
[gradient_of(Cube.apply(x), x), torch.autograd.gradcheck(Cube.apply, x.double())]`,
    async (x) => {
      const cube = e.elementwise(
        "cube",
        (y) => y.square().mul(y),
        (g, y) => [g.mul(y.square()).mul(3)],
      );
      return [gradientOf(cube(x), x), await e.gradcheck(cube, [x])];
    },
  ),
  "`zero_grad`, `clip_grad_norm_`, `step`": one(
    `optimizer = torch.optim.SGD([x], lr=0.5)
x.sum().backward()
optimizer.zero_grad()
x.square().sum().backward()
[nn.utils.clip_grad_norm_([x], 2), optimizer.step() or x]`,
    (x) => {
      const optimizer = new e.SGD([x], { lr: 0.5 });
      x.sum().backward();
      optimizer.zeroGrad();
      x.square().sum().backward();
      return [e.clipGradNorm([x], 2), optimizer.step() ?? x];
    },
  ),
  '`param_groups[0]["lr"]`': one(
    `y = torch.ones(3, requires_grad=True)
optimizer = torch.optim.SGD([{"params": [x]}, {"params": [y]}], lr=0.1)
optimizer.param_groups[0]["lr"] = 2
(x * y).sum().backward()
nn.utils.clip_grad_norm_([x, y], 2)
optimizer.step()
[x, y]`,
    async (x) => {
      const y = e.ones([3]).requiresGrad_();
      const groups = [x, y].map((each) => new e.SGD([each], { lr: 0.1 }));
      groups[0].options.lr = 2;
      await e.trainStep(groups, () => x.mul(y).sum(), { maxGradNorm: 2 });
      return [x, y];
    },
  ),
  "`AveragedModel`, `get_ema_multi_avg_fn(decay)`": [
    averaging({}, ""),
    averaging({ decay: 0.9 }, ", multi_avg_fn=swa_utils.get_ema_multi_avg_fn(0.9)"),
  ],
  "`BatchSampler(RandomSampler(…))`": one(
    `whole, cut = [list(data.BatchSampler(data.RandomSampler(range(8)), 3, drop)) for drop in (False, True)]
[[len(b) for b in whole], [len(b) for b in cut], sorted(sum(whole, [])), sum(whole, []) == list(range(8))]`,
    () => {
      const [whole, cut] = [false, true].map((dropLast) =>
        e.shuffledBatches(8, 3, seeded(), { dropLast }),
      );
      const order = whole.flatMap((batch) => [...batch]);
      return [
        whole.map((b) => b.length),
        cut.map((b) => b.length),
        order.toSorted(),
        order.every((n, i) => n === i),
      ];
    },
  ),

  "`torch.load`, `load_state_dict`": Object.entries(OPTIMIZERS).map(fromTorch),
  "`torch.save`, `state_dict`": Object.entries(OPTIMIZERS).map(toTorch),
  "`safetensors.torch.save`, `load`": [
    {
      write: () => e.encodeSafetensors({ x: e.tensor(X) }),
      torch: `import safetensors.torch
file.write(safetensors.torch.save({"y": -x}))
[safetensors.torch.load(given.read())["x"], -x]`,
      run: async (x, file) => [x, (await e.readSafetensors(file)).tensors.y],
    },
  ],
  "A schedule's `state_dict`": one(
    `first, second = [lr.CosineAnnealingLR(torch.optim.SGD([x], lr=rate), 9) for rate in (0.5, 0.1)]
for _ in range(4): first.step()
second.optimizer.load_state_dict(first.optimizer.state_dict())
second.load_state_dict(first.state_dict())
second.step()
[second.last_epoch, *second.get_last_lr()]`,
    (x) => {
      const [first, second] = [0.5, 0.1].map(
        (lr) => new e.CosineAnnealingLR(new e.SGD([x], { lr }), 9),
      );
      for (let step = 0; step < 4; step++) first.step();
      second.loadStateDict(first.stateDict());
      second.step();
      return [second.lastEpoch, second.optimizer.options.lr];
    },
  ),
  "`Generator.get_state`, `set_state`": one(
    `random = torch.Generator()
draw = lambda: torch.randn(3, generator=random)
first, state, second = draw(), random.get_state(), draw()
random.set_state(state)
again = draw()
[again == first, again == second]`,
    () => {
      const random = seeded();
      const [first, state, second] = [
        e.randn([3], random),
        random.getState(),
        e.randn([3], random),
      ];
      const again = e.randn([3], random.setState(state));
      return [again.eq(first), again.eq(second)];
    },
  ),
};

export const ALL_CASES = Object.entries(CASES).flatMap(([row, cases]) =>
  cases.map((each) => ({ row, ...each })),
);

if (import.meta.main) {
  const listed = [];
  for (const { torch, write } of ALL_CASES)
    listed.push({ torch, given: (await write?.())?.toBase64() });
  await Bun.write(Bun.stdout, JSON.stringify({ x: X, cases: listed }));
}
