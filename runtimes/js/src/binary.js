// The container of `.brain` and `.tactics` files: an 8-byte signature, and then the version, the size of the
// body and the body's CRC-32. All numbers are little-endian. The body is a run of values with no padding.

const HEADER_SIZE = 20; // bytes
const CRC_POLYNOMIAL = 0xedb88320;

/** A file, or an argument, that Fieldcraft cannot use. The message gives the cause and the cure. */
export class FieldcraftError extends Error {
  name = "FieldcraftError";
}

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, crc) => {
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >>> 1) ^ CRC_POLYNOMIAL : crc >>> 1;
  return crc;
});

/**
 * The CRC-32 of zlib and PNG.
 * @param {Uint8Array} bytes
 */
export function crc32(bytes) {
  let crc = -1;
  for (let index = 0; index < bytes.length; index++)
    crc = CRC_TABLE[(crc ^ bytes[index]) & 255] ^ (crc >>> 8);
  return ~crc >>> 0;
}

/** Checks a file's header, and reads the values of its body in order. */
export class BinaryReader {
  #kind;
  #bytes;
  #view;
  #offset = HEADER_SIZE;

  /**
   * @param {ArrayBuffer | ArrayBufferView} data The whole file.
   * @param {string} signature Its first eight bytes, as ASCII.
   * @param {number} newest The latest version that the caller can read.
   * @param {string} kind What errors call such a file.
   */
  constructor(data, signature, newest, kind) {
    if (typeof data?.byteLength !== "number") {
      throw new FieldcraftError(`Give the bytes of a ${kind} file, as an ArrayBuffer or a Uint8Array.`);
    }
    const bytes = ArrayBuffer.isView(data)
      ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
      : new Uint8Array(data);
    this.#kind = kind;
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    if (!bytes.length || !signature.startsWith(String.fromCharCode(...bytes.subarray(0, signature.length)))) {
      throw new FieldcraftError(`This is not a ${kind} file.`);
    }
    if (bytes.length < HEADER_SIZE) throw this.damaged("it is cut short");
    /** The version of the file's format. */
    this.version = this.#view.getUint32(8, true);
    /** The CRC-32 of the body. */
    this.checksum = this.#view.getUint32(16, true);
    if (this.version < 1 || this.version > newest) {
      throw new FieldcraftError(
        `This ${kind} file has format ${this.version}, not ${newest}. Upgrade Fieldcraft.`,
      );
    }
    const missing = HEADER_SIZE + this.#view.getUint32(12, true) - bytes.length;
    if (missing) throw this.damaged(missing > 0 ? "it is cut short" : "it is longer than it says");
    if (crc32(bytes.subarray(HEADER_SIZE)) !== this.checksum) throw this.damaged("its checksum is wrong");
  }

  /**
   * The error for a file that breaks its format.
   * @param {string} cause
   */
  damaged(cause) {
    return new FieldcraftError(
      `This ${this.#kind} file is damaged: ${cause}. Export it again, and copy it as binary.`,
    );
  }

  /** A signed 32-bit number. */
  whole() {
    return this.#view.getInt32(this.#take(4), true);
  }

  /** An IEEE 754 double. */
  real() {
    return this.#view.getFloat64(this.#take(8), true);
  }

  /** A size in bytes, and then UTF-8. */
  text() {
    return new TextDecoder("utf-8", { ignoreBOM: true }).decode(this.array(Uint8Array));
  }

  /**
   * A count, and then that many numbers, as a typed array of their own. The host must be little-endian.
   * @template T
   * @param {{ new (buffer: ArrayBuffer): T, BYTES_PER_ELEMENT: number }} Type Such as `Int32Array`.
   */
  array(Type) {
    const start = this.#take(this.whole() * Type.BYTES_PER_ELEMENT);
    return new Type(this.#bytes.slice(start, this.#offset).buffer);
  }

  /**
   * A count, and then that many items.
   * @template T
   * @param {() => T} read Reads one item.
   */
  each(read) {
    const items = [];
    for (let left = this.whole(); left > 0; left--) items.push(read());
    return items;
  }

  /** Refuse a file that has bytes left over. */
  finish() {
    if (this.#offset < this.#bytes.length) throw this.damaged("it has bytes left over");
  }

  /**
   * Pass over some bytes, and return where they start.
   * @param {number} size
   */
  #take(size) {
    const start = this.#offset;
    this.#offset += size;
    if (size < 0 || this.#offset > this.#bytes.length) throw this.damaged("a table runs past its end");
    return start;
  }
}
