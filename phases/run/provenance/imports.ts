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
function specifiersIn(file: string): string[] {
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
    return [...reader.scanImports(source).map(({ path }) => path), ...code];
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

/** The `roots` and all that they import, by the imports that are `used`. */
export function importGraph(
  roots: readonly string[],
  used: (importer: string, file: string) => boolean,
): Set<string> {
  const files = new Set(roots);
  for (const file of files) {
    const imported = specifiersIn(file).flatMap((specifier) => follow(specifier, file));
    for (const one of imported) if (used(file, one)) files.add(one);
  }
  return files;
}
