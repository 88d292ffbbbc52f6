// Shows what the `notices` consumer has written for this bidder.

import { bidder, request } from "./api.js";
import { choose } from "./choices.js";
import { byId, make } from "./dom.js";

const POLL_MS = 2000;
const SHOWN_MS = 8000;

/** @type {Set<string> | undefined} Undefined until we know which notices are from before this page. */
let seen;

async function poll() {
  /** @type {{id: string, kind: "outbid" | "won", item: string, title: string}[]} */
  const notices = await request(`/api/notices/${bidder}`);
  for (const { kind, item, title } of notices.filter(({ id }) => seen && !seen.has(id))) {
    const heading = make("strong", {}, kind === "won" ? "You won" : "You have been outbid");
    const notice = make("button", { onclick: () => choose({ item }) }, heading, title);
    // All that is outside an open dialog lies under its backdrop.
    (document.querySelector("dialog[open]") ?? document.body).append(byId("notices"));
    byId("notices").append(notice);
    setTimeout(() => notice.remove(), SHOWN_MS);
  }
  seen = new Set(notices.map(({ id }) => id));
}

export async function watchNotices() {
  await poll().catch(console.warn);
  setTimeout(watchNotices, POLL_MS);
}
