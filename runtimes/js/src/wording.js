// Putting values into words, for explanations and errors.

const MOST_SHOWN = 60; // characters of a wrong value
const LEAST_LIKENESS = 0.65;

/**
 * A number with at most so many significant digits, as C's and Python's `%g` write it.
 * @type {(value: number, digits: number) => string}
 */
export function formatNumber(value, digits) {
  const sign = value < 0 || Object.is(value, -0) ? "-" : "";
  if (!Number.isFinite(value)) return `${sign}inf`;
  // `toExponential` rounds an exact tie up, and `%g` rounds it to even.
  const tie = new RegExp(`^(.{${digits}}[02468])50*(e.*)`).exec(Math.abs(value).toExponential(100));
  const rounded = (tie ? Number(tie[1] + tie[2]) : Math.abs(value)).toExponential(digits - 1);
  const [mantissa, exponent] = rounded.split("e").map(Number);
  if (exponent >= -4 && exponent < digits) return sign + Number(rounded);
  return `${sign}${mantissa}e${exponent < 0 ? "-" : "+"}${`${Math.abs(exponent)}`.padStart(2, "0")}`;
}

/**
 * A wrong value, as an error shows it.
 * @param {unknown} value
 */
export function shown(value) {
  /** @param {any} item */
  const brief = (item) =>
    typeof item === "string" ? `"${item}"` : Object(item) === item ? "an object" : String(item);
  return (Array.isArray(value) ? `[${value.map(brief).join(", ")}]` : brief(value)).slice(0, MOST_SHOWN);
}

/**
 * The word that has most of its letters in common with `word`, in order, if any has enough.
 * @type {(word: string, others: string[]) => string | undefined}
 */
export function nearest(word, others) {
  let best;
  let greatest = LEAST_LIKENESS;
  for (const other of others) {
    let common = Array(other.length + 1).fill(0); // with each start of `other`
    for (const letter of word.toLowerCase()) {
      const before = common;
      common = [0];
      for (let end = 0; end < other.length; end++) {
        common.push(
          letter === other[end].toLowerCase() ? before[end] + 1 : Math.max(before[end + 1], common[end]),
        );
      }
    }
    const likeness = (2 * common[other.length]) / (word.length + other.length);
    if (likeness > greatest) [best, greatest] = [other, likeness];
  }
  return best;
}

/**
 * The message for a name that is not among the known ones.
 * @type {(kind: string, name: unknown, known: string[]) => string}
 */
export function noSuch(kind, name, known) {
  const likely = nearest(String(name), known);
  const hint = likely ? `Did you mean "${likely}"?` : `Choose from: ${known.join(", ")}.`;
  return `There is no ${kind} ${shown(name)}. ${hint}`;
}
