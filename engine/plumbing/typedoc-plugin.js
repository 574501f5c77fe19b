/** Leaves `...extra: []` out of the API reference. It is there only for `refuseExtra` to read. */
export function load(app) {
  app.converter.on("resolveBegin", ({ project }) => {
    for (const each of Object.values(project.reflections)) {
      if (each.name === "extra" && each.flags.isRest) project.removeReflection(each);
    }
  });
}
