// "Save this search". Freshet's alert does the rest: it raises an event whenever an item comes to match.

import { allOf } from "/freshet/index.js";
import { isSaved, refreshActivity } from "./activity.js";
import { request } from "./api.js";
import { bidder } from "./bidder.js";
import { FACETS, choices, refinements } from "./choices.js";
import { byId, control } from "./dom.js";

/** @type {{label: string, choices: string, q: string, filter: string} | undefined} */
let offered;

/** @param {string} range As in the URL, such as `25-50`. */
function priceLabel(range) {
  const [from, to] = range.split("-");
  return !from ? `under $${to}` : !to ? `$${from} and up` : `$${from} to $${to}`;
}

/**
 * Offers the search whose result is shown, unless that is everything.
 * @param {string} q Its words, as corrected.
 */
export function offerToSave(q) {
  const chosen = choices();
  for (const name of ["item", "page", "sort", "q"]) chosen.delete(name);
  if (q) chosen.set("q", q);
  chosen.sort();
  const words = [
    q && `“${q}”`,
    chosen.get("category")?.split(" > ").pop(),
    ...Object.keys(FACETS).flatMap((name) => chosen.getAll(name)),
    ...chosen.getAll("price_usd").map(priceLabel),
  ];
  const label = words.filter(Boolean).join(", ");
  const filter = refinements().length ? allOf(refinements()).text : "";
  if (String(chosen) !== offered?.choices) byId("save-problem").textContent = "";
  offered = label ? { label, choices: String(chosen), q, filter } : undefined;
  show();
}

function show() {
  const saved = offered !== undefined && isSaved(offered.choices);
  control("save").hidden = !offered;
  control("save").textContent = saved ? "Saved" : "Save this search";
  control("save").ariaDisabled = String(saved); // `disabled` would lose the focus
}

byId("save").onclick = async () => {
  const failure = await request("/api/searches", { ...offered, bidder }).catch((error) => error);
  byId("save-problem").textContent = failure instanceof Error ? failure.message : "";
  await refreshActivity();
};
addEventListener("activity", show);
