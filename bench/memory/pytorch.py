"""The works of works.ts in PyTorch. Prints the resident bytes at the start and at the peak."""

import json
import sys
from functools import partial, reduce
from pathlib import Path

import torch
import torch._dynamo  # An optimiser imports it when first made, which is no part of the work.
import torch.nn.functional as F

BATCH, CELLS, WIDTH, HEADS = 2, 900, 256, 8
LAYERS, ROUNDS, THOUGHTS = [0, 1], 3, 4


def recursive_loss(grids, cos, sin, **weights):
    cos, sin = torch.cat([cos, cos], -1), torch.cat([sin, sin], -1)

    def turned(x):
        a, b = x.chunk(2, -1)
        return x * cos + torch.cat([-b, a], -1) * sin

    def layer(x, i):
        heads = F.linear(x, weights[f"qkv{i}"]).reshape(BATCH, CELLS, 3 * HEADS, -1)
        q, k, v = heads.transpose(1, 2).split(HEADS, 1)
        mixed = F.scaled_dot_product_attention(turned(q), turned(k), v).transpose(1, 2).flatten(2)
        h = F.rms_norm(x + F.linear(mixed, weights[f"out{i}"]), [WIDTH])
        gate, up = F.linear(h, weights[f"up{i}"]).chunk(2, -1)
        return F.rms_norm(h + F.linear(F.silu(gate) * up, weights[f"down{i}"]), [WIDTH])

    question = F.embedding(grids.long(), weights["embed"])
    answer = thought = torch.ones(WIDTH)
    for round in range(ROUNDS):
        with torch.set_grad_enabled(torch.is_grad_enabled() and round == ROUNDS - 1):
            for _ in range(THOUGHTS):
                thought = reduce(layer, LAYERS, thought + answer + question)
            answer = reduce(layer, LAYERS, answer + thought)
    return F.cross_entropy(F.linear(answer, weights["head"]).flatten(0, 1), grids.long().flatten())


def train(weights, compute_loss, steps):
    optimizer = torch.optim.AdamW([x.requires_grad_() for x in weights], lr=1e-4)
    for _ in range(steps):
        optimizer.zero_grad()
        loss = compute_loss()
        loss.backward()
        optimizer.step()
    return loss


@torch.no_grad()
def linear(x, weight):
    for _ in range(3000):
        y = F.linear(x, weight)
    return y.square().mean()


def linear_training(x, weight):
    def compute_loss():
        return F.linear(x, weight).square().mean()

    train([weight], compute_loss, 1000)
    return compute_loss()


def attention(x):
    heads = x.requires_grad_().reshape(1, 4, 8000, 32)
    mask = torch.arange(8000)[None] < 7000
    loss = F.scaled_dot_product_attention(heads, heads, heads, mask).square().mean()
    loss.backward()
    return loss


def recursive(grids, cos, sin, **weights):
    return train(weights.values(), partial(recursive_loss, grids, cos, sin, **weights), 3)


WORKS = {
    "linear": linear,
    "linear-training": linear_training,
    "attention": attention,
    "recursive": recursive,
    "recursive-unscoped": recursive,
    "recursive-prediction": torch.no_grad(recursive_loss),
}


def resident_bytes(field):
    return 1024 * int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0])


torch.set_num_threads(1)
inputs = torch.load(sys.argv[2])
start = resident_bytes("VmRSS")
answer = WORKS[sys.argv[1]](**inputs).item()
print(json.dumps({"start": start, "peak": resident_bytes("VmHWM"), "answer": answer}))
