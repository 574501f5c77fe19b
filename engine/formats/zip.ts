/** The files of an uncompressed zip, read by ranges: a checkpoint can be many gigabytes. */
import type { FileEntry } from "@zip.js/zip.js/lib/zip-core-custom.js";
import { FormatError } from "./elements.ts";

export interface ZipEntry {
  size: number;
  /** Its bytes, as a part of the archive. The first call checks them against their checksum. */
  open(): Promise<Blob>;
}

export async function openZip(file: Blob): Promise<Map<string, ZipEntry>> {
  if ((await file.slice(0, 4).text()) !== "PK\x03\x04") {
    throw new FormatError("it is not a zip archive, as torch.save has written since PyTorch 1.6");
  }
  const { BlobReader, ZipReader } = await import("@zip.js/zip.js/lib/zip-core-custom.js");
  const reader = new ZipReader(new BlobReader(file), { useWebWorkers: false });
  const entries = await reader.getEntries().catch(({ message }) => {
    throw new FormatError(`it is truncated or damaged: ${message}`);
  });

  async function locate(entry: FileEntry): Promise<Blob> {
    const { filename, compressionMethod, encrypted, uncompressedSize } = entry;
    if (compressionMethod !== 0 || encrypted) {
      throw new FormatError(`${filename} is compressed or encrypted, which torch.save never does`);
    }
    // The stream drops what it is given. PyTorch can be told to write 0 in place of checksums.
    await entry.getData(new WritableStream(), { checkCrc32: entry.crc32 !== 0 }).catch((error) => {
      throw new FormatError(`${filename} is damaged: ${error.message}`);
    });
    const start = entry.localDirectory?.dataOffset ?? 0;
    return file.slice(start, start + uncompressedSize);
  }

  const files = new Map<string, ZipEntry>();
  for (const entry of entries) {
    if (entry.directory) continue;
    let located: Promise<Blob> | undefined;
    const open = () => (located ??= locate(entry));
    files.set(entry.filename, { size: entry.uncompressedSize, open });
  }
  return files;
}
