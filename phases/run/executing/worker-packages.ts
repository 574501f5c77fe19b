/**
 * Preloaded by workers when there is no node_modules. Bun then installs what a script imports, but
 * only for a main thread, so a worker asks another process where each package is.
 */
import { isBuiltin } from "node:module";
import { dirname } from "node:path";

const PACKAGE_NAME = /^[@a-z][^:]*$/;

Bun.plugin({
  name: "auto-installed packages",
  setup(build) {
    build.onResolve({ filter: PACKAGE_NAME }, ({ path, importer }) => {
      if (isBuiltin(path)) return undefined;
      const question = `Bun.resolveSync(...${JSON.stringify([path, dirname(importer)])})`;
      const answer = Bun.spawnSync([process.execPath, "--print", question], {
        cwd: `${import.meta.dir}/../../..`,
      });
      return answer.success ? { path: answer.stdout.toString().trim() } : undefined;
    });
  },
});
