"""The work of conv.ts in default eager PyTorch, which convolves with oneDNN. Usage: pytorch.py THREADS"""
import json
import sys
import time

import torch
import torch.nn.functional as F
from safetensors.torch import load_file


def prepare(p, pools):
    x, y = p.pop("x"), p.pop("y").long()
    optimizer = torch.optim.SGD([value.requires_grad_() for value in p.values()], lr=1e-3)

    def step():
        optimizer.zero_grad()
        h = x
        for i in range(2):
            h = F.conv2d(h, p[f"w{i}"], p[f"b{i}"], padding=1).relu()
            h = F.max_pool2d(h, 2) if pools else h
        loss = F.cross_entropy(F.linear(h.flatten(1), p["head"]), y)
        loss.backward()
        optimizer.step()
        return loss.item()

    return step


torch.set_num_threads(int(sys.argv[1]))
print("{}", flush=True)
for request in map(json.loads, sys.stdin):
    if "path" in request:
        step = prepare({k: v.clone() for k, v in load_file(request["path"]).items()}, request["pools"])
        answer = [step() for _ in range(request["checks"])]
    else:
        start, repetitions = time.perf_counter(), 0
        while repetitions == 0 or 1000 * (time.perf_counter() - start) < request["milliseconds"]:
            step()
            repetitions += 1
        answer = 1000 * (time.perf_counter() - start) / repetitions
    print(json.dumps(answer), flush=True)
