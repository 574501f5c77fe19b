/** The target barrier: no target can be reached until what was said about it is on disk. */

/** Proof that a file has reached the disk. Only `Run.barrier` makes one. */
export interface Barrier {
  readonly path: string;
  readonly sha256: string;
  readonly [onDisk]: true;
}
declare const onDisk: unique symbol;

/** Targets by id, out of reach until a barrier covers them. */
export interface Sealed<Target> {
  /** Throws unless `barrier` came from `Run.barrier`, with this id among its `covers`. */
  open(barrier: Barrier, id: string): Target;
}

/** The ids that each real barrier covers. A copy or an imitation of one is not in here. */
const coverage = new WeakMap<Barrier, ReadonlySet<string>>();

export function issueBarrier(path: string, sha256: string, covers: Iterable<string>): Barrier {
  const barrier = Object.freeze({ path, sha256 }) as Barrier;
  coverage.set(barrier, new Set(covers));
  return barrier;
}

/**
 * Puts targets behind the barrier. Call it where the data is read, and pass on only the questions
 * and the seal, which cannot be printed or sent to a worker with its targets.
 */
export function seal<Target>(targets: Iterable<readonly [id: string, Target]>): Sealed<Target> {
  const hidden = new Map<string, Target>();
  for (const [id, target] of targets) {
    if (hidden.has(id)) throw new Error(`two targets are called ${id}`);
    hidden.set(id, target);
  }
  return {
    open(barrier, id) {
      if (!hidden.has(id)) throw new Error(`no target is called ${id}`);
      if (coverage.get(barrier)?.has(id)) return hidden.get(id) as Target;
      throw new Error(
        `the target of ${id} stays sealed: no run.barrier() that covers it was given`,
      );
    },
  };
}
