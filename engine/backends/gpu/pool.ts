/** Device memory. Making a buffer is slow, so a freed one waits for the next tensor of its size. */

export interface Block {
  readonly buffer: GPUBuffer;
  /** The last batch of commands that used it. */
  batch: number;
}

const MEBIBYTE = 1 << 20;

/** Spare buffers may always take this much, however little is in use. */
const SPARE_ALLOWANCE = 64 * MEBIBYTE;

/** Four sizes to each doubling: a growing cache can reuse buffers, and under a fifth is wasted. */
function roundUp(bytes: number): number {
  let step = 256;
  while (8 * step < bytes) step *= 2;
  return Math.max(1, Math.ceil(bytes / step)) * step;
}

export class Pool {
  readonly #device: GPUDevice;
  readonly #largest: number;
  readonly #submit: () => void;
  readonly #spare = new Map<number, Block[]>();
  #spareBytes = 0;
  #usedBytes = 0;
  #peakBytes = 0;

  /** `submit` sends off the commands that still name a buffer, so that it can be destroyed. */
  constructor(device: GPUDevice, submit: () => void) {
    const { maxBufferSize, maxStorageBufferBindingSize } = device.limits;
    const addressable = 4096 * MEBIBYTE;
    const limit = Math.min(maxBufferSize, maxStorageBufferBindingSize, addressable);
    this.#device = device;
    this.#largest = limit - (limit % 4);
    this.#submit = submit;
  }

  allocate(floats: number): Block {
    if (4 * floats > this.#largest) {
      throw new RangeError(
        `A tensor of ${floats} floats is too large for this GPU, whose buffers hold ` +
          `${this.#largest / 4}. Use a smaller batch or a CPU back end.`,
      );
    }
    const size = Math.min(roundUp(4 * floats), this.#largest);
    this.#usedBytes += size;
    this.#peakBytes = Math.max(this.#peakBytes, this.#usedBytes);
    const reused = this.#spare.get(size)?.pop();
    if (reused) {
      this.#spareBytes -= size;
      return reused;
    }
    // So the pool grows only while it holds less than twice the most that was ever in use.
    if (this.#spareBytes > Math.max(this.#peakBytes, SPARE_ALLOWANCE)) this.#destroySpare();
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    return { buffer: this.#device.createBuffer({ size, usage }), batch: -1 };
  }

  free(block: Block): void {
    const { size } = block.buffer;
    this.#usedBytes -= size;
    this.#spareBytes += size;
    this.#spare.getOrInsertComputed(size, () => []).push(block);
  }

  #destroySpare(): void {
    this.#submit();
    for (const { buffer } of [...this.#spare.values()].flat()) buffer.destroy();
    this.#spare.clear();
    this.#spareBytes = 0;
  }
}
