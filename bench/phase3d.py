"""Phase 3D's two learners in plain PyTorch, on one thread. phase3d.ts runs this."""

import json
import sys
import time
from pathlib import Path

import torch
from torch import nn

HIDDEN = 192
BATCH = 512


def dense(rows, width):
    inputs = torch.zeros(len(rows), width)
    for row, entries in zip(inputs, rows):
        columns, values = zip(*entries)
        row[list(columns)] = torch.tensor(values, dtype=torch.float32)
    return inputs


def make_model(width, outputs, dropout, weights):
    model = nn.Sequential(
        nn.Linear(width, HIDDEN),
        nn.GELU(),
        nn.LayerNorm(HIDDEN),
        nn.Linear(HIDDEN, HIDDEN),
        nn.GELU(),
        nn.Dropout(dropout),
        nn.Linear(HIDDEN, outputs),
    )
    # The same first weights as ours, so that the losses can be compared as well as the times.
    first, hidden, output = weights.split([width * HIDDEN, HIDDEN * HIDDEN, outputs * HIDDEN])
    with torch.no_grad():
        model[0].weight.copy_(first.view(width, HIDDEN).T)
        model[3].weight.copy_(hidden.view(HIDDEN, HIDDEN))
        model[6].weight.copy_(output.view(outputs, HIDDEN))
        for layer in (0, 3, 6):
            model[layer].bias.zero_()
    return model


def make_loss(labels, outputs):
    if outputs == 1:
        weight = ((1 - labels).sum() / labels.sum().clamp(min=1)).clamp(1, 20)
        loss = nn.BCEWithLogitsLoss(pos_weight=weight)
        return lambda logits, edits: loss(logits.squeeze(1), edits.float())
    counts = labels.bincount(minlength=outputs)
    weights = torch.where(counts > 0, (counts.max() / counts).sqrt().clamp(0.25, 5), 1)
    return nn.CrossEntropyLoss(weight=weights)


def train(objective):
    inputs, labels = dense(objective["rows"], objective["width"]), torch.tensor(objective["labels"])
    weights = torch.frombuffer(bytearray(Path(objective["weights"]).read_bytes()), dtype=torch.float32)
    model = make_model(objective["width"], objective["outputs"], objective["dropout"], weights)
    compute_loss = make_loss(labels, objective["outputs"])
    optimizer = torch.optim.AdamW(
        model.parameters(), lr=1e-3, betas=(0.9, 0.99), eps=1e-8, weight_decay=1e-4
    )

    losses = []
    started = time.perf_counter()
    for _ in range(objective["steps"]):
        batch = torch.randperm(len(labels))[:BATCH] if len(labels) > BATCH else slice(None)
        loss = compute_loss(model(inputs[batch]), labels[batch])
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        losses.append(loss.item())
    return {"seconds": time.perf_counter() - started, "losses": losses}


torch.set_num_threads(1)
print(json.dumps([train(objective) for objective in json.load(sys.stdin)]))
