/** The files that a script imports, at any depth, found by reading them: nothing is run. */
import { readFileSync } from "node:fs";
import { dirname, extname, isAbsolute, join, relative } from "node:path";
import { isInside, isInstalled, PACKAGE_ROOT } from "./project.ts";

const isOurs = (file: string) =>
  ["phases", "engine"].some((folder) => isInside(join(PACKAGE_ROOT, folder), file));

const transpilers = new Map<string, Bun.Transpiler>();

/** How a worker's script is named, and a style sheet or weights of ours. */
const BESIDE = /new URL\(\s*["'`](\.[^"'`$]+)["'`],\s*import\.meta\.url/g;

/** Every `import`, `import()` and `require` with a literal name. Types leave nothing to import. */
function specifiersIn(file: string, hasTensors: boolean): string[] {
  const language = /^\.[cm]?([jt]sx?)$/.exec(extname(file))?.[1] as Bun.JavaScriptLoader;
  if (!language) return [];
  const reader = transpilers.getOrInsertComputed(
    language,
    (loader) => new Bun.Transpiler({ loader } as object),
  );
  const source = readFileSync(file, "utf8").replace(/^#!.*/, "");
  try {
    const beside = [...source.matchAll(BESIDE)].map(([, path]) => path);
    // A user's other files are data, which need not be committed.
    const code = beside.filter((path) => isOurs(file) || /\.[cm]?[jt]sx?$/.test(path));
    // We load the engine lazily for a study with tensors. Any other that needs it lists it as `code`.
    const isIdle = ({ kind, path }: Bun.Import) =>
      !hasTensors && kind === "dynamic-import" && path.endsWith("/engine/mod.ts") && isOurs(file);
    const imports = reader.scanImports(source).filter((one) => !isIdle(one));
    return [...imports.map(({ path }) => path), ...code];
  } catch {
    return []; // What cannot be parsed cannot run either. It is imported as text, or never.
  }
}

/** Other people's packages are left to the lock file. A workspace's or a linked one is followed. */
function follow(specifier: string, importer: string): string[] {
  // Ours are known to be packages, and looking for one could make Bun download it.
  if (!/^[./]/.test(specifier) && isOurs(importer)) return [];
  try {
    const file = Bun.resolveSync(specifier, dirname(importer)).replace(/\?.*$/, "");
    const isPackage = isInstalled(
      isInside(PACKAGE_ROOT, file) ? relative(PACKAGE_ROOT, file) : file,
    );
    return isAbsolute(file) && !isPackage ? [file] : [];
  } catch {
    return []; // An optional import that is absent. When it appears, it is hashed.
  }
}

/** The `roots` and all that they import, but for the specifiers that are `leftOut`. */
export function importGraph(
  roots: readonly string[],
  hasTensors = false,
  leftOut?: RegExp,
): Set<string> {
  const files = new Set(roots);
  for (const file of files) {
    for (const specifier of specifiersIn(file, hasTensors)) {
      if (leftOut?.test(specifier)) continue;
      for (const imported of follow(specifier, file)) files.add(imported);
    }
  }
  return files;
}
