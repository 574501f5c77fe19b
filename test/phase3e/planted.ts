/**
 * For every label, a task that earns it and a near miss that does not. A grid is its rows joined
 * by `/`, a pair is `input>output`, and a task is its pairs joined by spaces.
 */
import { gridFromRows } from "../../phases/arc/mod.ts";

export const grid = (text) => gridFromRows(text.split("/").map((row) => [...row].map(Number)));

export const pairs = (text) =>
  text.split(" ").map((pair) => {
    const [input, output] = pair.split(">").map(grid);
    return { input, output };
  });

export const PLANTED = {
  shape_relation: {
    shape_preserved: ["12>21 1/2>3/3", "12>21 1/2>33"],
    shape_transposed: ["123/456>14/25/36", "123/456>14/25/36/00"],
    shape_cropped: ["123/456>12/45", "123/456>12/45/78"],
    shape_padded: ["12/34>120/340 567>5670", "12/34>120/340 567>56700"],
    shape_scaled_or_tiled: ["12>1212/1212", "12>12121/12121"],
    shape_extracted_from_object: ["1100/1000/0002>33/33", "1100/1000/0002>333/333"],
    shape_constructed_from_count: ["10100>55 10101>555", "10100>55 10101>5555"],
    shape_other: ["123>1/2 12>121", "123>1/2 12>21"],
  },
  palette_relation: {
    palette_preserved: ["120>021", "120>031"],
    palette_permuted: ["1120>2210", "1120>2220"],
    palette_role_recolored: ["11010>22030", "11010>22033"],
    palette_color_added: ["100>120", "100>110"],
    palette_color_removed: ["120>100", "120>210"],
    palette_background_changed: ["0001>5551", "0001>5501"],
    palette_other: ["100>120 120>100", "100>120 120>210"],
  },
  object_relation: {
    object_identity_preserved: ["11020>30440", "11020>30400"],
    object_selected: ["11020>11", "11020>12"],
    object_copied: ["11000>11011", "11000>11001"],
    object_split: ["111>101", "111>110"],
    object_merged: ["101>111", "1001>1101"],
    object_completed: ["110>111", "110>112"],
    object_removed: ["1102>1100", "1102>1002"],
    object_created: ["1100>1102", "1100>1110"],
    object_marker_guided: ["20000>23300", "20000>20330"],
    object_other: ["10101>22 1>202", "10101>22 1>222"],
    none: ["00>0", "00>1"],
  },
  cardinality_relation: {
    count_objects: ["1200>55 1212>5555", "1200>55 1212>555"],
    count_colors: ["1120>55 1230>555", "1120>555 1230>555"],
    count_cells: ["1110>555 1100>55", "1110>555 1100>5"],
    count_components: ["12000>5 12012>55", "12000>55 12012>5555"],
    compare_cardinalities: ["1112>1 2333>3", "1112>1 2333>2"],
    cardinality_controls_shape: ["10000>55 10100>5555", "10000>55 10100>555"],
    cardinality_controls_palette: ["100>5 001>5 110>6 011>6", "100>5 001>6 110>6 011>5"],
    cardinality_controls_repetition: ["10>1000 12>1212", "10>1010 12>1212"],
    cardinality_other: ["100>55 110>555 111>5555", "100>55 110>555 111>55555"],
    none: ["120>021", "120>020"],
  },
  completion_relation: {
    fill_holes: ["111/101/111>111/121/111", "111/100/111>111/120/111"],
    complete_line_or_ray: ["1000/0000/0000>1000/0100/0010", "1000/0000/0000>1000/0100/0001"],
    complete_rectangle_or_box: ["111/100/111>111/101/111", "111/100/110>111/101/110"],
    complete_repeating_pattern: ["123100>123123", "123100>123132"],
    complete_symmetry: ["12300>12321", "12300>12312"],
    complete_occluded_object: ["11511>11111", "11511>11211"],
    complete_global_template: ["1000>1101 0002>2202", "1000>1101 0002>2022"],
    completion_other: ["11000>11002", "11000>10022"],
    none: ["120>021", "120>221"],
  },
  spatial_transform_relation: {
    translate: ["10200>01020", "10200>01002"],
    rotate: ["12/34>31/42 56/78>75/86", "12/34>31/42 56/78>87/65"],
    reflect: ["12/34>21/43", "12/34>43/21"],
    crop: ["123/456>23/56", "123/456>13/46"],
    pad: ["12>0120/0000", "12>0120/0030"],
    scale: ["12>1122/1122", "12>1122/1112"],
    tile: ["12>1221", "12>1222"],
    rearrange_objects: ["10200>01002", "10200>01020"],
    coordinate_map: ["1234>2341 5678>6785 1357>3571", "1234>2341 5678>6785 1357>7135"],
    spatial_other: ["1100>1001", "1100>1002"],
    none: ["100>120", "100>020"],
  },
  symmetry_relation: {
    reflect_horizontal: ["1>121/343", "1>121/344"],
    reflect_vertical: ["1>12/34/12", "1>12/34/13"],
    reflect_diagonal: ["1>12/23", "1>12/34"],
    rotational_symmetry: ["1>123/321", "1>123/322"],
    periodic_symmetry: ["1>123123", "1>123124"],
    symmetry_completion: ["12/00/00>12/34/12", "12/00/50>12/34/12"],
    symmetry_breaking: ["121>122", "121>131"],
    symmetry_axis_inferred: ["12000>12100", "01200>01210"],
    symmetry_other: ["1>123/405", "1>123/450"],
    none: ["123/450>321/450", "121/450>121/454"],
  },
  correspondence_basis: {
    by_color: ["102>304 201>403", "102>304 201>304"],
    by_shape: [
      "1101/0001>2203/0003 1011/1000>3022/3000",
      "1101/0001>2203/0003 1011/1000>2033/2000",
    ],
    by_size: ["1101>2203 1011>3022", "1101>2203 1011>2033"],
    by_position: ["1101>2203 1011>2033", "1101>2203 1011>3022"],
    by_count_order: ["1101>2203 110111>330222", "1101>2203 110111>220333"],
    by_symmetry_axis: ["12000>12021", "12000>12012"],
    by_marker: ["11002>22002", "11002>33002"],
    by_adjacency: ["01100>21120", "01100>21102"],
    by_containment: ["111/101/111>111/121/111", "111/100/111>111/120/111"],
    correspondence_other: ["11100>11102", "11100>10002"],
    none: ["12>5 34>5", "12>5 34>6"],
  },
  rule_scope: {
    local_pixel: ["120>340 210>430", "120>340 210>340"],
    local_patch: ["001000100>021202120", "001000100>021202100"],
    object_level: ["11011>22033", "11011>23033"],
    multi_object_relation: ["1002>1332", "10002>13302"],
    global_count: ["1110>555 1100>55", "1110>555 1100>555"],
    global_symmetry: ["12300>12321", "12300>12312"],
    global_pattern: ["123100>123123", "123100>123132"],
    shape_level: ["123/456>23/56", "123/456>13/46"],
    scope_other: ["11000>11002", "11000>11232"],
    none: ["12>12", "12>13"],
  },
};
