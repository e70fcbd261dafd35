// Unpacking a replay's bytes, as container.py and coding.py pack them.

import { Film, Sheet } from "./film.js";

const SIGNATURE = "FCREPLAY";
const FORMAT = 1;
const OPENING = 16; // bytes
const COUNTS = "#";
const EXACT_IN_FLOAT32 = 2 ** 24;

/**
 * @typedef {object} Coding
 * @property {number} size
 * @property {number} planes
 * @property {number | null} step
 * @property {number} base
 * @property {number} order
 * @property {number} stride
 * @property {string[] | null} labels
 *
 * @typedef {{ name: string, frames: number | null, rows: number, columns: [string, Coding][] }} Contents
 */

export async function openFilm(/** @type {Uint8Array} */ bytes) {
  const text = new TextDecoder();
  if (text.decode(bytes.subarray(0, SIGNATURE.length)) !== SIGNATURE)
    throw new Error("This is not a replay.");
  const opening = new DataView(bytes.buffer, bytes.byteOffset, OPENING);
  if (opening.getUint32(8, true) > FORMAT) throw new Error("This replay is newer than its player.");

  let offset = OPENING;
  const take = (/** @type {number} */ size) => inflate(bytes.slice(offset, (offset += size)));
  /** @type {{ about: import("./film.js").Header, sheets: Contents[] }} */
  const header = JSON.parse(text.decode(await take(opening.getUint32(12, true))));

  const sheets = header.sheets.map(async ({ name, frames, rows, columns }) => {
    const sheet = new Sheet({}, {}, frames === null ? [0, rows] : [0]);
    const reads = columns.map(async ([key, coding]) => {
      const values = decode(coding, await take(coding.size), key === COUNTS ? (frames ?? 0) : rows);
      if (key === COUNTS) for (const count of values) sheet.starts.push(sheet.length + count);
      else sheet.columns[key] = values;
      if (coding.labels) sheet.labels[key] = coding.labels;
    });
    await Promise.all(reads);
    return /** @type {const} */ ([name, sheet]);
  });
  return new Film(header.about, new Map(await Promise.all(sheets)));
}

async function inflate(/** @type {Uint8Array<ArrayBuffer>} */ bytes) {
  const inflater = new DecompressionStream("deflate");
  const source = new ReadableStream({ start: (stream) => (stream.enqueue(bytes), stream.close()) });
  return new Uint8Array(await new Response(source.pipeThrough(inflater)).arrayBuffer());
}

function decode(/** @type {Coding} */ coding, /** @type {Uint8Array} */ bytes, /** @type {number} */ rows) {
  const { planes, step, base, order, stride } = coding;
  const numbers = new Uint32Array(rows);
  for (let plane = 0; plane < planes; plane++) {
    for (let row = 0; row < rows; row++) numbers[row] |= bytes[plane * rows + row] << (8 * plane);
  }
  if (step === null) return new Float32Array(numbers.buffer);

  if (order > 0)
    for (let row = 0; row < rows; row++) numbers[row] = (numbers[row] >>> 1) ^ -(numbers[row] & 1);
  for (let pass = 0; pass < order; pass++) {
    for (let row = stride; row < rows; row++) numbers[row] += numbers[row - stride];
  }
  let most = 0;
  for (let row = 0; row < rows; row++) most = Math.max(most, Math.abs(base + numbers[row]));
  const values = most < EXACT_IN_FLOAT32 ? new Float32Array(rows) : new Float64Array(rows);
  for (let row = 0; row < rows; row++) values[row] = (base + numbers[row]) * step;
  return values;
}
