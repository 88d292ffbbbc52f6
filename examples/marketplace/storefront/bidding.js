// The bid form of the open auction.

import { STANDINGS, noteRefusal, ownStanding, refreshActivity } from "./activity.js";
import { request } from "./api.js";
import { bidder } from "./bidder.js";
import { byId, control, make } from "./dom.js";
import { money } from "./format.js";

/** @import { Listing } from "./api.js" */

/**
 * @typedef {object} Form
 * @property {string} item
 * @property {Listing} [doc]
 * @property {boolean} sending
 * @property {number} [placed] The amount of the last bid that was accepted.
 */

/** @type {Form | undefined} */
let form;

/**
 * @param {string} text
 * @param {"" | "accepted" | "refused"} kind
 */
const say = (text, kind) => Object.assign(byId("bid-message"), { textContent: text, className: kind });

/** @param {string | null} item Null when none is open. */
export function resetForm(item) {
  form = item === null ? undefined : { item, sending: false };
  say("", "");
  byId("confirm").hidden = true;
  showOwnStanding();
}

/** @param {Listing} doc */
export function updateForm(doc) {
  if (!form) return;
  // The amount is suggested once. After that only the shopper changes it, so a bid is always what they saw.
  if (!form.doc) control("amount").value = (doc.bid_count ? Math.ceil(doc.price * 1.05) : doc.price).toFixed(2);
  form.doc = doc;
  byId("least").textContent = `Bid ${money(doc.price + (doc.bid_count ? 0.01 : 0), doc.currency)} or more.`;
  byId("buy").hidden = !doc.buy_now_price;
  byId("buy").textContent = `Buy now for ${money(doc.buy_now_price ?? 0, doc.currency)}`;
  if (form.placed !== undefined && doc.price > form.placed) forgetAcceptance();
}

function forgetAcceptance() {
  if (byId("bid-message").className === "accepted") say("", "");
}

function showOwnStanding() {
  const standing = form && ownStanding(form.item);
  byId("own-standing").textContent = standing ? STANDINGS[standing] : "";
  byId("own-standing").className = standing === "leading" || standing === "won" ? "accepted" : "refused";
}

/**
 * @param {Form} own
 * @param {number} [amount] Without one, it buys.
 */
async function send(own, amount) {
  if (own.sending) return;
  own.sending = true;
  say("", "");
  try {
    const path = amount === undefined ? "/api/purchases" : "/api/bids";
    await request(path, { item: own.item, bidder, amount: amount?.toFixed(2) });
    own.placed = amount;
    const beaten = amount !== undefined && (own.doc?.price ?? 0) > amount;
    if (own === form && !beaten) say(amount === undefined ? "It is yours." : "Your bid is in.", "accepted");
  } catch (error) {
    const { message, cause } = /** @type {Error} */ (error);
    const text = cause ? message : `${message} If the bid did arrive, it will show under “Yours”.`;
    if (own === form) say(text, "refused");
    else noteRefusal(own.item, `${own.doc?.title}: ${text}`);
  }
  own.sending = false;
  await refreshActivity();
}

/**
 * @param {string} question
 * @param {Record<string, () => void>} answers By their labels.
 */
function confirmFirst(question, answers) {
  const buttons = Object.entries({ ...answers, Cancel() {} }).map(([label, act]) => {
    const onclick = (/** @type {MouseEvent} */ event) => {
      if (event.detail > 1) return; // the second half of the double click that asked
      byId("confirm").hidden = true;
      control("amount").focus();
      act();
    };
    return make("button", { type: "button", onclick }, label);
  });
  byId("confirm").replaceChildren(make("p", {}, question), ...buttons);
  byId("confirm").hidden = false;
  byId("confirm").focus();
}

byId("bid").onsubmit = (event) => {
  event.preventDefault();
  const own = form;
  const amount = control("amount").valueAsNumber;
  if (!own?.doc) return;
  const { price, buy_now_price, currency } = own.doc;
  if (amount === own.placed && price <= amount) return; // a double click
  if (!buy_now_price || amount < buy_now_price) return void send(own, amount);
  confirmFirst(`You can buy it now for ${money(buy_now_price, currency)}, with no wait and no one to outbid you.`, {
    [`Buy for ${money(buy_now_price, currency)}`]: () => send(own),
    [`Bid ${money(amount, currency)} anyway`]: () => send(own, amount),
  });
};

byId("buy").onclick = () => {
  const own = form;
  if (!own?.doc?.buy_now_price) return;
  const price = money(own.doc.buy_now_price, own.doc.currency);
  confirmFirst(`Buy this for ${price}? It ends the auction.`, { [`Buy for ${price}`]: () => send(own) });
};

byId("amount").oninput = () => (byId("confirm").hidden = true);
addEventListener("activity", showOwnStanding);
