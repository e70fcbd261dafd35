// Random numbers from a counter hash: draw n of a stream depends on nothing but its key and n.

const TWO_TO_32 = 2 ** 32;
const LOW_31 = 0x7fffffff;

/** @param {number} bits */
function scramble(bits) {
  bits = Math.imul(bits ^ (bits >>> 16), 0x21f0aaad);
  bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
  return bits ^ (bits >>> 15);
}

/** A stream with a 63-bit key, which is kept as two signed 32-bit halves. */
export class RandomStream {
  #high = 0;
  #low = 0;
  /** How many numbers it has drawn. */
  draws = 0;

  get key() {
    return (BigInt(this.#high) << 32n) | BigInt(this.#low >>> 0);
  }

  set key(key) {
    this.#high = Number(key >> 32n);
    this.#low = Number(BigInt.asIntN(32, key));
  }

  /** The next number, at least 0 and less than 1. */
  next() {
    return (this.#hash(++this.draws | 0) >>> 0) / TWO_TO_32;
  }

  /**
   * Take the key of the `index`th stream under `parent`, which may be this stream.
   * @type {(parent: RandomStream, index: number) => void}
   */
  splitFrom(parent, index) {
    const high = parent.#hash(index << 1) & LOW_31;
    this.#low = parent.#hash((index << 1) | 1);
    this.#high = high;
  }

  /** @param {number} counter */
  #hash(counter) {
    return scramble(scramble(this.#low ^ scramble(counter)) ^ this.#high);
  }
}

/**
 * The key of an agent that joins its team after `earlier` others.
 * @type {(seed: number, earlier: number) => bigint}
 */
export const agentKey = (seed, earlier) => blake2b(`agent\0${seed}\0${earlier}`) >> 1n;

// BLAKE2b (RFC 7693).
const BLOCK_SIZE = 128; // bytes
const ROUNDS = 12;
const PARAMETERS = 0x01010008n; // sequential, with no key and a digest of 8 bytes
const INITIAL = [
  0x6a09e667f3bcc908n,
  0xbb67ae8584caa73bn,
  0x3c6ef372fe94f82bn,
  0xa54ff53a5f1d36f1n,
  0x510e527fade682d1n,
  0x9b05688c2b3e6c1fn,
  0x1f83d9abfb41bd6bn,
  0x5be0cd19137e2179n,
];
/** For each round, the order in which it takes the words of a block, as hexadecimal digits. */
const SCHEDULE = [
  "0123456789abcdef",
  "ea489fd61c02b753",
  "b8c052fdae367194",
  "7931dcbe265a40f8",
  "905724afe1bc683d",
  "2c6a0b834d75fe19",
  "c51fed4a0763928b",
  "db7ec13950f4862a",
  "6fe9b308c2d714a5",
  "a2847615fb9e3cd0",
];
const ROTATIONS = [32n, 24n, 16n, 63n];

/**
 * The 8-byte digest of ASCII text that fits in one block, read big-endian.
 * @param {string} text
 */
function blake2b(text) {
  const bytes = new Uint8Array(BLOCK_SIZE);
  bytes.set(new TextEncoder().encode(text));
  const block = new BigUint64Array(bytes.buffer);
  const words = BigUint64Array.of(...INITIAL, ...INITIAL); // storing a word wraps it to 64 bits
  const first = (words[0] ^= PARAMETERS);
  words[12] ^= BigInt(text.length);
  words[14] = ~words[14]; // this block is the last

  /** @type {(target: number, source: number, bits: bigint) => void} */
  const rotate = (target, source, bits) => {
    const mixed = words[target] ^ words[source];
    words[target] = (mixed >> bits) | (mixed << (64n - bits));
  };
  for (let round = 0; round < ROUNDS; round++) {
    // Each of four columns, and then each of four diagonals, is mixed in two halves.
    for (let step = 0; step < 16; step++) {
      const half = step & 1;
      const slant = step >> 3;
      const a = (step >> 1) & 3;
      const b = 4 + ((a + slant) & 3);
      const c = 8 + ((a + 2 * slant) & 3);
      const d = 12 + ((a + 3 * slant) & 3);
      words[a] += words[b] + block[parseInt(SCHEDULE[round % SCHEDULE.length][step], 16)];
      rotate(d, a, ROTATIONS[2 * half]);
      words[c] += words[d];
      rotate(b, c, ROTATIONS[2 * half + 1]);
    }
  }
  words[0] ^= first ^ words[8];
  return new DataView(words.buffer).getBigUint64(0);
}
