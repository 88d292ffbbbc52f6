import assert from "node:assert/strict";
import { test } from "node:test";
import { HOSTILE, PHONE, UNPROTECTED, assertFitsWidth, assertNothingRan } from "./harness.js";
import { eventually, listItem, open, site, sql, texts } from "./harness.js";

const shownIds = (page) => page.$$eval("#results .card", (cards) => cards.map((card) => card.dataset.id));

async function bid(page, amount) {
  await page.fill("#amount", amount);
  await page.click("text=Place bid");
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

  await bid(bidder, "11");
  await eventually(() => bidder.textContent("#bid-message"), "Someone has already bid 12.50 USD.");

  await watcher.click("#results .card a");
  await watcher.click("#buy");
  await eventually(() => watcher.textContent("#item-outcome"), "You bought this for $50.00.");
  await eventually(() => bidder.textContent("#item-outcome"), "Sold for $50.00.");
  await eventually(() => shownIds(watcher), []);
});

test("typing, categories, facets, sorting and paging agree with SQL", async () => {
  const page = await open(site.shop);
  const shows = (where, order, offset = 0) =>
    eventually(
      () => shownIds(page),
      sql(`select id from listings where ${where} order by ${order}, id limit 24 offset ${offset}`),
    );
  await shows("true", "ends_at");
  await page.click("#next");
  await shows("true", "ends_at", 24);

  await page.selectOption("#sort", "price_usd:asc");
  await page.click("#facets button:has-text('Electronics')");
  await page.click("#facets button:has-text('Audio')");
  const audio = "category like 'Electronics > Audio%'";
  await shows(audio, "price_usd");

  await page.getByLabel("Like new").check();
  await page.getByLabel("Well used").check();
  await shows(`${audio} and condition in ('Like new', 'Well used')`, "price_usd");
  const conditions = sql(`select condition, count(*) from listings where ${audio} group by 1 order by 2 desc, 1`);
  assert.deepEqual(await texts(page, "#facets section:has(h2:text-is('Condition')) label"), conditions);

  await page.goBack();
  await page.locator("#query").pressSequentially("headph");
  await shows("title like '%headphones%' and condition = 'Like new'", "price_usd");
  await page.waitForSelector("#suggestions button:text-is('headphones')");
});

test("an auction leaves the page when its time is up", async () => {
  const id = listItem("Theremin");
  const page = await open(`${site.shop}/?q=theremin`);
  await eventually(() => shownIds(page), [id]);
  sql(`update items set ends_at = now() + '1 s' where id = ${id}`);
  await page.waitForSelector("#nothing");
});

test("an item recommends what its bidders also bid on", async () => {
  const [id, other] = [listItem("Banjo"), listItem("Ukulele")];
  sql(`select place_bid(${id}, 777, 10), place_bid(${other}, 777, 10); select recommend_after(null)`);
  const page = await open(`${site.shop}/?item=${id}`);
  await eventually(() => texts(page, "#related h3"), ["Those who bid on this also bid on", "Ukulele"]);
});

test("markup in a listing stays text in cards, facets, the dialog and notices", async () => {
  const text = HOSTILE.replace("Zither", "Acme");
  const id = listItem(HOSTILE, text);
  const page = await open(`${site.shop}/?q=zither`, UNPROTECTED);
  await eventually(() => texts(page, "#results h3, #results mark"), [HOSTILE, "Zither"]);
  await page.locator("#facets label", { hasText: text }).last().click();
  await page.locator("#facets button", { hasText: "Acme" }).click();
  await page.waitForSelector("#facets .chosen");
  await page.fill("#query", "");
  await eventually(() => texts(page, "#results h3"), [HOSTILE]);

  await page.click("#results .card a");
  await eventually(() => texts(page, "#item-title, #item-description"), [HOSTILE, text]);
  await bid(page, "10");
  await page.waitForSelector("#bid-message.accepted");
  sql(`select place_bid(${id}, 777, 11)`);
  await eventually(() => texts(page, "#notices button"), [`You have been outbid ${HOSTILE}`]);
  await assertNothingRan(page);
});

test("it fits a phone", async () => {
  const page = await open(site.shop, PHONE);
  await page.waitForSelector("#results .card");
  await assertFitsWidth(page);
});

test("a page carries on when its node dies", async () => {
  const id = listItem("Glockenspiel");
  const page = await open(`${site.shop}/?q=glockenspiel`);
  await eventually(() => shownIds(page), [id]);
  const inUse = await page.getAttribute("#console", "href");
  process.kill(site.nodes.find(({ url }) => url === inUse).pid, "SIGKILL");
  sql(`select place_bid(${id}, 777, 20)`);
  await eventually(() => texts(page, "#results .price"), ["$20.00"]);
});
