/** Programs in the form that fa5a25a stored, each around one of its names, and a grid to run them on. */
import { gridFromRows, gridKey } from "../../phases/arc/mod.ts";

export const GRID = gridFromRows(
  `0000000000050000 0111000300050220 0101000000050200 0111004400050000 0000004400050660
   0020000000050600 0122000800050000 0100000000050070 0000099999050000 0300090009050880
   0000090409050880 0021090009050000 0000099999050310 0700000000050420`
    .split(/\s+/)
    .map((row) => [...row].map(Number)),
);

export const digest = (grid) => (grid ? Bun.hash.crc32(gridKey(grid)) : null);

const pass = (family, rule) => [{ views: [], family, rule }];
const byObjects = (layer) =>
  pass("objects", {
    layers: [
      { notion: "clump", where: [], action: "its cells", ink: "as drawn", behind: false, ...layer },
    ],
    onBlank: true,
  });

export const PROGRAMS = {
  action: (action) => byObjects({ action }),
  attribute: (name, value) => byObjects({ where: [{ name, is: "=", value }] }),
  feature: (name, value) =>
    pass("tables", { features: [name], entries: { [value]: 1 }, otherwise: 0 }),
  operation: (name) =>
    pass("tables", { features: [], entries: {}, otherwise: `colour after "${name}"` }),
};
