/**
 * Frees the tensors that nothing refers to any more. The runtime's garbage collector knows which
 * they are, but cannot see their memory, and so sees no reason to run. This file tells it when.
 */
import { heldBytes } from "./held.ts";
import { Entry, scopes } from "./ledger.ts";
import { warnOnce } from "./options.ts";
import { type Collection, collections } from "./runtime-collections.ts";

const MEBIBYTE = 1 << 20;

/** A generous guess at the JavaScript objects behind an entry, so that tiny tensors count too. */
const ENTRY_BYTES = 1024;

/** Garbage may take this much, or an eighth as much as the tensors in use if that is more. */
const LEAST_ALLOWANCE = 64 * MEBIBYTE;

/** A quarter of what WebAssembly can hold. */
const WORTH_A_WARNING = 1024 * MEBIBYTE;

let allowance = LEAST_ALLOWANCE;
/** It never falls: memory that was needed once stays with the back end, and costs nothing more. */
let limit = allowance;

const load = (): number => heldBytes() + ENTRY_BYTES * Entry.open;

/** Collects, if `bytes` more would pass the limit. Code whose scopes keep below it never does. */
export function makeRoom(bytes: number): void {
  if (load() + bytes <= limit) return;
  const { quick, full } = collections();
  if (quick) {
    collect(quick);
    if (load() + bytes + allowance / 2 <= limit) return;
  }
  collect(full);
  const needed = load() + bytes;
  allowance = Math.max(allowance, needed / 8);
  limit = Math.max(limit, needed + allowance);
  if (collections().waits && heldBytes() > WORTH_A_WARNING) warnOnce("memory", memoryAdvice());
}

/** Frees at once all that the runtime can tell is garbage. */
export function collectGarbage(): void {
  collect(collections().full);
}

export function memoryAdvice(): string {
  const held = `Tensors hold ${Math.round(heldBytes() / 1e6)} MB`;
  return collections().waits
    ? `${held}. Here they are collected only while the program waits for a timer or an event. ` +
        "In a loop that never does, wrap the body in `scope(() => { … })`."
    : `${held}, and the program still refers to them. A result keeps the graph that made it, so ` +
        "store `await loss.item()` or `x.detach()`, and predict under `noGrad`.";
}

function collect(collection: Collection): void {
  loosen();
  collection(allowance);
  for (const scope of scopes) sweep(scope);
}

/** From now on the ledger alone keeps none of its present subjects alive. */
function loosen(): void {
  const entries = new Set(scopes.flatMap(({ held }) => held));
  for (const entry of entries) {
    if (!(entry.subject instanceof WeakRef)) entry.subject = new WeakRef(entry.subject);
    for (const held of entry.held) entries.add(held);
  }
}

/**
 * Closes the entries whose subjects have gone. The scope inherits their holds, so whatever is left
 * is still freed just when it would have been. For that, outer scopes must be swept first.
 */
function sweep(scope: Entry): void {
  const [pending, kept] = [scope.held, new Set<Entry>()];
  for (let entry = pending.pop(); entry; entry = pending.pop()) {
    if (entry.holders <= 0) continue;
    if (kept.has(entry)) entry.holders--;
    else if ((entry.subject as WeakRef<object>).deref()) kept.add(entry);
    else entry.close(pending);
  }
  scope.held = [...kept];
}
