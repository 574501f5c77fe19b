"""CompressARC in PyTorch, vectorised as phases/learner/ is, for bench/learner.ts to time.

It takes a file with the task, our initial weights and one draw of noise, and a number of steps. It
prints the loss at those weights, and the CPU seconds of each step. It casts no votes.
"""
import itertools
import json
import sys
import time

import torch
import torch.nn.functional as F

torch.set_num_threads(1)
given = torch.load(sys.argv[1])
task = json.loads(given["task"])
E, C, X, Y = (task["lengths"][axis] for axis in "ecxy")
NAMES = "c ec d ed cd ecd ex ecx edx ecdx ey ecy edy ecdy exy ecxy edxy ecdxy".split()
DIM = {axis: 1 + i for i, axis in enumerate("decxy")}
SHAPE = {n: [task["lengths"][axis] if axis in n else 1 for axis in DIM] for n in NAMES}
W = {name: weight.clone().requires_grad_() for name, weight in given["weights"].items()}

M = torch.zeros(E, 1, X, Y)
for e, sides in enumerate(task["shapes"]):
    for side in sides:
        M[e, 0, : side["height"], : side["width"]] = 1


def twin(name):
    return name if "x" in name else name.replace("y", "x")


def normalize(v):
    v = v.flatten(1)
    return F.layer_norm(v, v.shape[1:], eps=1e-8)


def spread(v):
    return {n: own.view(-1, *SHAPE[n]) for n, own in v.items()}


def links(axes):
    return [(a, n, n.replace(a, "")) for a in axes for n in NAMES if a in n and n.replace(a, "") in NAMES]


def up(v):
    v = spread(v)
    for _, larger, smaller in UP:
        v[larger] = v[larger] + v[smaller]
    return {n: normalize(own) for n, own in v.items()}


def averaging(axis, name):
    if axis not in "xy" or not task["certain"][1]:
        return None
    mask = M[..., : SHAPE[name][3], : SHAPE[name][4]]
    return mask / (mask.sum(DIM[axis] - 6, keepdim=True) + 1e-4)


UP = links("ecdxy")
DOWN = [(DIM[a], larger, smaller, averaging(a, larger)) for a, larger, smaller in links("yxdce")]


def down(v):
    v = spread(v)
    for dim, larger, smaller, weights in DOWN:
        own = v[larger]
        mean = own.mean(dim, keepdim=True) if weights is None else (own * weights).sum(dim, keepdim=True)
        v[smaller] = v[smaller] + mean
    return {n: normalize(own) for n, own in v.items()}


def softmaxes(name, v):
    axes = name.replace("e", "")
    totals = {(): v}
    for size in range(1, len(axes) + 1):
        for subset in itertools.combinations(axes, size):
            totals[subset] = totals[subset[1:]].logsumexp(DIM[subset[0]], keepdim=True)
    return torch.cat([(v - total).exp() for subset, total in totals.items() if subset]).flatten(1)


# For cummax and shift, a row holds one cell of one (way, direction), for all planes.
STEPS = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)]
LENGTH, ROWS = max(X, Y), 16 * X * Y
lines, diagonal, slot_of, behind = [], [], [0] * ROWS, [ROWS] * ROWS
for way, d, x, y in itertools.product(range(2), range(8), range(X), range(Y)):
    dx, dy = STEPS[(d + 4 * way) % 8]
    if 0 <= x - dx < X and 0 <= y - dy < Y:
        continue
    line = []
    while 0 <= x < X and 0 <= y < Y:
        row = ((way * 8 + d) * X + x) * Y + y
        slot_of[row], behind[row] = len(lines) * LENGTH + len(line), line[-1] if line else ROWS
        line.append(row)
        x, y = x + dx, y + dy
    lines.append(line + line[-1:] * (LENGTH - len(line)))
    diagonal.append(d % 2 == 1)
lines, slot_of, behind = (torch.tensor(each).flatten() for each in (lines, slot_of, behind))
diagonal = torch.tensor(diagonal).view(-1, 1, 1, 1, 1)
COVERED = M.view(E, -1).T.repeat(16, 1).view(ROWS, 1, E, 1)
ON_LINES = COVERED[lines].view(-1, LENGTH, 1, E, 1)
PENALTY, GATE = 1000 * (1 - ON_LINES), torch.where(diagonal, ON_LINES, 1)
SLACK, SPAN_SLACK = torch.where(diagonal, 0, 0.001), torch.where(diagonal, 1e-5, 0.002)


def along_lines(f):
    def apply(v):
        rows = v.view(2, 2, 8, E, -1, X * Y).permute(1, 2, 5, 0, 3, 4).reshape(ROWS, 2, E, -1)
        return normalize(f(rows * COVERED).view(2, 8, X * Y, 2, -1).permute(0, 3, 1, 4, 2).reshape(4, -1))

    return lambda v: {n: apply(own) for n, own in v.items()}


def shift(rows):
    return F.pad(rows, (0, 0, 0, 0, 0, 0, 0, 1)).index_select(0, behind)


def cummax(rows):
    table = rows.index_select(0, lines).unflatten(0, (-1, LENGTH))
    top = (table - PENALTY).cummax(1).values
    low = (table + PENALTY).amin(1, keepdim=True) - 2 * PENALTY
    scaled = 2 * (top - low + SLACK) / (top[:, -1:] - low + SPAN_SLACK) - 1
    return (scaled * GATE).flatten(0, 1).index_select(0, slot_of)


