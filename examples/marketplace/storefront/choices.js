// What the shopper has chosen lives in the page's URL. This turns it into a Freshet search.

import { anyOf, field, where } from "/freshet/index.js";

const PAGE_SIZE = 24;
/** As far as `offset` reaches. */
const MOST_PAGES = 1 + Math.floor(100_000 / PAGE_SIZE);
const FACET_VALUES = 200;
export const CARD_FIELDS = "title,photo,category,condition,seller,price,price_usd,currency,bid_count,bid_at,ends_at";
/** The multi-select facets, with their headings. */
export const FACETS = {
  condition: "Condition",
  "specifics.brand": "Brand",
  "specifics.colour": "Colour",
  "specifics.size": "Size",
  country: "Item location",
};

export const choices = () => new URLSearchParams(location.search);

/**
 * This page's URL with some choices changed.
 * @param {Record<string, string | string[]>} changes An empty value removes the choice.
 */
export function linkWith(changes) {
  const next = choices();
  if (!("item" in changes)) next.delete("page");
  for (const [name, values] of Object.entries(changes)) {
    next.delete(name);
    for (const value of [values].flat()) if (value) next.append(name, value);
  }
  return `?${next}`;
}

/**
 * Changes the URL, and tells the page as the Back button would.
 * @param {Record<string, string | string[]>} changes
 * @param {{replace?: boolean}} [options] `replace` adds no step to the history.
 */
export function choose(changes, { replace = false } = {}) {
  if (replace) history.replaceState(history.state, "", linkWith(changes));
  else history.pushState({ openedItem: "item" in changes }, "", linkWith(changes));
  dispatchEvent(new PopStateEvent("popstate"));
}

/**
 * The dialog is one step of the history, whichever auctions it shows, and closing it takes that step back.
 * @param {string} item
 */
export const chooseItem = (item) => choose({ item }, { replace: choices().has("item") });
export const closeItem = () => (history.state?.openedItem ? history.back() : choose({ item: "" }, { replace: true }));

/** @param {number} page */
const withinPages = (page) => Math.min(Math.max(1, page), MOST_PAGES);
/** @param {number} total */
export const pageCount = (total) => withinPages(Math.ceil(total / PAGE_SIZE));
export const pageNumber = () => withinPages(Math.floor(Number(choices().get("page"))) || 1);
export const sortOrder = () => choices().get("sort") ?? (choices().has("q") ? "_score:desc" : "ends_at:asc");

/** The chosen category and those above it, from the top: `["Music", "Music > Instruments"]`. */
export function categoryTrail() {
  const names = choices().get("category")?.split(" > ") ?? [];
  return names.map((_, depth) => names.slice(0, depth + 1).join(" > "));
}

/** `where` quotes its values, so nothing that a shopper or a seller wrote is ever parsed as a filter. */
export function refinements() {
  const chosen = choices();
  const refine = chosen.has("category") ? [where`category UNDER ${chosen.get("category")}`] : [];
  for (const name of Object.keys(FACETS).filter((name) => chosen.has(name))) {
    const [whole, member] = name.split(".");
    refine.push(where`${field(whole, member)} IN ${chosen.getAll(name)}`);
  }
  const ranges = chosen.getAll("price_usd").map((range) => {
    const [from, to] = range.split("-").map((bound) => (Number.isFinite(Number(bound)) ? Number(bound) : 0));
    return to ? where`price_usd >= ${from} AND price_usd < ${to}` : where`price_usd >= ${from}`;
  });
  return ranges.length ? [...refine, anyOf(ranges)] : refine;
}

export function searchQuery() {
  const levels = categoryTrail().map(
    (path, depth) => `category(under='${path.replaceAll("'", "''")}') AS level${depth + 1}`,
  );
  return {
    q: choices().get("q") ?? "",
    prefix: true,
    refine: refinements(),
    sort: sortOrder(),
    limit: PAGE_SIZE,
    offset: (pageNumber() - 1) * PAGE_SIZE,
    fields: CARD_FIELDS,
    highlight: "title",
    facet_limit: FACET_VALUES,
    facets: ["category AS level0", ...levels, "price_usd(25,50,100,250)", ...Object.keys(FACETS)].join(),
  };
}
