/**
 * The count of who holds what. It is kept apart from the tensors, so that it can outlast one that
 * the garbage collector has taken, and still give back its memory.
 */

/** The ledger's record of one tensor, storage, slot or scope. */
export class Entry {
  /** How many entries have not been closed. */
  static open = 0;

  /** It is closed once this reaches 0. */
  holders = 1;
  held: Entry[] = [];

  constructor(
    /** What it is the record of. A weak reference is slow to make, so only a collection makes one. */
    public subject: object | WeakRef<object>,
    /** Must not refer to the subject, or that could never be collected. */
    readonly free?: () => void,
  ) {
    Entry.open++;
  }

  /** Gives up one hold. A work list stands in for recursion, as graphs can be very deep. */
  release(): void {
    const pending: Entry[] = [this];
    for (let next = pending.pop(); next; next = pending.pop()) {
      if (--next.holders === 0) next.close(pending);
    }
  }

  /** Frees what it stands for, and hands its holds over to `heirs`. */
  close(heirs: Entry[]): void {
    for (const held of this.held) heirs.push(held);
    this.held.length = this.holders = 0;
    Entry.open--;
    this.free?.();
  }
}

/** The open scopes, outermost first. The first holds what is made outside any, and never ends. */
export const scopes: Entry[] = [new Entry({})];
