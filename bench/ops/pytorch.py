"""Times the Python of a row of the op table. Usage: pytorch.py THREADS"""
import json
import sys
import time

import torch
import torch.nn.functional as F
from safetensors.torch import load_file


def load(expression, path, kinds, args):
    global work
    stored = load_file(path)
    inputs = [stored[str(i)].long() if kind == "index" else stored[str(i)].clone() for i, kind in enumerate(kinds)]
    work = eval(f"lambda: ({expression})", {"torch": torch, "F": F, **dict(zip("abc", inputs)), **args})
    return work().float().nan_to_num(0, 0, 0).abs().mean().item()


def milliseconds_each(milliseconds):
    start, done = time.perf_counter(), 0
    while done == 0 or 1000 * (time.perf_counter() - start) < milliseconds:
        for _ in range(done + 1):
            work()
        done += done + 1
    return 1000 * (time.perf_counter() - start) / done


torch.set_num_threads(int(sys.argv[1]))
print("{}", flush=True)
for request in map(json.loads, sys.stdin):
    print(json.dumps((load if "path" in request else milliseconds_each)(**request)), flush=True)
