"""The work of works.ts in default eager PyTorch. Usage: pytorch.py THREADS"""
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


def prepare(kind, p):
    if kind == "matmul":
        return lambda: [torch.mm(p["a"], p["b"])]
    if kind == "backward":
        return lambda: [torch.mm(p["g"], p["b"].T), torch.mm(p["a"].T, p["g"])]
    if kind == "onednn":
        a, weight = p["a"].to_mkldnn(), p["b"].T.contiguous().to_mkldnn()
        return lambda: [F.linear(a, weight)]
    if kind == "gpt":
        p["x"], p["y"] = p["x"].long(), p["y"].long()
    parameters = [value.requires_grad_() for name, value in p.items() if name not in ("x", "y")]
    optimizer = torch.optim.AdamW(parameters, lr=1e-3, betas=(0.9, 0.99), weight_decay=1e-4)

    def step():
        optimizer.zero_grad()
        loss = (mlp_loss if kind == "mlp" else gpt_loss)(p)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        return [loss.detach()]

    return step


POS_WEIGHT = torch.tensor(4.0)
torch.set_num_threads(int(sys.argv[1]))
print("{}", flush=True)
for request in map(json.loads, sys.stdin):
    if "kind" in request:
        work = prepare(request["kind"], {k: v.clone() for k, v in load_file(request["path"]).items()})
        answer = [x.to_dense().abs().mean().item() for _ in range(request["checks"]) for x in work()]
    else:
        start, repetitions = time.perf_counter(), 0
        while repetitions == 0 or 1000 * (time.perf_counter() - start) < request["milliseconds"]:
            work()
            repetitions += 1
        answer = 1000 * (time.perf_counter() - start) / repetitions
    print(json.dumps(answer), flush=True)
