// The dialog for one auction: a live search for its id, and from the back end what search does not hold.

import { where } from "/freshet/index.js";
import { refreshActivity } from "./activity.js";
import { follow, items, now, request } from "./api.js";
import { bidder } from "./bidder.js";
import { resetForm, updateForm } from "./bidding.js";
import { CardGrid, bidDelayMs, picture, tickCountdowns } from "./cards.js";
import { CARD_FIELDS, closeItem } from "./choices.js";
import { byId, flash, make } from "./dom.js";
import { counted, duration, money } from "./format.js";

/** @import { Listing } from "./api.js" */
/**
 * @typedef {{bidder: string, amount: number, placed_at: string}} PastBid
 * @typedef {Listing & {status: string, winner: string, bids: PastBid[]}} Row As the back end has it.
 * @typedef {object} Lot
 * @property {string} id
 * @property {Listing} [doc] The last that was described.
 * @property {boolean} [offered] Whether search has it; undefined until search has answered.
 * @property {number} asked How often its row has been asked for.
 * @property {() => void} stop
 */

const RELATED = 4;
const RETRY_MS = 1000;
const PARTS = ["picture", "category", "title", "seller", "description", "specifics", "delay", "trouble", "outcome"];
const dialog = /** @type {HTMLDialogElement} */ (byId("item"));
const related = new CardGrid(byId("related-cards"));
/** @type {Lot | undefined} */
let lot;

/** @param {string | null} id Null closes the dialog. */
export function showItem(id) {
  if (id === (lot?.id ?? null)) return;
  lot?.stop();
  lot = undefined;
  resetForm(id);
  // All that is outside an open dialog lies under its backdrop.
  (id === null ? document.body : dialog).append(byId("notices"));
  if (id === null) return dialog.close();

  for (const part of [...PARTS.map((name) => `item-${name}`), "history"]) byId(part).replaceChildren();
  byId("related").hidden = byId("bidding").hidden = true;
  if (!dialog.open) dialog.showModal();
  byId("close").focus();
  dialog.scrollTop = 0;

  const stop = follow(
    { filter: where`_id = ${id}` },
    ({ hits }, pushed) => update(opened, hits[0]?.doc, pushed),
    (refusal) => {
      if (refusal) return closeItem();
      byId("item-trouble").textContent = "Reconnecting. What you see may be out of date.";
      if (!opened.doc) showRow(opened);
    },
  );
  /** @type {Lot} */
  const opened = (lot = { id, stop, asked: 0 });
}

/**
 * @param {Lot} shown
 * @param {Listing | undefined} doc Undefined once search does not offer it.
 * @param {boolean} pushed
 */
function update(shown, doc, pushed) {
  const before = shown.offered ? shown.doc : undefined;
  shown.offered = Boolean(doc);
  byId("bidding").hidden = !doc;
  byId("item-trouble").textContent = "";
  if (doc) {
    if (!before) showRelated(shown, doc).catch(console.warn);
    describe(shown, doc);
    showPrice(doc);
    updateForm(doc);
    if (pushed && before && doc.bid_count > before.bid_count) {
      byId("item-delay").textContent = `The last bid reached this page in ${bidDelayMs(doc)} ms.`;
      flash(byId("item-price"));
    }
  }
  showRow(shown);
  refreshActivity();
}

/**
 * @param {Lot} shown
 * @param {Listing} doc
 */
function describe(shown, doc) {
  if (!shown.doc || shown.doc.photo !== doc.photo) byId("item-picture").replaceChildren(picture(doc, "photos"));
  shown.doc = doc;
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
function showPrice(doc) {
  byId("item-price").textContent = money(doc.price, doc.currency);
  byId("item-bids").textContent = counted(doc.bid_count, "bid") + (doc.below_reserve ? " · reserve not met" : "");
  /** @type {HTMLTimeElement} */ (byId("item-ends")).dateTime = doc.ends_at;
  tickCountdowns();
}

/** @param {Lot} shown */
async function showRow(shown) {
  const asked = ++shown.asked;
  const isLatest = () => shown === lot && asked === shown.asked;
  const askAgain = () => setTimeout(() => isLatest() && showRow(shown), RETRY_MS);
  /** @type {Row | Error} */
  const row = await request(`/api/items/${encodeURIComponent(shown.id)}`).catch((error) => error);
  if (!isLatest()) return;
  if (row instanceof Error) {
    if (!shown.doc) byId("item-title").textContent = row.message;
    if (row.cause !== 404) askAgain();
    return;
  }

  if (!shown.doc) describe(shown, row);
  showHistory(row);
  const sale = `${row.winner === bidder ? "You bought this" : "Sold"} for ${money(row.price, row.currency)}.`;
  const ended = row.status !== "active" || Date.parse(row.ends_at) <= now();
  byId("item-outcome").textContent = !ended ? "" : row.status === "sold" ? sale : "This auction has ended.";
  // Search drops an auction the moment it ends; the job that names the winner comes a little later.
  if (shown.offered === false && row.status === "active") askAgain();
}

/** @param {Row} row */
function showHistory({ bids, currency, status }) {
  const rows = bids.map((bid, place) => {
    const name = bid.bidder === bidder ? "You" : `Bidder …${bid.bidder.slice(-3)}`;
    return [
      make("span", {}, name, place === 0 && status === "active" ? make("b", {}, " · leading") : ""),
      make("span", { className: "quiet" }, `${duration(now() - Date.parse(bid.placed_at))} ago`),
      make("span", {}, money(bid.amount, currency)),
    ];
  });
  byId("history").replaceChildren(...rows.map((cells) => make("li", {}, ...cells)));
}

/**
 * @param {Lot} shown
 * @param {Listing} doc
 */
async function showRelated(shown, doc) {
  const ids = [doc.also_bid_on ?? []].flat();
  const common = { fields: CARD_FIELDS, limit: RELATED };
  const alsoBidOn = ids.length ? (await items.search({ ...common, filter: where`_id IN ${ids}` })).hits : [];
  const hits = alsoBidOn.length ? alsoBidOn : (await items.search({ ...common, like: shown.id })).hits;
  if (shown !== lot) return;
  byId("related-heading").textContent = alsoBidOn.length ? "Those who bid on this also bid on" : "Similar auctions";
  byId("related").hidden = hits.length === 0;
  related.show(hits);
}

byId("close").onclick = () => dialog.close();
dialog.onclose = () => lot && !dialog.open && closeItem();
