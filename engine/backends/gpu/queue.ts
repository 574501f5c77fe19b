/** Launches, writes and reads, in order. Launches go to the device in batches. */
import type { Shape, Strides } from "../../shape.ts";
import { axesOf, walk } from "../axes.ts";
import { type Shader, translate, WORKGROUP_SIZE } from "./gpujs.ts";
import { Health } from "./health.ts";
import type { Kernel } from "./kernels.ts";
import { FAULT_BINDING, MAX_AXES, MAX_VIEWS, VIEWS_BINDING } from "./natives.ts";
import type { Block } from "./pool.ts";

export interface Layout {
  readonly stride: Strides;
  readonly offset: number;
}

export interface Launch {
  /** There is a thread for each element of this shape. */
  shape: Shape;
  /** What `place(0)`, `place(1)`, … look up. */
  views: readonly Layout[];
  out: Block;
  arrays: readonly Block[];
  numbers: readonly number[];
}

interface Program extends Shader {
  readonly pipeline: GPUComputePipeline;
  readonly layout: GPUBindGroupLayout;
  readonly checksIndices: boolean;
}

/** A batch ends when its launches' arguments fill this, after 256 launches at most. */
const ARGUMENT_BYTES = 128 * 1024;
/** The sizes of the structs `Views` and `Fault` in natives.ts. */
const VIEWS_BYTES = 16 + 32 * MAX_VIEWS;
const FAULT_BYTES = 8;

export class Queue {
  readonly health: Health;
  readonly #device: GPUDevice;
  readonly #limits: { alignment: number; arrays: number; groups: number };
  readonly #programs = new WeakMap<Kernel, Program>();
  readonly #arguments: GPUBuffer;
  readonly #fault: GPUBuffer;
  readonly #integers = new Int32Array(ARGUMENT_BYTES / 4);
  readonly #floats = new Float32Array(this.#integers.buffer);
  #filled = 0;
  #batch = 0;
  #open: { encoder: GPUCommandEncoder; pass: GPUComputePassEncoder } | undefined;

  constructor(device: GPUDevice) {
    const { UNIFORM, STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;
    this.health = new Health(device);
    this.#device = device;
    this.#limits = {
      alignment: device.limits.minUniformBufferOffsetAlignment,
      arrays: device.limits.maxStorageBuffersPerShaderStage - 1,
      groups: device.limits.maxComputeWorkgroupsPerDimension,
    };
    this.#arguments = device.createBuffer({ size: ARGUMENT_BYTES, usage: UNIFORM | COPY_DST });
    this.#fault = device.createBuffer({ size: FAULT_BYTES, usage: STORAGE | COPY_SRC | COPY_DST });
  }

  launch(kernel: Kernel, launch: Launch): void {
    const { shape, views, arrays } = launch;
    if (arrays.length > this.#limits.arrays || views.length > MAX_VIEWS) {
      throw new RangeError(
        `A formula reads too many tensors for this GPU, which binds ${this.#limits.arrays} ` +
          "besides the output. Split it in two.",
      );
    }
    const program = this.#programs.getOrInsertComputed(kernel, () => this.#compile(kernel));
    const strides = views.map((view) => view.stride);
    const outer = axesOf(shape, strides);
    const inner = outer.splice(-MAX_AXES).reverse();
    const threads = inner.reduce((count, axis) => count * axis.length, 1);
    const starts = views.map((view) => view.offset);
    walk(outer, starts, (offsets) => {
      const table = [0, 1, 2, 3].map((axis) => inner[axis]?.length ?? 1);
      for (const [view, offset] of offsets.entries()) {
        for (let axis = 0; axis < MAX_AXES; axis++) table.push(inner[axis]?.steps[view] ?? 0);
        table.push(offset, 0, 0, 0);
      }
      this.#dispatch(program, launch, threads, table);
    });
  }

