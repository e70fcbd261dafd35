// Decoding the bytes of a replay. replay/format.py writes them, and docs/replays.md specifies them.

/** @import { Header } from "./replay.js" */
import { Replay, Sheet } from "./replay.js";

const SIGNATURE = "FCREPLAY";
const FORMAT = 1;
const PREFIX_SIZE = 16; // bytes: the signature, the format and the header's size
const COUNTS = "#"; // the column that has the number of rows in each frame
const EXACT_IN_FLOAT32 = 2 ** 24;

/**
 * @typedef {object} ColumnEncoding How one column is packed.
 * @property {number} size
 * @property {number} planes
 * @property {number | null} step
 * @property {number} base
 * @property {number} order
 * @property {number} stride
 * @property {string[] | null} labels
 *
 * @typedef {{ name: string, frames: number | null, rows: number, columns: [string, ColumnEncoding][] }} SheetHeader
 */

/** The bytes that a base64 text stands for. */
export function decodeBase64(/** @type {string} */ base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

/** Unpack the bytes of a replay. */
export async function decodeReplay(/** @type {Uint8Array} */ bytes) {
  const text = new TextDecoder();
  if (text.decode(bytes.subarray(0, SIGNATURE.length)) !== SIGNATURE)
    throw new Error("This is not a replay.");
  const opening = new DataView(bytes.buffer, bytes.byteOffset, PREFIX_SIZE);
  if (opening.getUint32(8, true) > FORMAT) throw new Error("This replay is newer than its player.");

  let offset = PREFIX_SIZE;
  const take = (/** @type {number} */ size) => inflate(bytes.slice(offset, (offset += size)));
  /** @type {{ about: Header, sheets: SheetHeader[] }} */
  const header = JSON.parse(text.decode(await take(opening.getUint32(12, true))));

  const sheets = header.sheets.map(async ({ name, frames, rows, columns }) => {
    const sheet = new Sheet({}, {}, frames === null ? [0, rows] : [0]);
    const reads = columns.map(async ([key, encoding]) => {
      const values = decode(encoding, await take(encoding.size), key === COUNTS ? (frames ?? 0) : rows);
      if (key === COUNTS) for (const count of values) sheet.starts.push(sheet.length + count);
      else sheet.columns[key] = values;
      if (encoding.labels) sheet.labels[key] = encoding.labels;
    });
    await Promise.all(reads);
    return /** @type {const} */ ([name, sheet]);
  });
  return new Replay(header.about, new Map(await Promise.all(sheets)));
}

async function inflate(/** @type {Uint8Array<ArrayBuffer>} */ bytes) {
  const inflater = new DecompressionStream("deflate");
  const source = new ReadableStream({ start: (stream) => (stream.enqueue(bytes), stream.close()) });
  return new Uint8Array(await new Response(source.pipeThrough(inflater)).arrayBuffer());
}

function decode(
  /** @type {ColumnEncoding} */ encoding,
  /** @type {Uint8Array} */ bytes,
  /** @type {number} */ rows,
) {
  const { planes, step, base, order, stride } = encoding;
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