def choices(name):
    turns = (0, 4) if twin(name).endswith("x") else (0, 2, 4, 6)
    turn = 0 if name == twin(name) else 2
    pairs = [(a + turn, b + turn) for a in range(8) for b in range(8)]
    own = [min(((j + s * a) % 8, (j + s * b) % 8) for j in turns for s in (1, -1)) for a, b in pairs]
    loudness = torch.tensor([(1, 0.2, 0.4, 0.2)[(b - a) % 4] for a, b in pairs])
    return torch.tensor([[each == kind for each in own] for kind in sorted(set(own))]) * loudness


CHOICES = {n: choices(n) for n in NAMES if "d" in n}


def mix(h, layer):
    for n, chosen in CHOICES.items():
        blocks = (W[f"layers.{layer}.mix.matrices.{twin(n)}"] @ chosen).view(8, 8, 8, 8)
        whole = blocks.transpose(1, 2).reshape(64, 64)
        h[n] = torch.addmm(h[n].view(64, -1), whole, normalize(h[n]).view(64, -1)).view(8, -1)


def residual(h, block, f, names=NAMES):
    results = f({n: W[f"layers.{block}.matrices.{twin(n)}.in"] @ h[n] for n in names})
    for n in names:
        h[n] = torch.addmm(h[n], W[f"layers.{block}.matrices.{twin(n)}.out"], results[n])


def latent(name, noise):
    mean, adjust, capacity = (W[f"latent.{name}.{part}"] for part in ("mean", "adjust", "capacity"))
    level, n = 10 * capacity, mean.numel()
    k = (10000 * (adjust + (level - adjust.mean(1, keepdim=True))).exp() + 0.5) / n
    gain = -torch.expm1(-2 * (10000 * level.exp() + 0.5) / n)
    signal, mu = -torch.expm1(-2 * k), normalize(mean)
    z = gain * (signal.sqrt() * mu + (-k).exp() * noise)
    return z, (0.5 * signal * (mu * mu - 1) + k).sum()


def window_likelihood(size, length, certain):
    rivals = [(n, start) for n in range(1, size + 1) if n == length or not certain for start in range(size - n + 1)]
    inside = torch.tensor([[2.0 * (start <= i < start + n) for i in range(size)] for n, start in rivals])
    first = rivals.index((length, 0))
    return lambda mask: (inside @ mask).log_softmax(0)[first : first + size - length + 1]


def cost_of(e, side, rows):
    certain = task["certain"][side]
    grid = torch.tensor([[task["colors"].index(color) for color in row] for row in rows])
    target = F.one_hot(grid, C + 1).permute(2, 0, 1)[None].float()
    tops, lefts = window_likelihood(X, len(rows), certain), window_likelihood(Y, len(rows[0]), certain)

    def cost(colors, down, across, step):
        beta = 1 if certain else 0.1 ** max(0, 1 - step / 100)
        fits = F.conv2d(colors[side, e], target)[0]
        fits = fits + tops(beta**2 * down[side, e])[:, None] + lefts(beta**2 * across[side, e])
        return -(beta * fits).flatten().logsumexp(0) / beta

    return cost


COSTS = [cost_of(e, side, rows) for e, sides in enumerate(task["grids"]) for side, rows in enumerate(sides)]


def loss_at(noise, step):
    h, loss = {}, 0
    for n in NAMES:
        z, kl = latent(n, noise[n])
        h[n] = torch.addmm(W[f"decode.{twin(n)}.bias"], W[f"decode.{twin(n)}.weight"], z)
        loss = loss + kl
    for layer in range(4):
        residual(h, f"{layer}.up", up)
        residual(h, f"{layer}.softmax", lambda v: {n: softmaxes(n, own) for n, own in spread(v).items()})
        residual(h, f"{layer}.cummax", along_lines(cummax), NAMES[-2:])
        residual(h, f"{layer}.shift", along_lines(shift), NAMES[-2:])
        mix(h, layer)
        residual(h, f"{layer}.silu", lambda v: {n: F.silu(own) for n, own in v.items()})
        residual(h, f"{layer}.down", down)
        h = {n: normalize(own) for n, own in h.items()}
    logits = torch.addmm(100 * W["color.bias"], W["color.weight"], h["ecxy"]).view(2, E, C, X, Y)
    colors = F.pad(logits, (0, 0, 0, 0, 1, 0)).log_softmax(2)
    masks = [
        torch.addmm(W["size.bias"], W["size.weight"], h[n]).view(2, E, -1) - 1000 * (1 - covered)
        for n, covered in (("ex", M[:, 0, :, 0]), ("ey", M[:, 0, 0]))
    ]
    return loss + 10 * sum(cost(colors, *masks, step) for cost in COSTS)


first_loss = loss_at(given["noise"], 0).item()
optimizer = torch.optim.Adam(W.values(), lr=0.01, betas=(0.5, 0.9), fused=True)
seconds = []
for step in range(int(sys.argv[2])):
    start = time.process_time()
    optimizer.zero_grad()
    loss_at({n: torch.randn_like(given["noise"][n]) for n in NAMES}, step).backward()
    optimizer.step()
    seconds.append(time.process_time() - start)
print(json.dumps({"loss": first_loss, "seconds": seconds}))
