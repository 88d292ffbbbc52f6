/** @import * as api from "./index.d.ts" */

class Filter {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }
  toJSON() {
    return this.text;
  }
}

/** Stands for itself, without brackets. */
class Field extends Filter {}

/**
 * @param {string} text
 * @param {string} mark
 */
const quoted = (text, mark) => mark + text.replaceAll(mark, mark + mark) + mark;

/**
 * An object that merely looks like a filter, as one from a request's JSON may, is refused.
 * @param {unknown} value
 * @returns {string}
 */
function literal(value) {
  if (typeof value === "string") return quoted(value, "'");
  if (value instanceof Date) return quoted(value.toISOString(), "'");
  if (value === null || typeof value === "boolean" || typeof value === "bigint" || Number.isFinite(value)) {
    return String(value);
  }
  throw new TypeError(`a filter cannot hold the value ${typeof value === "object" ? JSON.stringify(value) : value}`);
}

/** @param {unknown} value */
function operand(value) {
  if (value instanceof Filter) return value instanceof Field ? value.text : `(${value.text})`;
  return Array.isArray(value) ? `(${value.map(literal).join(", ")})` : literal(value);
}

/** @type {typeof api.where} */
export function where(parts, ...values) {
  if (!Array.isArray(parts?.raw)) throw new TypeError("where is a tag, and takes no brackets: where`a = ${b}`");
  let text = parts[0];
  values.forEach((value, i) => {
    if (/['"]/.test(parts[i].replace(/'[^']*'|"[^"]*"/g, ""))) throw new TypeError("put no quotes around a value");
    text += ` ${operand(value)} ${parts[i + 1]}`;
  });
  return new Filter(text);
}

/** @type {typeof api.field} */
export const field = (name, member) =>
  new Field(quoted(name, '"') + (member === undefined ? "" : `.${quoted(member, '"')}`));

/** @type {typeof api.allOf} */
export const allOf = (filters) => new Filter(filters.map(operand).join(" AND ") || "_id IS NOT NULL");

/** @type {typeof api.anyOf} */
export const anyOf = (filters) => new Filter(filters.map(operand).join(" OR ") || "_id IS NULL");
