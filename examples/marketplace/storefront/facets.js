import { FACETS, categoryTrail, choices, choose } from "./choices.js";
import { arrange, byId, make } from "./dom.js";

/** @import { Bucket } from "./api.js" */

const SHOWN_VALUES = 7;

// Counts change many times a second, so a row is made once and then only updated.
/** @type {Map<string, HTMLElement>} */
let previous = new Map();
let current = previous;

/**
 * @param {string} key
 * @param {() => HTMLElement} create
 */
function kept(key, create) {
  const element = previous.get(key) ?? create();
  current.set(key, element);
  return element;
}

/**
 * @param {HTMLElement} row
 * @param {number} count
 */
function withCount(row, count) {
  /** @type {Element} */ (row.lastElementChild).textContent = count.toLocaleString("en-US");
  return row;
}

/**
 * @param {string} heading
 * @param {HTMLElement[]} rows
 */
function group(heading, rows) {
  const section = kept(heading, () => make("section", {}, make("h2", {}, heading)));
  arrange(section, [section.children[0], ...rows]);
  section.hidden = rows.length === 0;
  return section;
}

/**
 * One level of the tree, with the next one unfolded below the category that is on the trail.
 * @param {Record<string, Bucket[]>} facets
 * @param {number} depth
 * @returns {HTMLElement[]}
 */
function categoryRows(facets, depth) {
  const trail = categoryTrail();
  const buckets = [...(facets[`level${depth}`] ?? [])].sort((a, b) => a.value.localeCompare(b.value));
  return buckets.flatMap(({ value, count }) => {
    const names = value.split(" > ");
    const row = kept(`category ${value}`, () => {
      const above = names.slice(0, -1).join(" > ");
      const onclick = () => choose({ category: choices().get("category") === value ? above : value });
      const label = make("span", {}, names[names.length - 1]);
      const button = make("button", { className: "option", onclick }, label, make("small", {}));
      button.style.marginLeft = `${depth * 12}px`;
      return button;
    });
    row.classList.toggle("chosen", trail.includes(value));
    return [withCount(row, count), ...(value === trail[depth] ? categoryRows(facets, depth + 1) : [])];
  });
}

/**
 * @param {string} field
 * @param {string} value
 * @param {string} label
 * @param {number} count
 */
function checkboxRow(field, value, label, count) {
  const row = kept(`${field} ${value}`, () => {
    const box = make("input", { type: "checkbox" });
    const others = () =>
      choices()
        .getAll(field)
        .filter((other) => other !== value);
    box.onchange = () => choose({ [field]: box.checked ? [...others(), value] : others() });
    return make("label", { className: "option" }, box, make("span", {}, label), make("small", {}));
  });
  /** @type {HTMLInputElement} */ (row.children[0]).checked = choices().getAll(field).includes(value);
  return withCount(row, count);
}

/** @param {Bucket} bucket */
function priceRow({ from, to, count }) {
  const label = from === null ? `Under $${to}` : to === null ? `$${from} and up` : `$${from} to $${to}`;
  return checkboxRow("price_usd", `${from ?? ""}-${to ?? ""}`, label, count);
}

/** @param {Record<string, Bucket[]>} facets */
export function showFacets(facets) {
  [previous, current] = [current, new Map()];
  const lists = Object.entries(FACETS).map(([field, heading]) => {
    const ticked = choices().getAll(field);
    const buckets = (facets[field] ?? []).filter(({ value }, rank) => rank < SHOWN_VALUES || ticked.includes(value));
    const rows = buckets.map(({ value, count }) => checkboxRow(field, value, value, count));
    return group(heading, rows);
  });
  const categories = group("Category", categoryRows(facets, 0));
  arrange(byId("facets"), [categories, group("Price", facets.price_usd.map(priceRow)), ...lists]);
}
