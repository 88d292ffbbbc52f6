import { FACETS, categoryTrail, choices, choose } from "./choices.js";
import { KeptElements, arrange, byId, make } from "./dom.js";

/** @import { Bucket } from "./api.js" */

const SHOWN_VALUES = 7;

// Counts change many times a second, so a row is made once and then only updated.
const kept = new KeptElements();
/** @type {Set<string>} The fields that show all their values. */
const unfolded = new Set();
/** @type {Record<string, Bucket[]>} */
let latest = {};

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
  const section = kept.get(heading, () => make("section", {}, make("h2", {}, heading)));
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
    const row = kept.get(`category ${value}`, () => {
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
  const row = kept.get(`${field} ${value}`, () => {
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

/**
 * @param {string} field
 * @param {number} count Of all its values.
 */
function foldButton(field, count) {
  const onclick = () => {
    if (!unfolded.delete(field)) unfolded.add(field);
    showFacets(latest);
  };
  const button = kept.get(`fold ${field}`, () => make("button", { className: "option fold", onclick }));
  button.textContent = unfolded.has(field) ? "Show fewer" : `Show all ${count}`;
  button.ariaExpanded = String(unfolded.has(field));
  return button;
}

/** @param {Record<string, Bucket[]>} facets */
export function showFacets(facets) {
  latest = facets;
  kept.nextRound();
  const lists = Object.entries(FACETS).map(([field, heading]) => {
    const ticked = choices().getAll(field);
    const buckets = facets[field] ?? [];
    const rows = buckets
      .filter(({ value }, rank) => rank < SHOWN_VALUES || unfolded.has(field) || ticked.includes(value))
      .map(({ value, count }) => checkboxRow(field, value, value, count));
    return group(heading, buckets.length > SHOWN_VALUES ? [...rows, foldButton(field, buckets.length)] : rows);
  });
  const categories = group("Category", categoryRows(facets, 0));
  arrange(byId("facets"), [categories, group("Price", facets.price_usd.map(priceRow)), ...lists]);
}
