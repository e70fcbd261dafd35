// The package's entry. index.d.ts has its types, and README.md is its reference.

export { FieldcraftError } from "./src/binary.js";
export { loadBrain } from "./src/brain.js";
export { Recorder } from "./src/recorder.js";
export { loadTacticalMap } from "./src/tactical-map/tactical-map.js";
