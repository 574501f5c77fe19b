/** Resizing signals and images, one dim at a time. */
import { checkChoice, withDefaults } from "../plumbing/options.ts";
import type { Tensor } from "../tensor.ts";
import { lerp } from "./arithmetic.ts";
import { tensor } from "./create.ts";
import { indexSelect } from "./indexing.ts";

/**
 * For `interpolate`. Give `size` or `scaleFactor`, as one number or as one for each resized dim.
 */
export interface InterpolateOptions {
  /** The new lengths. */
  size?: number | readonly number[];
  /** Multiplies the lengths, which are then rounded down. */
  scaleFactor?: number | readonly number[];
  /** The linear modes are for one, two and three dims. The default is "nearest". */
  mode?: "nearest" | "nearest-exact" | "linear" | "bilinear" | "trilinear";
  /**
   * Whether a linear mode lines up the end pixels' centres, not their edges. The default is false.
   */
  alignCorners?: boolean;
}

const LINEAR = ["linear", "bilinear", "trilinear"];

/** Each new entry copies the old one at its place, rounded down. */
function nearest(x: Tensor, axis: number, places: number[]): Tensor {
  const sources = places.map((place) => Math.min(Math.floor(place), x.shape[axis] - 1));
  return indexSelect(x, axis, sources);
}

/** Each new entry mixes the two old ones on either side of its place. */
function linear(x: Tensor, axis: number, places: number[]): Tensor {
  const [shares, next] = [places.map((place) => place % 1), places.map((place) => place + 1)];
  const alongAxis = x.shape.map((_, each) => (each === axis ? places.length : 1));
  return lerp(nearest(x, axis, places), nearest(x, axis, next), tensor(shares, alongAxis));
}

/**
 * Resizes the dims that follow [batch, channels].
 *
 * @example
 * tensor([[[0, 4]]]).interpolate({ scaleFactor: 2, mode: "linear" }); // [[[0, 1, 3, 4]]]
 */
export function interpolate(x: Tensor, options: InterpolateOptions): Tensor {
  const { size, scaleFactor, mode, alignCorners } = withDefaults("interpolate", options, {
    size: undefined,
    scaleFactor: undefined,
    mode: "nearest",
    alignCorners: false,
  });
  const lengths = x.shape.slice(2);
  const linearMode = LINEAR[lengths.length - 1];
  if (!linearMode) {
    throw new RangeError(`interpolate: [${x.shape}] is not [batch, channels] and 1 to 3 more dims`);
  }
  checkChoice("interpolate", `the mode for [${x.shape}]`, mode, [
    "nearest",
    "nearest-exact",
    linearMode,
  ]);
  if (alignCorners && mode !== linearMode) {
    throw new RangeError("interpolate: alignCorners is for the linear modes");
  }
  const given = size ?? scaleFactor;
  const amounts = typeof given === "number" ? lengths.map(() => given) : given;
  if ((size !== undefined && scaleFactor !== undefined) || amounts?.length !== lengths.length) {
    throw new RangeError(`interpolate: give a size or a scaleFactor for the dims [${lengths}]`);
  }

  return lengths.reduce((y, from, i) => {
    const to = size === undefined ? Math.floor(from * amounts[i]) : amounts[i];
    if (!(Number.isInteger(to) && to > 0 && from > 0)) {
      throw new RangeError(`interpolate: a length of ${from} cannot become ${to}`);
    }
    // In float32, as in PyTorch: the rounding decides which pixel is the nearest.
    const step = Math.fround(size === undefined ? 1 / amounts[i] : from / to);
    const placeOf = (index: number): number => {
      if (mode === "nearest") return Math.fround(index * step);
      if (mode === "nearest-exact") return Math.fround((index + 0.5) * step);
      if (to === from) return index;
      if (alignCorners) return (index * (from - 1)) / Math.max(1, to - 1);
      return Math.max(0, (index + 0.5) * step - 0.5);
    };
    const places = Array.from({ length: to }, (_, index) => placeOf(index));
    return (mode === linearMode ? linear : nearest)(y, 2 + i, places);
  }, x);
}
