// The shopper's own bids and saved searches, and what the consumers have written for them. A notice pops up, and stays
// until it is opened or dismissed; the list under "Yours" keeps them all.

import { request } from "./api.js";
import { bidder } from "./bidder.js";
import { chooseItem } from "./choices.js";
import { KeptElements, arrange, byId, make } from "./dom.js";
import { money } from "./format.js";

/**
 * @typedef {keyof typeof STANDINGS} Standing
 * @typedef {{item: string, title: string, amount: number, currency: string, standing: Standing}} OwnBid
 * @typedef {{id: string, kind: keyof typeof NOTICES, item: string, title: string}} Notice
 * @typedef {{id: string, label: string, choices: string}} SavedSearch
 */

export const STANDINGS = {
  leading: "You are the highest bidder.",
  below_reserve: "You are the highest bidder, but below the reserve: it will not sell at this price.",
  outbid: "You have been outbid.",
  won: "You won.",
  lost: "Someone else won.",
  unsold: "It did not sell: the reserve was not met.",
};
const NOTICES = {
  outbid: "You have been outbid",
  won: "You won",
  refused: "Your bid was not placed",
  match: "New for your search",
};
const POLL_MS = 2000;
const POP_UPS = 3;
const DISMISSED = `dismissed by ${bidder}`;

/** @type {{notices: Notice[], bids: OwnBid[], searches: SavedSearch[]}} */
let activity = { notices: [], bids: [], searches: [] };
/** @type {Notice[]} Refusals that came after the shopper had left the auction. */
const refusals = [];
/** @type {Set<string>} */
const dismissed = new Set(JSON.parse(localStorage[DISMISSED] ?? "[]"));
const elements = new KeptElements();
let lastAsked = 0;

/** @param {string} item */
export const ownStanding = (item) => activity.bids.find((bid) => bid.item === item)?.standing;
/** @param {string} choices */
export const isSaved = (choices) => activity.searches.some((search) => search.choices === choices);

/** @param {Notice[]} notices */
function dismiss(notices) {
  for (const { id } of notices) dismissed.add(id);
  localStorage[DISMISSED] = JSON.stringify([...dismissed]);
  show();
}

/**
 * @param {string} item
 * @param {string} heading
 * @param {string} text
 */
function itemButton(item, heading, text) {
  const onclick = () => {
    byId("activity").hidePopover();
    chooseItem(item);
  };
  return make("button", { className: "entry", onclick }, make("strong", {}, heading), text);
}

/** @param {Notice} notice */
function popUp(notice) {
  const close = make("button", { className: "dismiss", ariaLabel: "Dismiss" }, "×");
  const onclick = () => dismiss([notice]);
  return make("div", { onclick }, itemButton(notice.item, NOTICES[notice.kind], notice.title), close);
}

/** @param {SavedSearch} search */
function searchRow({ id, label, choices }) {
  const onclick = () => request("/api/searches/remove", { search: id, bidder }).then(refreshActivity, console.warn);
  const remove = make("button", { className: "dismiss", ariaLabel: `Remove ${label}`, onclick }, "×");
  return make("li", {}, make("a", { className: "entry", href: `?${choices}` }, label), remove);
}

function show() {
  const notices = [...refusals, ...activity.notices];
  const unread = notices.filter(({ id }) => !dismissed.has(id));
  const row = (/** @type {string} */ item, /** @type {string} */ heading, /** @type {string} */ text) =>
    make("li", {}, itemButton(item, heading, text));

  elements.nextRound();
  arrange(
    byId("notices"),
    unread.slice(0, POP_UPS).map((notice) => elements.get(`pop-up ${notice.id}`, () => popUp(notice))),
  );
  arrange(
    byId("own-notices"),
    notices.map(({ id, kind, item, title }) => elements.get(`notice ${id}`, () => row(item, NOTICES[kind], title))),
  );
  arrange(
    byId("own-bids"),
    activity.bids.map(({ item, title, amount, currency, standing }) => {
      const text = `${money(amount, currency)} · ${STANDINGS[standing]}`;
      return elements.get(`bid ${item} ${text}`, () => row(item, title, text));
    }),
  );
  arrange(
    byId("own-searches"),
    activity.searches.map((search) => elements.get(`search ${search.id}`, () => searchRow(search))),
  );
  Object.assign(byId("unread"), { textContent: unread.length, hidden: unread.length === 0 });
}

/**
 * @param {string} item
 * @param {string} text
 */
export function noteRefusal(item, text) {
  refusals.unshift({ id: `refused${Date.now()}`, kind: "refused", item, title: text });
  show();
}

/** Raises `activity` on the window once it has the news. */
export async function refreshActivity() {
  const asked = ++lastAsked;
  const answer = await request(`/api/bidders/${bidder}`).catch(() => undefined);
  if (!answer || asked !== lastAsked) return;
  activity = answer;
  show();
  dispatchEvent(new Event("activity"));
}

export async function watchActivity() {
  await refreshActivity();
  setTimeout(watchActivity, POLL_MS);
}

byId("activity").ontoggle = () => dismiss([...refusals, ...activity.notices]);
