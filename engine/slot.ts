/** Keeping a tensor from one scope to the next. */
import { Resource } from "./memory.ts";
import { recording, refuseToRecord } from "./plumbing/recording.ts";
import type { Tensor } from "./tensor.ts";

/** One replaceable value, such as a growing cache, that lasts as long as the slot's own scope. */
export class Slot<T extends Resource = Tensor> extends Resource {
  #value: T | undefined;

  constructor(value?: T) {
    super();
    this.value = value;
  }

  /** Setting it lets go of the value before. */
  get value(): T | undefined {
    recording?.watch(this, () => this.#value);
    return this.#value;
  }

  set value(next: T | undefined) {
    refuseToRecord("keep", this);
    this.exchange(this.#value, next);
    this.#value = next;
  }
}
