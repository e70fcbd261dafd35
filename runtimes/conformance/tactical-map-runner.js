// Answers questions about tactical maps, one a line, from standard input. Numbers are printed as the
// hexadecimal of their bits. tests/runtimes/test_tactical_maps.py asks them, and has the same in Python.

import { readFileSync } from "node:fs";
import { FieldcraftError } from "../js/src/binary.js";
import { loadTacticalMap } from "../js/src/tactical-map/tactical-map.js";

/** @type {ReturnType<typeof loadTacticalMap>} */
let map;

/** @type {(word: string, numbers: number[]) => (number | boolean)[]} */
function ask(word, numbers) {
  const points = Array.from({ length: numbers.length >> 1 }, (_, at) => numbers.slice(2 * at, 2 * at + 2));
  const [a, b, c] = points;
  const last = numbers[numbers.length - 1];
  switch (word) {
    case "sizes":
      return [map.radius, map.spacing, map.doors.length, ...map.spots.flat()];
    case "sees":
    case "walk":
      return [map[word](a, b)];
    case "overlooks":
    case "detour":
    case "angle":
      return [map[word](a, b, c)];
    case "vantage":
      return map.vantage(a, b) ?? [];
    case "measures":
      return [map.width(a), map.curvature(a), map.clearance(a), map.exposure(a), map.traffic(a)];
    case "path": {
      const path = map.path(a, b, { avoid: points.slice(2), caution: last });
      return path ? [path.cost, ...path.points.flat()] : [];
    }
    case "block":
    case "unblock":
      map[word](map.doors[last]);
      return [];
    case "copy": {
      const original = map;
      map = map.copy();
      for (const name of original.doors) original.block(name); // which must not affect the copy
      return [];
    }
    case "spots_see":
      return [map.tables.spotsSee(numbers[0], numbers[1])];
    case "spots_within": {
      const found = new Int32Array(numbers[3]);
      return [...found.subarray(0, map.searchFrom(numbers[0], numbers[1]).spotsWithin(numbers[2], found))];
    }
    default:
      throw new Error(`There is no question '${word}'.`);
  }
}

/** @param {number | boolean} value */
function hexadecimal(value) {
  const view = new DataView(new ArrayBuffer(8));
  view.setFloat64(0, Number(value));
  return view.getBigUint64(0).toString(16).padStart(16, "0");
}

/** @param {string} line */
function answer(line) {
  const [word, ...rest] = line.split(" ");
  try {
    if (word !== "load") return ask(word, rest.map(Number)).map(hexadecimal).join(" ");
    map = loadTacticalMap(readFileSync(rest.join(" ")));
    return "loaded";
  } catch (error) {
    if (error instanceof FieldcraftError) return `error: ${error.message}`;
    throw error;
  }
}

console.log(readFileSync(0, "utf8").trimEnd().split("\n").map(answer).join("\n"));
