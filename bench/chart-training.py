"""A paired training update in plain PyTorch, as the peer of chart-training.ts. It answers JSON lines."""

import json
import sys

import torch
import torch.nn.functional as F

work = torch.load(sys.argv[1])
torch.set_num_threads(work["threads"])
weights = {name: value.requires_grad_() for name, value in work["weights"].items()}
layers, width, heads, codebook = (work[key] for key in ("layers", "width", "heads", "codebook"))
pairs_per_axis = width // heads // 8
frequencies = 10000 ** (-torch.arange(pairs_per_axis) / pairs_per_axis)
POSITIONS, EOS = 8000, 8000 + codebook
MASKED = -1e4


def group(name, rate, beta1=0.8):
    return {"params": [weights[name]], "lr": rate * work["rate"], "betas": (beta1, 0.95)}


scale = (768 / width) ** 0.5
groups = [
    group("transformer.wte.weight", 0.2 * scale),
    group("lm_head.weight", 0.004 * scale),
    group("resid_lambdas", 0.005),
    group("x0_lambdas", 0.5, 0.96),
]
POLAR_EXPRESS = [
    (8.156554524902461, -22.48329292557795, 15.878769915207462),
    (4.042929935166739, -2.808917465908714, 0.5000178451051316),
    (3.8916678022926607, -2.772484153217685, 0.5060648178503393),
    (3.285753657755655, -2.3681294933425376, 0.46449024233003106),
    (2.3465413258596377, -1.7097828382687081, 0.42323551169305323),
]


class OfficialMuon(torch.optim.Optimizer):
    """As phases/gaussiangpt/muon.ts, at the first update's momentum and decay."""

    @torch.no_grad()
    def step(self):
        for weight in self.param_groups[0]["params"]:
            (rows, columns), state = weight.shape, self.state[weight]
            state["velocity"] = 0.85 * state.get("velocity", 0) + 0.15 * weight.grad
            x = weight.grad.lerp(state["velocity"], 0.85)
            x = (x.T if rows > columns else x) / (1.02 * x.norm() + 1e-6)
            for a, b, c in POLAR_EXPRESS:
                gram = x @ x.T
                x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
            x = x.T if rows > columns else x
            state["square"] = 0.95 * state.get("square", 0) + 0.05 * x.square().mean(int(rows >= columns), True)
            update = x * state["square"].clamp(min=1e-10).rsqrt()
            update *= x.norm() / update.norm().clamp(min=1e-10)
            weight -= self.defaults["lr"] * max(1, rows / columns) ** 0.5 * (update + 0.2 * weight * (update * weight >= 0))


blocks = [value for name, value in weights.items() if name.startswith("transformer.h.")]
optimizers = [
    torch.optim.AdamW(groups, eps=1e-10, weight_decay=0, fused=True),
    OfficialMuon(blocks, {"lr": 0.02 * work["rate"]}),
]


def norm(x):
    return F.rms_norm(x, x.shape[-1:])


def turned(x, turn):
    pairs = torch.view_as_complex(x.unflatten(-1, (-1, 2)))
    return norm(torch.view_as_real(pairs * turn).flatten(-2))


def hidden(tokens, start, dropout):
    """The states from `start` on. The last layer computes no others."""
    index = torch.arange(len(tokens))
    slot = (index + 1) % 2
    position = tokens[index - slot]
    voxel = torch.stack([position // 400, position // 20 % 20, position % 20, slot], 1)
    voxel[0] = torch.tensor([-1, -1, -1, 0])
    turn = torch.polar(torch.tensor(1.0), (voxel[:, :, None] * frequencies).flatten(1))
    x = embedded = norm(F.embedding(tokens[None], weights["transformer.wte.weight"]))
    for layer in range(layers):

        def project(name, value):
            return F.linear(value, weights[f"transformer.h.{layer}.{name}.weight"])

        def split(name, value):
            return project(f"attn.c_{name}", value).unflatten(-1, (heads, -1)).transpose(1, 2)

        first = start if layer == layers - 1 else 0
        x = weights["resid_lambdas"][layer] * x + weights["x0_lambdas"][layer] * embedded
        a = norm(x)
        q, k = turned(split("q", a[:, first:]), turn[first:]), turned(split("k", a), turn)
        mask = index <= index[first:, None] if first else None
        y = F.scaled_dot_product_attention(q, k, split("v", a), mask, is_causal=not first)
        x = x[:, first:] + F.dropout(project("attn.c_proj", y.transpose(1, 2).flatten(2)), dropout)
        wide = project("mlp.c_fc", norm(x)).relu().square()
        x = x + F.dropout(project("mlp.c_proj", wide), dropout)
    return norm(x[0])


def logits(states, features):
    head = weights["lm_head.weight"]
    rows = head[POSITIONS:EOS] if features else torch.cat([head[:POSITIONS], head[EOS : EOS + 1]])
    return 15 * torch.tanh(F.linear(states, rows / 15))


def full_loss(crop, dropout):
    states, labels = hidden(crop[:-1], 0, dropout), crop[1:]
    positions = F.cross_entropy(logits(states[::2], False), labels[::2].clamp(max=POSITIONS), reduction="sum")
    features = F.cross_entropy(logits(states[1::2], True), labels[1::2] - POSITIONS, reduction="sum")
    return (positions + features) / len(labels)


def read_side(side, dropout):
    """The selected slots' event log-probabilities, and their column cross-entropy."""
    at_events, at_features, last_positions = [], [], []
    for tokens, slots in side:
        index, start = slots[:, 0], int(slots[0, 0])
        states = hidden(tokens, start, dropout)
        at_events.append(states[index - start])
        at_features.append(states[index[slots[:, 3] >= 0] - start + 1])
        last_positions.append(torch.where(index > 0, tokens[index - 1], -1))
    _, target, event, feature = torch.cat([slots for _, slots in side]).T
    illegal = torch.arange(POSITIONS + 1) <= torch.cat(last_positions)[:, None]
    legal = logits(torch.cat(at_events), False).masked_fill(illegal, MASKED)
    heights = target[:, None] + torch.arange(20)
    leave = legal.scatter(1, heights, MASKED).logsumexp(1, keepdim=True)
    events = torch.cat([legal.gather(1, heights), leave], 1).log_softmax(1)
    labels = feature[feature >= 0]
    features = F.cross_entropy(logits(torch.cat(at_features), True), labels, reduction="sum")
    return events, (F.nll_loss(events, event, reduction="sum") + features) / (len(event) + len(labels))


def update(number, crop, sides, dropout):
    with torch.no_grad():
        teacher, column_a = read_side(sides[number % 2], dropout)
    student, column_b = read_side(sides[1 - number % 2], dropout)
    consistency = F.kl_div(student, teacher, reduction="batchmean", log_target=True)
    loss = full_loss(crop, dropout) + (column_a + column_b) / 2 + consistency
    loss.backward()
    for optimizer in optimizers:
        optimizer.step()
        optimizer.zero_grad()
    return loss.item()


def as_tensors(side):
    return [(torch.tensor(one["tokens"]), torch.tensor(one["slots"])) for one in side]


batches = [(torch.tensor(b["crop"]), [as_tensors(side) for side in b["sides"]]) for b in work["batches"]]
print(json.dumps("ready"), flush=True)
for line in sys.stdin:
    dropout = float(json.loads(line)["dropout"])
    print(json.dumps([update(i, *batch, dropout) for i, batch in enumerate(batches)]), flush=True)
