/**
 * The only hand-written WGSL: a few functions that kernels call for what gpu.js cannot say. It
 * has no integer division, no way to look at a float's bits, and no way to write a result
 * anywhere but at the thread's own index.
 */

/** A launch covers at most this many axes, since a WGSL vector has four components. */
export const MAX_AXES = 4;
export const MAX_VIEWS = 32;

/** Bindings of our own. gpu.js numbers its arguments from 0, and stays well below these. */
export const VIEWS_BINDING = 100;
export const FAULT_BINDING = 101;

/** WGSL lets a compiler assume that no NaN occurs, and fold `x == x` away. Bits are safe. */
const isNumber = (x: string): string => `(bitcast<u32>(${x}) & 0x7fffffffu) <= 0x7f800000u`;

/** In the form of gpu.js's `nativeFunctions`. It calls `name` as `fn_name`. */
export const NATIVES = [
  {
    // Where this thread's element lies in the launch's nth view.
    name: "place",
    argumentTypes: ["Integer"],
    returnType: "Integer",
    source: `
      struct View { strides: vec4i, offset: i32 }
      struct Views { lengths: vec4u, each: array<View, ${MAX_VIEWS}> }
      @group(0) @binding(${VIEWS_BINDING}) var<uniform> views: Views;

      fn fn_place(n: i32) -> i32 {
        var passed = vec4u(threadGid.x); // how many turns each axis has taken in all
        passed.y = passed.x / views.lengths.x;
        passed.z = passed.y / views.lengths.y;
        passed.w = passed.z / views.lengths.z;
        let index = passed - vec4u(passed.yzw, 0) * views.lengths;
        return views.each[n].offset + dot(vec4i(index), views.each[n].strides);
      }`,
  },
  {
    name: "put",
    argumentTypes: ["Integer", "Number"],
    returnType: "Number",
    source: "fn fn_put(at: i32, value: f32) { result[at] = value; }",
  },
  {
    // Reads the output buffer, which WebGPU will not also bind as an input.
    name: "got",
    argumentTypes: ["Integer"],
    returnType: "Number",
    source: "fn fn_got(at: i32) -> f32 { return result[at]; }",
  },
  {
    name: "less",
    argumentTypes: ["Number", "Number"],
    returnType: "Boolean",
    source: `fn fn_less(a: f32, b: f32) -> bool {
      return (a < b) & (${isNumber("a")}) & (${isNumber("b")});
    }`,
  },
  {
    name: "equal",
    argumentTypes: ["Number", "Number"],
    returnType: "Boolean",
    source: `fn fn_equal(a: f32, b: f32) -> bool {
      return (a == b) & (${isNumber("a")}) & (${isNumber("b")});
    }`,
  },
  {
    // x itself, where the compiler cannot tell: it would take x - x for 0, and (√x)² for |x|.
    // gpu.js passes the launch's height, which for us is always 1.
    name: "disguised",
    argumentTypes: ["Number"],
    returnType: "Number",
    source: `fn fn_disguised(x: f32) -> f32 {
      return bitcast<f32>(bitcast<u32>(x) ^ (params.outputY - 1));
    }`,
  },
  {
    // gpu.js's Math.round sends a tie upwards.
    name: "roundToEven",
    argumentTypes: ["Number"],
    returnType: "Number",
    source: "fn fn_roundToEven(x: f32) -> f32 { return round(x); }",
  },
  {
    name: "twoToThe",
    argumentTypes: ["Number"],
    returnType: "Number",
    source: "fn fn_twoToThe(n: f32) -> f32 { return bitcast<f32>((i32(n) + 127) << 23); }",
  },
  {
    name: "exponent",
    argumentTypes: ["Number"],
    returnType: "Number",
    source: "fn fn_exponent(x: f32) -> f32 { return f32(bitcast<u32>(x) >> 23) - 127; }",
  },
  {
    // A float as an index below `limit`. A shader cannot throw, so for a bad one it leaves a
    // note for the next read, and gives 0.
    name: "checked",
    argumentTypes: ["Number", "Integer"],
    returnType: "Integer",
    source: `
      struct Fault { index: f32, limit: f32 }
      @group(0) @binding(${FAULT_BINDING}) var<storage, read_write> fault: Fault;

      fn fn_checked(index: f32, limit: i32) -> i32 {
        let whole = i32(index);
        if (${isNumber("index")}) && f32(whole) == index && whole >= 0 && whole < limit {
          return whole;
        }
        fault = Fault(index, f32(limit));
        return 0;
      }`,
  },
];
