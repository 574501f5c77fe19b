/** A user's own features, such as Inception's of rendered chunks: safetensors, a vector for each id. */

import { openSafetensors } from "../../../engine/mod.ts";
import { InputError, messageOf } from "../../run/mod.ts";
import type { Embedding } from "./descriptor.ts";

export async function readFeatures(file: Blob | Uint8Array, name: string): Promise<Embedding> {
  const refusal = (cause: string) => new InputError(`${name}: ${cause}`);
  const refuse = (error: unknown) => Promise.reject(refusal(messageOf(error)));
  const { tensors } = await openSafetensors(file).catch(refuse);
  const vectors = new Map<string, Float64Array>();
  let length: number | undefined;
  for (const [id, tensor] of Object.entries(tensors)) {
    const values = Float64Array.from(await tensor.data().catch(refuse));
    length ??= values.length;
    if (values.length === 0 || values.length !== Math.max(...tensor.shape)) {
      throw refusal(`${id} has the shape [${tensor.shape.join(", ")}], and must be one vector`);
    }
    if (values.length !== length) {
      throw refusal(`${id} has ${values.length} features, but the first chunk has ${length}`);
    }
    if (!values.every(Number.isFinite)) throw refusal(`${id} holds a value that is not finite`);
    vectors.set(id, values);
  }
  return ({ id }) => {
    const vector = vectors.get(id);
    if (vector) return vector;
    throw refusal(`it has no features for ${id}; export chunks with the same options as here`);
  };
}
