// The dialog for one auction: a live search for its id, and the bid form.

import { bidder, follow, itemsUrl, now, request } from "./api.js";
import { CardGrid, bidDelayMs, picture, tickCountdowns } from "./cards.js";
import { CARD_FIELDS, choose } from "./choices.js";
import { byId, control, flash, make } from "./dom.js";
import { counted, duration, money } from "./format.js";

/** @import { Listing } from "./api.js" */
/** @typedef {{bidder: string, amount: number, placed_at: string}} PastBid */
/** @typedef {{id: string, doc?: Listing, stop: () => void}} Lot */

const RELATED = 4;
const dialog = /** @type {HTMLDialogElement} */ (byId("item"));
const related = new CardGrid(byId("related-cards"));
/** @type {Lot | undefined} */
let lot;
// An amount that the shopper typed is never replaced by our suggestion.
let amountTyped = false;

/** @param {string | null} id Null closes the dialog. */
export function showItem(id) {
  if (id === (lot?.id ?? null)) return;
  lot?.stop();
  lot = undefined;
  if (id === null) return dialog.close();

  amountTyped = false;
  const stop = follow(
    { filter: "_id = $id", params: JSON.stringify({ id }) },
    ({ hits }, pushed) => update(opened, hits[0]?.doc, pushed),
    (refusal) => refusal && choose({ item: "" }, { replace: true }),
  );
  const opened = (lot = { id, stop });
}

/**
 * @param {Lot} shown
 * @param {Listing | undefined} doc Undefined once search no longer offers it.
 * @param {boolean} pushed
 */
function update(shown, doc, pushed) {
  const before = shown.doc;
  shown.doc = doc ?? before;
  if (!before) {
    for (const part of ["item-picture", "item-category", "item-title", "item-seller", "item-description"]) clear(part);
    for (const part of ["item-specifics", "item-delay", "bid-message", "history"]) clear(part);
    byId("related").hidden = byId("item-outcome").hidden = true;
    if (doc) showRelated(shown, doc).catch(console.warn);
  }
  byId("bidding").hidden = !doc;
  if (doc) {
    if (!before || before.photo !== doc.photo) byId("item-picture").replaceChildren(picture(doc, "photos"));
    describe(doc);
    showStanding(doc);
    if (pushed && before && doc.bid_count > before.bid_count) {
      byId("item-delay").textContent = `The last bid reached this page in ${bidDelayMs(doc)} ms.`;
      flash(byId("item-price"));
    }
  }
  if (!dialog.open) dialog.showModal();
  if (!before) dialog.scrollTop = 0;
  showHistory(shown).catch((error) => (byId("item-title").textContent ||= error.message));
}

/** @param {string} id */
const clear = (id) => byId(id).replaceChildren();

/** @param {Listing} doc */
function describe(doc) {
  byId("item-category").textContent = doc.category?.replaceAll(" > ", " › ") ?? "";
  byId("item-title").textContent = doc.title;
  byId("item-seller").textContent = `Sold by ${[doc.seller, doc.country].filter(Boolean).join(", ")}`;
  byId("item-description").textContent = doc.description ?? "";
  const specifics = Object.entries({ condition: doc.condition, ...doc.specifics }).filter(([, value]) => value);
  byId("item-specifics").replaceChildren(
    ...specifics.map(([name, value]) => make("div", {}, make("dt", {}, name), make("dd", {}, String(value)))),
  );
}

/** @param {Listing} doc */
function showStanding(doc) {
  byId("item-price").textContent = money(doc.price, doc.currency);
  byId("item-bids").textContent = counted(doc.bid_count, "bid") + (doc.below_reserve ? " · reserve not met" : "");
  /** @type {HTMLTimeElement} */ (byId("item-ends")).dateTime = doc.ends_at;
  byId("buy").hidden = !doc.buy_now_price;
  byId("buy").textContent = `Buy now for ${money(doc.buy_now_price ?? 0, doc.currency)}`;
  if (!amountTyped) control("amount").value = (doc.bid_count ? Math.ceil(doc.price * 1.05) : doc.price).toFixed(2);
  tickCountdowns();
}

/** @param {Lot} shown */
async function showHistory(shown) {
  /** @type {{title: string, status: string, price: number, currency: string, winner: string, bids: PastBid[]}} */
  const item = await request(`/api/items/${encodeURIComponent(shown.id)}`);
  if (shown !== lot) return;
  const rows = item.bids.map((bid) => [
    make("span", {}, bid.bidder === bidder ? "You" : `Bidder …${bid.bidder.slice(-3)}`),
    make("span", { className: "quiet" }, `${duration(now() - Date.parse(bid.placed_at))} ago`),
    make("span", {}, money(bid.amount, item.currency)),
  ]);
  byId("history").replaceChildren(...rows.map((cells) => make("li", {}, ...cells)));

  const sale = `${item.winner === bidder ? "You bought this" : "Sold"} for ${money(item.price, item.currency)}.`;
  const closed = byId("bidding").hidden;
  byId("item-title").textContent ||= item.title;
  byId("item-outcome").textContent = item.status === "sold" ? sale : "This auction has ended.";
  byId("item-outcome").hidden = !closed;
  // Search drops an auction the moment it ends; the job that names the winner comes a little later.
  if (closed && item.status === "active") setTimeout(() => showHistory(shown).catch(console.warn), 1000);
}

/**
 * @param {Lot} shown
 * @param {Listing} doc
 */
async function showRelated(shown, doc) {
  const ids = [doc.also_bid_on ?? []].flat();
  const common = { fields: CARD_FIELDS, limit: String(RELATED) };
  const filter = `_id IN (${ids.map((_, index) => `$id${index}`)})`;
  const params = JSON.stringify(Object.fromEntries(ids.map((id, index) => [`id${index}`, id])));
  const alsoBidOn = ids.length ? (await request(itemsUrl("search", { ...common, filter, params }))).hits : [];
  const hits = alsoBidOn.length ? alsoBidOn : (await request(itemsUrl("search", { ...common, like: shown.id }))).hits;
  if (shown !== lot) return;
  byId("related-heading").textContent = alsoBidOn.length ? "Those who bid on this also bid on" : "Similar auctions";
  byId("related").hidden = hits.length === 0;
  related.show(hits);
}

/**
 * @param {string} path
 * @param {string} success
 */
async function submit(path, success) {
  const message = byId("bid-message");
  try {
    const sent = request(path, { item: lot?.id, bidder, amount: control("amount").value });
    amountTyped = false;
    await sent;
    Object.assign(message, { textContent: success, className: "accepted" });
  } catch (error) {
    Object.assign(message, { textContent: /** @type {Error} */ (error).message, className: "refused" });
  }
}

byId("bid").onsubmit = (event) => {
  event.preventDefault();
  submit("/api/bids", "Your bid is in.");
};
byId("buy").onclick = () => submit("/api/purchases", "It is yours.");
byId("amount").oninput = () => (amountTyped = true);
byId("close").onclick = () => dialog.close();
dialog.onclose = () => lot && choose({ item: "" });
