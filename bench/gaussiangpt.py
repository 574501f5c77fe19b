"""GaussianGPT's inference in plain PyTorch, as the peer of gaussiangpt.ts. It answers JSON lines."""

import json
import sys
import time

import torch
import torch.nn.functional as F

torch.set_grad_enabled(False)
path, threads = sys.argv[1], int(sys.argv[2])
torch.set_num_threads(threads)
checkpoint = torch.load(path)
size = checkpoint["hyper_parameters"]["model_config"]["gpt_size"]
weights = {key.split("transformer.", 1)[1]: value for key, value in checkpoint["state_dict"].items()}
layers, heads, head_size = size["n_layer"], size["n_head"], size["n_embd"] // size["n_head"]
frequencies = 10000 ** (-torch.arange(head_size // 8) / (head_size // 8))
caches = {batch: torch.zeros(layers, 2, batch, heads, 2048, head_size) for batch in (1, 8)}


def norm(x):
    return F.rms_norm(x, x.shape[-1:])


def turns(tokens, start):
    """The rotary angles as unit complex numbers, [slots, head_size / 2]."""
    index = torch.arange(start, len(tokens))
    slot = (index + 1) % 2
    position = tokens[index - slot]
    voxel = torch.stack([position // 400, position // 20 % 20, position % 20, slot], 1)
    voxel[index == 0] = torch.tensor([-1, -1, -1, 0])
    return torch.polar(torch.tensor(1.0), (voxel[:, :, None] * frequencies).flatten(1))


def rotate(x, turn):
    return torch.view_as_real(torch.view_as_complex(x.unflatten(-1, (-1, 2))) * turn).flatten(-2)


def feature_logits(tokens, start, batch):
    """Reads either a whole prompt or its last token, which must be a position, `batch` times."""
    end, turn, cache = len(tokens), turns(tokens, start), caches[batch]
    x = embedded = norm(weights["transformer.wte.weight"][tokens[start:].expand(batch, -1)])
    for layer in range(layers):

        def project(name, value):
            return F.linear(value, weights[f"transformer.h.{layer}.{name}.weight"])

        x = weights["resid_lambdas"][layer] * x + weights["x0_lambdas"][layer] * embedded
        a = norm(x)
        q, k, v = (project(f"attn.c_{n}", a).unflatten(-1, (heads, -1)).transpose(1, 2) for n in "qkv")
        cache[layer, 0, :, :, start:end] = norm(rotate(k, turn))
        cache[layer, 1, :, :, start:end] = v
        keys, values = cache[layer, :, :, :, :end]
        y = F.scaled_dot_product_attention(norm(rotate(q, turn)), keys, values, is_causal=start == 0)
        x = x + project("attn.c_proj", y.transpose(1, 2).flatten(2))
        x = x + project("mlp.c_proj", project("mlp.c_fc", norm(x)).relu_().square_())
    return 15 * torch.tanh(F.linear(norm(x[:, -1]), weights["lm_head.weight"][8000:12096]) / 15)


print(json.dumps("ready"), flush=True)
for line in sys.stdin:
    request = json.loads(line)
    tokens, began, repetitions = torch.tensor(request["tokens"]), time.perf_counter(), 0
    with torch.inference_mode():
        while repetitions == 0 or 1000 * (time.perf_counter() - began) < request["milliseconds"]:
            logits = feature_logits(tokens, request["start"], request["batch"])
            repetitions += 1
    each = 1000 * (time.perf_counter() - began) / repetitions
    print(json.dumps({"milliseconds": each, "logits": logits[0].tolist()}), flush=True)
