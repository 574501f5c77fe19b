/** What the rest of the engine tells `compile` while it records. It imports nothing, so anything may. */

/** Random numbers, taken anew at each replay. `law` says in words how they are distributed. */
export interface Draw {
  generator: object;
  law: string;
  values(): Float32Array;
}

export interface Recording {
  /** The tensors, slots and generators that the function has made itself. */
  readonly made: Set<object>;
  /** The record holds only while `read` gives what it gives now, unless `owner` is one of those. */
  watch(owner: object, read: () => unknown): void;
  /** Notes that a tensor is used. For one from outside, it gives the buffer that stands for its own. */
  use(tensor: object): unknown;
  /** At each replay, the draw fills the buffer. */
  draw(buffer: unknown, draw: Draw): void;
}

export let recording: Recording | undefined;

export function setRecording(next: Recording | undefined): void {
  recording = next;
}

const REASONS = {
  read: "reading a tensor, as its values do not exist yet. Return it, and read it outside",
  grad:
    "backward, an optimiser or a tensor's grad. Return the loss, and call backward on it or " +
    "give it to trainStep",
  keep: "a change to a Slot. Return the tensor, or write it into an existing one with copy_",
  mode: "a call of train() or eval(). Make it outside, before the compiled function",
  draw:
    "a generator's numbers or state, which would be the same at every call. Draw with rand, " +
    "randn, dropout or multinomial, or draw outside and pass a tensor",
};

/** Throws while recording, unless the function has made `owner` itself. */
export function refuseToRecord(what: keyof typeof REASONS, owner?: object): void {
  if (!recording || (owner && recording.made.has(owner))) return;
  throw new Error(`compile cannot record ${REASONS[what]}`);
}
