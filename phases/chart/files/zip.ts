/**
 * Reads parts of an uncompressed zip in place. A checkpoint can be many gigabytes, most of it optimiser
 * state, and zip libraries want the whole archive in memory.
 */

import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { crc32 } from "node:zlib";
import { InputError } from "../../run/errors.ts";

const SIGNATURE = {
  local: 0x04034b50,
  central: 0x02014b50,
  end: 0x06054b50,
  end64: 0x06064b50,
  locator64: 0x07064b50,
};
const BYTES = { local: 30, central: 46, end: 22, end64: 56, locator64: 20, comment: 0xffff };
/** A 32-bit field with this value has its real value in the entry's ZIP64 extra field. */
const IN_ZIP64 = 0xffffffff;
const MAX_DIRECTORY_BYTES = 1 << 28;
const CHECKSUM_PIECE = 1 << 20;

export interface Entry {
  name: string;
  size: number;
  headerOffset: number;
  checksum: number;
  stored: boolean;
}

export class Zip {
  readonly entries = new Map<string, Entry>();
  private readonly descriptor: number;
  private readonly size: number;
  private readonly checked = new Set<Entry>();

  constructor(path: string) {
    this.descriptor = openSync(path, "r");
    try {
      this.size = fstatSync(this.descriptor).size;
      this.readDirectory();
    } catch (error) {
      closeSync(this.descriptor);
      throw error;
    }
  }

  [Symbol.dispose](): void {
    closeSync(this.descriptor);
  }

  /** Part of an entry. The first read of an entry checks the whole of it against its checksum. */
  read(entry: Entry, from = 0, length = entry.size): Buffer {
    if (!entry.stored) {
      throw new InputError(`${entry.name} is compressed or encrypted, which torch.save never does`);
    }
    const header = this.record("local", entry.headerOffset);
    const start =
      entry.headerOffset + BYTES.local + header.readUInt16LE(26) + header.readUInt16LE(28);
    this.mustHold(start, entry.size, entry.name);
    // PyTorch can be told to write 0 in place of checksums.
    if (entry.checksum !== 0 && !this.checked.has(entry)) this.check(entry, start);
    return this.bytes(start + from, length, entry.name);
  }

  private check(entry: Entry, start: number): void {
    const piece = Buffer.alloc(Math.min(CHECKSUM_PIECE, entry.size));
    let checksum = 0;
    for (let done = 0; done < entry.size; done += piece.length) {
      checksum = crc32(this.fill(piece.subarray(0, entry.size - done), start + done), checksum);
    }
    if (checksum !== entry.checksum)
      throw new InputError(`${entry.name} is damaged: its checksum fails`);
    this.checked.add(entry);
  }

  private readDirectory(): void {
    const { offset, length } = this.findDirectory();
    if (length > MAX_DIRECTORY_BYTES)
      throw new InputError(`its zip directory claims ${length} bytes`);
    const directory = this.bytes(offset, length, "the zip directory");
    for (let at = 0; at < length; ) {
      const header = directory.subarray(at);
      if (header.length < BYTES.central || header.readUInt32LE(0) !== SIGNATURE.central) {
        throw new InputError("its zip directory is damaged");
      }
      const nameEnd = BYTES.central + header.readUInt16LE(28);
      const extraEnd = nameEnd + header.readUInt16LE(30);
      const wide = zip64Values(header.subarray(nameEnd, extraEnd));
      const [size, , headerOffset] = [24, 20, 42].map((field) => {
        const value = header.readUInt32LE(field);
        return value === IN_ZIP64 ? (wide.shift() ?? value) : value;
      });
      const name = header.toString("utf8", BYTES.central, nameEnd);
      const stored = header.readUInt16LE(10) === 0 && (header.readUInt16LE(8) & 1) === 0;
      this.entries.set(name, {
        name,
        size,
        headerOffset,
        checksum: header.readUInt32LE(16),
        stored,
      });
      at += extraEnd + header.readUInt16LE(32);
    }
  }

  private findDirectory(): { offset: number; length: number } {
    if (this.size < 4 || this.bytes(0, 4, "the start").readUInt32LE(0) !== SIGNATURE.local) {
      throw new InputError("it is not a zip archive, as torch.save has written since PyTorch 1.6");
    }
    const tailStart = Math.max(0, this.size - BYTES.end - BYTES.comment - BYTES.locator64);
    const tail = this.bytes(tailStart, this.size - tailStart, "the end");
    let end = tail.length - BYTES.end;
    while (end >= 0 && tail.readUInt32LE(end) !== SIGNATURE.end) end--;
    if (end < 0) throw new InputError("it is truncated: the zip directory at its end is missing");

    const locator = end - BYTES.locator64;
    if (locator < 0 || tail.readUInt32LE(locator) !== SIGNATURE.locator64) {
      return { length: tail.readUInt32LE(end + 12), offset: tail.readUInt32LE(end + 16) };
    }
    const end64 = this.record("end64", uint64(tail, locator + 8));
    return { length: uint64(end64, 40), offset: uint64(end64, 48) };
  }

  private record(kind: "local" | "end64", offset: number): Buffer {
    const record = this.bytes(offset, BYTES[kind], "a zip header");
    if (record.readUInt32LE(0) === SIGNATURE[kind]) return record;
    throw new InputError(`the zip header at byte ${offset} is damaged`);
  }

  private mustHold(offset: number, length: number, what: string): void {
    if (offset + length <= this.size) return;
    throw new InputError(
      `${what} ends at byte ${offset + length}, outside the file's ${this.size}`,
    );
  }

  private bytes(offset: number, length: number, what: string): Buffer {
    this.mustHold(offset, length, what);
    return this.fill(Buffer.alloc(length), offset);
  }

  private fill(buffer: Buffer, offset: number): Buffer {
    for (let done = 0; done < buffer.length; ) {
      const got = readSync(this.descriptor, buffer, done, buffer.length - done, offset + done);
      if (got === 0) throw new InputError("it became shorter while it was being read");
      done += got;
    }
    return buffer;
  }
}

const uint64 = (bytes: Buffer, at: number) => Number(bytes.readBigUInt64LE(at));

/** The 64-bit values of the extra field with id 1: size, stored size and offset, where needed. */
function zip64Values(extras: Buffer): number[] {
  for (let at = 0; at + 4 <= extras.length; at += 4 + extras.readUInt16LE(at + 2)) {
    if (extras.readUInt16LE(at) !== 1) continue;
    const field = extras.subarray(at + 4, at + 4 + extras.readUInt16LE(at + 2));
    return Array.from({ length: field.length >> 3 }, (_, i) => uint64(field, 8 * i));
  }
  return [];
}
