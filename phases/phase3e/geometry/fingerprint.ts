/** A context as the signature + palette arm sees it: features in place of grids, and no target. */
import { type Context, type GridFeatures, gridFeatures } from "../../arc/mod.ts";
import { sha256, toJsonLines } from "../../run/mod.ts";

export type PairOf<Item> = { readonly input: Item; readonly output: Item };

/** The grids of a context, in any form. */
export interface Layout<Item> {
  readonly query: Item;
  readonly conditioning: readonly PairOf<Item>[];
}

export function gridsOf<Item>({ query, conditioning }: Layout<Item>): Item[] {
  return [query, ...conditioning.flatMap(({ input, output }) => [input, output])];
}

export function mapLayout<From, To>(
  { query, conditioning }: Layout<From>,
  mapInput: (item: From) => To,
  mapOutput = mapInput,
): Layout<To> {
  return {
    query: mapInput(query),
    conditioning: conditioning.map(({ input, output }) => ({
      input: mapInput(input),
      output: mapOutput(output),
    })),
  };
}

export interface Fingerprint extends Layout<GridFeatures>, Omit<Context, keyof Layout<unknown>> {
  /** Equal for two contexts exactly when the arm cannot tell them apart. */
  readonly identity: string;
}

export function fingerprint(context: Context): Fingerprint {
  const { query, conditioning } = mapLayout(context, gridFeatures);
  const pairs = conditioning.map(({ input, output }) => `${input.identity}>${output.identity}`);
  const identity = sha256(JSON.stringify([query.identity, pairs.sort()]));
  return { ...context, query, conditioning, identity };
}

export function fingerprintLines(fingerprints: readonly Fingerprint[]): string {
  return toJsonLines(
    fingerprints.map(({ id, lane, taskId, index, query, conditioning, identity }) => ({
      context_id: id,
      lane,
      task_id: taskId,
      query_index: index,
      conditioning_pairs: conditioning.length,
      query_identity: query.identity,
      context_identity: identity,
    })),
  );
}
