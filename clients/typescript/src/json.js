// JSON in which no number loses a digit.

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
// No document can know it, and so none can hold a string that passes for a marked number.
const MARK = `${Math.random()}:`;

/** @param {string} number */
const significantDigits = (number) => number.replace(/[eE].*|[-.]/g, "").replace(/^0+|0+$/g, "");

/** @param {string} number */
function fitsDouble(number) {
  if (/^-?\d+$/.test(number)) return Number.isSafeInteger(Number(number));
  return significantDigits(number) === significantDigits(Number(number).toExponential());
}

/**
 * @param {string} text
 * @returns {any}
 */
export function parse(text) {
  if (!/[\d.]{16}/.test(text)) return JSON.parse(text);
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    token[0] === '"' || fitsDouble(token) ? token : `"${MARK}${token}"`,
  );
  return JSON.parse(marked, (_, value) => {
    if (typeof value !== "string" || !value.startsWith(MARK)) return value;
    const digits = value.slice(MARK.length);
    return /^-?\d+$/.test(digits) ? BigInt(digits) : digits;
  });
}

/** @param {unknown} value */
export function stringify(value) {
  const text = JSON.stringify(value, (name, member) => {
    if (typeof member === "number" && !Number.isFinite(member)) throw new TypeError(`${name} is ${member}`);
    if (member instanceof Float32Array || member instanceof Float64Array) return [...member];
    return typeof member === "bigint" ? MARK + member : member;
  });
  return text.replace(STRING_OR_NUMBER, (token) =>
    token.startsWith(MARK, 1) ? token.slice(MARK.length + 1, -1) : token,
  );
}