  write(block: Block, values: Float32Array): void {
    // A write goes ahead of the open batch, which may still read what the buffer held before.
    if (block.batch === this.#batch) this.submit();
    this.#device.queue.writeBuffer(block.buffer, 0, values);
  }

  async read(block: Block, offset: number, size: number): Promise<Float32Array> {
    const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
    const copy = this.#device.createBuffer({ size: FAULT_BYTES + 4 * size, usage });
    this.submit();
    const encoder = this.#device.createCommandEncoder();
    encoder.copyBufferToBuffer(this.#fault, 0, copy, 0, FAULT_BYTES);
    encoder.clearBuffer(this.#fault);
    encoder.copyBufferToBuffer(block.buffer, 4 * offset, copy, FAULT_BYTES, 4 * size);
    this.#device.queue.submit([encoder.finish()]);
    try {
      // If the device has failed then so does the mapping, but with less to say about why.
      await copy.mapAsync(GPUMapMode.READ).finally(() => this.health.check());
      const floats = new Float32Array(copy.getMappedRange());
      const [index, limit] = floats;
      if (limit > 0) {
        throw new RangeError(`Index ${index} is not a whole number from 0 to ${limit - 1}`);
      }
      return floats.slice(FAULT_BYTES / 4);
    } finally {
      copy.destroy();
    }
  }

  /** Sends off the open batch. */
  submit(): void {
    if (!this.#open) return;
    const { queue } = this.#device;
    queue.writeBuffer(this.#arguments, 0, this.#integers, 0, this.#filled / 4);
    this.#open.pass.end();
    queue.submit([this.#open.encoder.finish()]);
    this.#open = undefined;
    this.#filled = 0;
    this.#batch++;
  }

  #compile(kernel: Kernel): Program {
    const shader = translate(kernel);
    const module = this.#device.createShaderModule({ code: shader.wgsl });
    const pipeline = this.#device.createComputePipeline({ layout: "auto", compute: { module } });
    const checksIndices = kernel.source.includes("checked(");
    return { ...shader, pipeline, layout: pipeline.getBindGroupLayout(0), checksIndices };
  }

  /** Claims room among the batch's arguments. */
  #claim(bytes: number): number {
    const { alignment } = this.#limits;
    const at = this.#filled;
    this.#filled += Math.ceil(bytes / alignment) * alignment;
    return at;
  }

  #dispatch(program: Program, launch: Launch, threads: number, table: number[]): void {
    const { argumentBytes } = program;
    const needed = argumentBytes + VIEWS_BYTES + 2 * this.#limits.alignment;
    if (this.#filled + needed > ARGUMENT_BYTES) this.submit();

    // More workgroups than one axis of a dispatch allows are folded into rows.
    const groups = Math.ceil(threads / WORKGROUP_SIZE);
    const height = Math.ceil(groups / this.#limits.groups);
    const width = Math.ceil(groups / height);

    const [numbersAt, viewsAt] = [this.#claim(argumentBytes), this.#claim(4 * table.length)];
    this.#integers.set([threads, 1, 1, width * WORKGROUP_SIZE], numbersAt / 4);
    for (const [i, { type, offset }] of program.numbers.entries()) {
      const slots = type === "Integer" ? this.#integers : this.#floats;
      slots[(numbersAt + offset) / 4] = launch.numbers[i];
    }
    this.#integers.set(table, viewsAt / 4);

    const buffer = this.#arguments;
    const entries: GPUBindGroupEntry[] = [
      { binding: 0, resource: { buffer, offset: numbersAt, size: argumentBytes } },
      { binding: VIEWS_BINDING, resource: { buffer, offset: viewsAt, size: VIEWS_BYTES } },
    ];
    for (const [i, block] of [...launch.arrays, launch.out].entries()) {
      entries.push({ binding: 1 + i, resource: { buffer: block.buffer } });
      block.batch = this.#batch;
    }
    if (program.checksIndices) {
      entries.push({ binding: FAULT_BINDING, resource: { buffer: this.#fault } });
    }

    if (!this.#open) {
      const encoder = this.#device.createCommandEncoder();
      this.#open = { encoder, pass: encoder.beginComputePass() };
    }
    const { pass } = this.#open;
    pass.setPipeline(program.pipeline);
    pass.setBindGroup(0, this.#device.createBindGroup({ layout: program.layout, entries }));
    pass.dispatchWorkgroups(width, height);
  }
}
