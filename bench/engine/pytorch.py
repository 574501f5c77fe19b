"""The work of works.ts in PyTorch, in several ways each. Usage: pytorch.py THREADS"""
import json
import sys
import time

import torch
import torch.nn.functional as F
from safetensors.torch import load_file


def mlp_loss(p):
    h = F.layer_norm(F.gelu(F.linear(p["x"], p["w1"], p["b1"])), [192], p["gain"], p["shift"])
    logits = F.linear(F.gelu(F.linear(h, p["w2"], p["b2"])), p["w3"], p["b3"])
    return F.binary_cross_entropy_with_logits(logits, p["y"], pos_weight=POS_WEIGHT)


def gpt_loss(p):
    h = F.embedding(p["x"], p["tokens"]) + p["positions"]
    tokens, width = h.shape
    for i in range(4):
        normed = F.rms_norm(h, [width])
        # With a batch axis, PyTorch takes its fused attention kernel.
        q, k, v = (F.linear(normed, p[f"{n}{i}"]).view(1, tokens, 4, -1).transpose(1, 2) for n in "qkv")
        mixed = F.scaled_dot_product_attention(q, k, v, is_causal=True)
        h = h + F.linear(mixed.transpose(1, 2).reshape(tokens, width), p[f"o{i}"])
        h = h + F.linear(F.gelu(F.linear(F.rms_norm(h, [width]), p[f"up{i}"])), p[f"down{i}"])
    return F.cross_entropy(F.linear(F.rms_norm(h, [width]), p["head"]), p["y"])


def narrow_loss(p):
    h = p["x"]
    for i in range(50):
        centred = h - h.mean(0)
        h = h + F.silu(centred / (centred.square().mean(0) + 1e-8).sqrt() @ p[f"w{i}"])
    return h.square().mean()


def attention(q, k, v):
    return F.scaled_dot_product_attention(q, k, v, is_causal=True)


def prepare(kind, way, p):
    """`torch.compile` also uses the fused optimiser."""
    wrap = (lambda f: torch.compile(f, dynamic=False)) if way == "torch.compile" else lambda f: f
    if kind in ("mlp", "gpt"):
        return trainer(kind, way, p, wrap(mlp_loss if kind == "mlp" else gpt_loss))
    if kind == "narrow":
        loss_of, weights = wrap(narrow_loss), [p[f"w{i}"].requires_grad_() for i in range(50)]
        return lambda: torch.autograd.grad(loss_of(p), weights)
    if way == "oneDNN":
        # The weight is packed once, outside the timing, as for inference.
        weight = torch.ops.mkldnn._reorder_linear_weight(p["w"], len(p["x"]))
        return lambda: [torch.ops.mkldnn._linear_pointwise(p["x"], weight, None, "none", [], "")]
    if kind == "linear":
        return wrap(lambda: [F.linear(p["x"], p["w"])])
    if kind == "backward":
        return wrap(lambda: [p["g"] @ p["w"], p["g"].T @ p["x"]])
    attend, leaves = wrap(attention), [p[name].requires_grad_(kind != "attention") for name in "qkv"]
    if kind == "attention":
        return lambda: [attend(*leaves)]
    return lambda: torch.autograd.grad(attend(*leaves), leaves, p["g"])


def trainer(kind, way, p, loss_of):
    if kind == "gpt":
        p["x"], p["y"] = p["x"].long(), p["y"].long()
    parameters = [value.requires_grad_() for name, value in p.items() if name not in ("x", "y")]
    optimizer = torch.optim.AdamW(parameters, lr=1e-3, betas=(0.9, 0.99), weight_decay=1e-4, fused=way != "eager")

    def step():
        optimizer.zero_grad()
        loss = loss_of(p)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        return [loss.detach()]

    return step


def load(way, kind, path, checks, **_):
    try:
        works[way] = prepare(kind, way, {key: value.clone() for key, value in load_file(path).items()})
        return {"answer": [x.abs().mean().item() for _ in range(checks) for x in works[way]()]}
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"}


def milliseconds_each(way, milliseconds):
    start, repetitions = time.perf_counter(), 0
    while repetitions == 0 or 1000 * (time.perf_counter() - start) < milliseconds:
        works[way]()
        repetitions += 1
    return 1000 * (time.perf_counter() - start) / repetitions


POS_WEIGHT = torch.tensor(4.0)
works = {}
torch.set_num_threads(int(sys.argv[1]))
print("{}", flush=True)
for request in map(json.loads, sys.stdin):
    print(json.dumps((load if "kind" in request else milliseconds_each)(**request)), flush=True)
