// What the shopper has chosen lives in the page's URL. This turns it into a Freshet search.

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

export function searchParameters() {
  const chosen = choices();
  const trail = categoryTrail();
  const levels = trail.map((path, depth) => `category(under='${path.replaceAll("'", "''")}') AS level${depth + 1}`);
  const search = new URLSearchParams({
    q: chosen.get("q") ?? "",
    prefix: "true",
    sort: sortOrder(),
    limit: String(PAGE_SIZE),
    offset: String((pageNumber() - 1) * PAGE_SIZE),
    fields: CARD_FIELDS,
    highlight: "title",
    facet_limit: String(FACET_VALUES),
    facets: ["category AS level0", ...levels, "price_usd(25,50,100,250)", ...Object.keys(FACETS)].join(),
  });

  // Values travel as parameters, so nothing that a shopper or a seller wrote is ever parsed as a filter.
  /** @type {Record<string, string | number>} */
  const values = {};
  const bind = (/** @type {string | number} */ value) => {
    const name = `v${Object.keys(values).length}`;
    values[name] = value;
    return `$${name}`;
  };
  if (trail.length) search.append("refine", `category UNDER ${bind(trail[trail.length - 1])}`);
  for (const field of Object.keys(FACETS)) {
    if (chosen.has(field)) search.append("refine", `${field} IN (${chosen.getAll(field).map(bind)})`);
  }
  const ranges = chosen.getAll("price_usd").map((range) => {
    const [from, to] = range.split("-").map(Number);
    return `(price_usd >= ${bind(from || 0)}${to ? ` AND price_usd < ${bind(to)}` : ""})`;
  });
  if (ranges.length) search.append("refine", ranges.join(" OR "));
  search.set("params", JSON.stringify(values));
  return search;
}
