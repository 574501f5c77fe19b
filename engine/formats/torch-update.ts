/** Changes entries of a saved dict, and keeps all else in the file exactly as it is. */
import { asBlob, FormatError, joinBytes } from "./elements.ts";
import { unpickle } from "./pickle.ts";
import { readPickle } from "./torch-load.ts";
import { FIXED_TIME, Pickler, storageBytes, type TorchValue } from "./torch-save.ts";
import { openZip } from "./zip.ts";

/**
 * Writes to `destination` the file that Python would after `saved[key].update(entries)`, as when a
 * checkpoint's `state_dict` gets new weights. Objects that only Python can make survive, since the
 * old pickle stays whole and the change is appended. So the replaced tensors still take their room.
 */
export async function updateTorch(
  source: Blob | Uint8Array,
  key: string,
  entries: Record<string, TorchValue>,
  destination: WritableStream,
): Promise<void> {
  const files = await openZip(asBlob(source));
  const { folder, bytes } = await readPickle(files);
  // Python's pickler numbers every dict that it writes, so that later opcodes can name it.
  const memo = new Map<number, unknown>();
  const saved = unpickle(bytes, undefined, memo);
  const dict = saved instanceof Map ? saved.get(key) : undefined;
  const [number] = [...memo].find(([, value]) => value === dict) ?? [];
  if (!(dict instanceof Map) || number === undefined) {
    throw new FormatError(`it has no dict ${key} that torch.save wrote`);
  }
  const change = new Pickler(`update${files.size}_`).write(key).opcodes("j"); // LONG_BINGET
  change.parts.push(Uint32Array.of(number));
  change.writeItems(entries).opcodes("s."); // SETITEM, STOP

  const { BlobReader, ZipWriter } = await import("@zip.js/zip.js/lib/zip-core-custom.js");
  const options = { level: 0, useWebWorkers: false, lastModDate: FIXED_TIME };
  const zip = new ZipWriter(destination, { ...options, extendedTimestamp: false });
  const add = (name: string, data: Blob | Uint8Array) =>
    zip.add(name, new BlobReader(asBlob(data)));
  await add(`${folder}data.pkl`, joinBytes([bytes.subarray(0, -1), ...change.parts]));
  for (const [name, entry] of files) {
    // `.format_version` promises that storages lie where PyTorch's own writer would put them.
    if (!/^[^/]*\/(data\.pkl|\.format_version)$/.test(name)) await add(name, await entry.open());
  }
  for (const [name, values] of change.storages) {
    await add(`${folder}data/${name}`, await storageBytes(values));
  }
  await zip.close();
}
