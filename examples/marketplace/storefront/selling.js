// The form that lists an item, and then opens its auction.

import { request } from "./api.js";
import { bidder } from "./bidder.js";
import { chooseItem } from "./choices.js";
import { byId, control } from "./dom.js";

const form = /** @type {HTMLFormElement} */ (byId("sell"));
let sending = false;

form.onsubmit = async (/** @type {SubmitEvent} */ event) => {
  event.preventDefault();
  if (sending) return;
  sending = true;
  const listing = { bidder, title: control("sell-title").value, amount: control("sell-price").value };
  const answer = await request("/api/listings", listing).catch((error) => error);
  sending = false;
  byId("sell-problem").textContent = answer instanceof Error ? answer.message : "";
  if (answer instanceof Error) return;
  form.reset();
  form.hidePopover();
  chooseItem(answer.id);
};
