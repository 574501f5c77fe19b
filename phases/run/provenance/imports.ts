/** The files that a script imports, at any depth, found by reading them: nothing is run. */
import { readFileSync } from "node:fs";
import { dirname, extname, isAbsolute, join, relative } from "node:path";
import { isInside, isInstalled, PACKAGE_ROOT } from "./project.ts";

const transpilers = new Map<string, Bun.Transpiler>();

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
    return reader.scanImports(source).map(({ path }) => path);
  } catch {
    return []; // What cannot be parsed cannot run either. It is imported as text, or never.
  }
}

/** Other people's packages are left to the lock file. A workspace's or a linked one is followed. */
function follow(specifier: string, importer: string): string[] {
  // Ours are known to be packages, and looking for one could make Bun download it.
  if (!/^[./]/.test(specifier) && isInside(join(PACKAGE_ROOT, "phases"), importer)) return [];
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

/** The `roots` and all that they import. A file that is `known` is not looked into. */
export function importGraph(roots: readonly string[], known: ReadonlySet<string>): Set<string> {
  const files = new Set(roots);
  for (const file of files) {
    if (known.has(file)) continue;
    for (const specifier of specifiersIn(file)) {
      for (const imported of follow(specifier, file)) files.add(imported);
    }
  }
  return files;
}
