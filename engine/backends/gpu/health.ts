/**
 * WebGPU does not throw. It drops a command that fails and reports that later, so the output
 * keeps its zeros. Every read asks here first.
 */

const FILTERS = ["validation", "out-of-memory", "internal"] as const;

export class Health {
  readonly #device: GPUDevice;
  #failure: Error | undefined;
  #asked: Promise<unknown> = Promise.resolve();

  constructor(device: GPUDevice) {
    this.#device = device;
    device.lost.then(({ message }) => this.fail(`The GPU was lost: ${message}`));
    this.#listen();
  }

  /** The first failure lasts, since any tensor may depend on the work that was dropped. */
  fail(message: string): void {
    this.#failure ??= new Error(message.trim());
  }

  /** Rejects if anything asked of the device so far has failed. */
  async check(): Promise<void> {
    const reports = FILTERS.map(() => this.#device.popErrorScope());
    this.#listen();
    this.#asked = Promise.all([this.#asked, ...reports]).then(([, internal, memory, invalid]) => {
      // A buffer that could not be made also invalidates its users: name the cause.
      if (memory) this.fail(`The GPU ran out of memory: ${memory.message}`);
      const other = internal ?? invalid;
      if (other) this.fail(`The GPU refused a command: ${other.message}`);
    });
    await this.#asked;
    if (this.#failure) throw this.#failure;
  }

  #listen(): void {
    for (const filter of FILTERS) this.#device.pushErrorScope(filter);
  }
}
