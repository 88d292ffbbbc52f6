import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, listItem, open, site, sql, texts } from "./harness.js";
import { bid, shownIds } from "./shopper.js";

const amounts = (id) => sql(`select amount from bids where item_id = ${id} order by id`);
const says = (page, selector, text) => eventually(() => texts(page, `${selector}:visible`), [text]);

/** Keeps the page's bids from the back end until the function that it gives is called. */
async function holdBids(page) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route("**/api/bids", (route) => released.then(() => route.continue()));
  return release;
}

test("a bid in one page changes the price in another, with no reload", async () => {
  const id = listItem("Sousaphone");
  const watcher = await open(`${site.shop}/?q=sousaphone`);
  await eventually(() => texts(watcher, "#results .price"), ["$10.00"]);
  await watcher.evaluate(() => (window.sameDocument = true));

  const bidder = await open(`${site.shop}/?item=${id}`);
  await bid(bidder, "12.50");
  await eventually(() => texts(watcher, "#results .price, #results .bids"), ["$12.50", "1 bid"]);
  assert.match(await watcher.textContent("#pulse"), /^Last bid arrived in \d+ ms$/);
  assert.equal(await watcher.evaluate(() => window.sameDocument), true);

  await watcher.click("#results .card a");
  await watcher.click("#buy");
  await watcher.click("#confirm button:text-is('Buy for $50.00')");
  await says(watcher, "#item-outcome", "You bought this for $50.00.");
  await says(bidder, "#item-outcome", "Sold for $50.00.");
  await says(bidder, "#own-standing", "Someone else won.");
  await eventually(() => shownIds(watcher), []);
});

test("the amount stays as the shopper saw it, and a low bid learns the least that would do", async () => {
  const id = listItem("Cornet");
  const page = await open(`${site.shop}/?item=${id}`);
  await says(page, "#least", "Bid $10.00 or more.");
  sql(`select place_bid(${id}, 777, 40)`);
  await says(page, "#least", "Bid $40.01 or more.");
  assert.equal(await page.inputValue("#amount"), "10.00");
  await page.click("text=Place bid");
  await says(page, "#bid-message", "Someone has already bid 40.00 USD. Bid at least 40.01 USD.");
  await says(page, "#history li span:first-child", "Bidder …777 · leading");
});

test("a double click bids once, however soon the first is answered", async () => {
  const id = listItem("Bugle");
  const page = await open(`${site.shop}/?item=${id}`);
  let sent = 0;
  page.on("request", (request) => (sent += request.url().endsWith("/api/bids")));
  await page.dblclick("text=Place bid");
  await says(page, "#own-standing", "You are the highest bidder.");
  await page.click("text=Place bid");
  await says(page, "#bid-message", "Your bid is in.");
  assert.deepEqual([sent, amounts(id)], [1, ["10.00"]]);
});

test("buying, and bidding more than buying would cost, are asked about first", async () => {
  const id = listItem("Tuba");
  const page = await open(`${site.shop}/?item=${id}`);
  await page.dblclick("#buy");
  await says(page, "#confirm p", "Buy this for $50.00? It ends the auction.");
  await page.click("#confirm button:text-is('Cancel')");
  await bid(page, "60");
  await eventually(() => texts(page, "#confirm button"), ["Buy for $50.00", "Bid $60.00 anyway", "Cancel"]);
  assert.deepEqual(amounts(id), []);
  await page.click("text=Bid $60.00 anyway");
  await says(page, "#item-price", "$60.00");
});

test("a bid that comes too late is refused where the shopper can see it", async () => {
  const id = listItem("Fife");
  const page = await open(`${site.shop}/?item=${id}`);
  const release = await holdBids(page);
  await bid(page, "12");
  sql(`update items set ends_at = now() where id = ${id}`);
  await says(page, "#item-outcome", "This auction has ended.");
  release();
  await says(page, "#bid-message", "This auction has ended.");
});

test("the highest bidder is told that the reserve is not met", async () => {
  const id = listItem("Lute");
  sql(`update items set reserve_price = 30 where id = ${id}`);
  const page = await open(`${site.shop}/?item=${id}`);
  await bid(page, "12");
  await page.waitForSelector("#own-standing:has-text('below the reserve')");
  await bid(page, "30");
  await says(page, "#own-standing", "You are the highest bidder.");
});

test("being outbid replaces the acceptance, and its notice outlasts the dialog and an absence", async () => {
  const [id, other] = [listItem("Zurna"), listItem("Shawm")];
  const page = await open(`${site.shop}/?item=${other}`);
  await bid(page, "11");
  await says(page, "#bid-message", "Your bid is in.");
  await page.goto(`${site.shop}/?item=${id}`);
  await bid(page, "12");
  await says(page, "#bid-message", "Your bid is in.");
  sql(`select place_bid(${id}, 777, 13)`);
  await says(page, "#own-standing", "You have been outbid.");
  await eventually(() => page.textContent("#bid-message"), "");
  await says(page, "#notices .entry", "You have been outbid Zurna");
  await page.click("#close");
  await page.waitForSelector("#item", { state: "hidden" });
  await page.click("#notices .dismiss");

  await page.goto("about:blank");
  sql(`select place_bid(${other}, 777, 13)`);
  await eventually(() => sql(`select kind from notices join bids on id = bid_id where item_id = ${other}`), ["outbid"]);
  await page.goto(site.shop);
  await says(page, "#notices .entry", "You have been outbid Shawm");
  await page.click("text=Yours");
  assert.deepEqual(await texts(page, "#activity li"), [
    "Zurna $12.00 · You have been outbid.",
    "Shawm $11.00 · You have been outbid.",
    "You have been outbid Shawm",
    "You have been outbid Zurna",
  ]);
  await eventually(() => texts(page, "#notices .entry"), []);
});

test("the answer to a bid never appears on another auction", async () => {
  const [id, other] = [listItem("Rebec viol"), listItem("Crwth viol")];
  const page = await open(`${site.shop}/?q=viol&item=${id}`);
  const release = await holdBids(page);
  await bid(page, "12");
  await page.click("#close");
  await page.click(`#results .card[data-id='${other}'] a`);
  await says(page, "#item-title", "Crwth viol");
  release();
  await eventually(() => page.textContent("#own-bids"), "Rebec viol$12.00 · You are the highest bidder.");
  assert.deepEqual(await texts(page, "#bid-message, #own-standing"), ["", ""]);
});

test("two windows are two bidders, and one that is opened again has its bids and what came meanwhile", async () => {
  const id = listItem("Sackbut");
  const first = await open(`${site.shop}/?item=${id}`);
  const anotherWindow = async () => {
    const [page] = await Promise.all([
      first.context().waitForEvent("page"),
      first.evaluate(() => void window.open(location.href, "_blank", "noopener")),
    ]);
    return page;
  };
  const second = await anotherWindow();
  await bid(second, "12");
  await says(second, "#own-standing", "You are the highest bidder.");
  await second.close();
  await bid(first, "13");
  await says(first, "#own-standing", "You are the highest bidder.");
  await eventually(() => first.evaluate(async () => (await navigator.locks.query()).held.length), 1);
  await says(await anotherWindow(), "#notices .entry", "You have been outbid Sackbut");
});
