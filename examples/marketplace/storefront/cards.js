import { now } from "./api.js";
import { chooseItem, linkWith } from "./choices.js";
import { arrange, flash, make } from "./dom.js";
import { counted, duration, money } from "./format.js";

/** @import { Hit, Listing } from "./api.js" */

const URGENT_MS = 5 * 60_000;
const TINTS = 6;

/**
 * A listing with no photo gets its initial, on a colour that follows from its category.
 * @param {Listing} doc
 * @param {"photos" | "thumbnails"} folder
 */
export function picture(doc, folder) {
  if (doc.photo)
    return make("img", { className: "picture", src: `/${folder}/${encodeURIComponent(doc.photo)}`, alt: "" });
  const tint = [...(doc.category ?? "")].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % TINTS;
  const initial = doc.title.match(/[\p{L}\p{N}]/u)?.[0] ?? "";
  return make("div", { className: `picture blank tint${tint}`, ariaHidden: "true" }, initial.toUpperCase());
}

export function tickCountdowns() {
  for (const time of document.querySelectorAll("time")) {
    const left = Date.parse(time.dateTime) - now();
    time.textContent = left > 0 ? `${duration(left)} left` : "Ended";
    time.classList.toggle("urgent", left < URGENT_MS);
  }
}

/** @param {Listing} doc */
export const bidDelayMs = (doc) => Math.max(0, Math.round(now() - Date.parse(doc.bid_at ?? "")));

class Card {
  /** @param {Hit} hit */
  constructor({ id, doc }) {
    this.doc = doc;
    this.picture = picture(doc, "thumbnails");
    this.title = make("h3", {});
    this.about = make("p", { className: "quiet about" });
    this.price = make("strong", { className: "price" });
    this.converted = make("span", { className: "quiet converted" });
    this.bids = make("span", { className: "quiet bids" });
    this.ends = make("time", { className: "countdown" });
    const standing = make("p", { className: "standing" }, this.price, this.converted, this.bids);
    this.link = make("a", {}, this.picture, this.ends, this.title, this.about, standing);
    this.link.onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      chooseItem(id);
    };
    this.element = make("li", { className: "card" }, this.link);
    this.element.dataset.id = id;
  }

  /** @param {Hit} hit */
  show({ id, doc, highlight }) {
    this.link.href = linkWith({ item: id });
    // Freshet escapes a highlight, so its only markup is <mark>.
    if (!highlight?.title) this.title.textContent = doc.title;
    else if (this.title.innerHTML !== highlight.title) this.title.innerHTML = highlight.title;
    if (doc.photo !== this.doc.photo) this.picture.replaceWith((this.picture = picture(doc, "thumbnails")));
    this.about.textContent = [doc.condition, doc.seller].filter(Boolean).join(" · ");
    this.price.textContent = money(doc.price, doc.currency);
    this.converted.textContent = doc.currency !== "USD" && doc.price_usd ? `≈ $${Math.round(doc.price_usd)}` : "";
    this.bids.textContent = counted(doc.bid_count, "bid");
    this.ends.dateTime = doc.ends_at;
    if (doc.price !== this.doc.price) flash(this.price);
    this.doc = doc;
  }
}

/** A list of listings, updated in place. */
export class CardGrid {
  /** @type {Map<string, Card>} */
  #cards = new Map();
  #list;

  /** @param {HTMLElement} list */
  constructor(list) {
    this.#list = list;
  }

  /**
   * @param {Hit[]} hits
   * @returns {Listing[]} Those that were shown before and have had a bid since.
   */
  show(hits) {
    const before = this.#cards;
    const bidOn = hits.filter(({ id, doc }) => doc.bid_count > (before.get(id)?.doc.bid_count ?? Infinity));
    this.#cards = new Map();
    for (const hit of hits) {
      const card = before.get(hit.id) ?? new Card(hit);
      card.show(hit);
      this.#cards.set(hit.id, card);
    }
    const elements = [...this.#cards.values()].map((card) => card.element);
    const place = [...this.#list.children].findIndex((element) => element.contains(document.activeElement));
    arrange(this.#list, elements);
    // If the card with the focus has gone, the one that took its place gets it.
    if (place >= 0 && !this.#list.contains(document.activeElement)) {
      (elements[place] ?? elements.at(-1))?.querySelector("a")?.focus({ preventScroll: true });
    }
    tickCountdowns();
    return bidOn.map((hit) => hit.doc);
  }
}
