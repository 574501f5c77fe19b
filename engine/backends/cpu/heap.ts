/** First-fit allocation. Low addresses are reused first, which keeps them in the cache. */
import type { Machine, Span } from "./machine.ts";

/** A cache line, and the widest vector. Kernels may read this far past the end of an array. */
const LINE = 64;

export class Heap {
  /** In order of address, and never touching each other. */
  readonly #free: Span[] = [];
  readonly #machine: Pick<Machine, "claim">;
  #claimedEnd = 0;

  constructor(machine: Pick<Machine, "claim">) {
    this.#machine = machine;
  }

  allocate(floats: number): Span {
    const bytes = Math.max(1, Math.ceil((4 * floats) / LINE)) * LINE;
    const free = this.#free;
    for (let i = 0; i < free.length; i++) {
      const span = free[i];
      if (span.bytes < bytes) continue;
      const { address } = span;
      span.address += bytes;
      span.bytes -= bytes;
      if (span.bytes === 0) free.splice(i, 1);
      return { address, bytes };
    }
    // A claim's last line is held back for reads to run into, until another claim follows on.
    const claim = this.#machine.claim(bytes + LINE);
    const regained = claim.address === this.#claimedEnd ? LINE : 0;
    this.#claimedEnd = claim.address + claim.bytes;
    this.free({ address: claim.address - regained, bytes: claim.bytes + regained - LINE });
    return this.allocate(floats);
  }

  free({ address, bytes }: Span): void {
    const free = this.#free;
    let i = 0; // The first span beyond the address, found by halving.
    for (let end = free.length; i < end; ) {
      const middle = (i + end) >> 1;
      if (free[middle].address < address) i = middle + 1;
      else end = middle;
    }
    const before = i > 0 && free[i - 1].address + free[i - 1].bytes === address;
    const after = i < free.length && free[i].address === address + bytes;
    if (before) free[i - 1].bytes += bytes + (after ? free.splice(i, 1)[0].bytes : 0);
    else if (after) free[i] = { address, bytes: bytes + free[i].bytes };
    else free.splice(i, 0, { address, bytes });
  }
}
