import assert from "node:assert/strict";
import { test } from "node:test";
import { HOSTILE, PHONE, UNPROTECTED, assertFitsWidth, assertNothingRan } from "./harness.js";
import { eventually, listItem, open, site, sql, texts } from "./harness.js";
import { bid, shownIds } from "./shopper.js";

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
  await eventually(() => texts(page, "#notices .entry"), [`You have been outbid ${HOSTILE}`]);
  await assertNothingRan(page);
});

test("it fits a phone", async () => {
  const page = await open(site.shop, PHONE);
  await page.waitForSelector("#results .card");
  await assertFitsWidth(page);
});

test("every brand can be chosen", async () => {
  const brands = sql(`select brand from listings, lateral (select specifics->>'brand' as brand) b
                      where brand is not null group by brand order by count(*) desc, brand collate "C"`);
  assert.ok(brands.length > 20);
  const page = await open(site.shop);
  const section = "#facets section:has(h2:text-is('Brand'))";
  await page.click(`${section} button:text-is('Show all ${brands.length}')`);
  assert.deepEqual(await texts(page, `${section} label span`), brands);
  await page.locator(`${section} label`).last().click();
  const ofLast = sql("select id from listings where specifics->>'brand' = :'brand' order by ends_at, id", {
    brand: brands.at(-1),
  });
  await eventually(() => shownIds(page), ofLast);
});

test("a page past the end becomes the last", async () => {
  const [pages] = sql("select ceil(count(*) / 24.0) from listings where ends_at > now()");
  for (const number of [Number(pages) + 1, 1e9]) {
    const page = await open(`${site.shop}/?page=${number}`);
    await eventually(() => page.textContent("#page-number"), `Page ${pages} of ${pages}`);
    assert.notDeepEqual(await shownIds(page), []);
  }
});

test("the keyboard skips to the results, and keeps its place when they are reordered or turned", async () => {
  const ids = [listItem("Ocarina"), listItem("Ocarina"), listItem("Ocarina")];
  const page = await open(`${site.shop}/?q=ocarina&sort=price_usd:desc`);
  const focused = () => page.evaluate(() => document.activeElement.closest(".card")?.dataset.id);
  await eventually(() => shownIds(page), ids);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  while ((await focused()) !== ids[2]) {
    await page.keyboard.press("Tab");
    assert.ok(await page.evaluate(() => document.activeElement.closest("main")));
  }
  sql(`select place_bid(${ids[2]}, 777, 20)`);
  await eventually(() => shownIds(page), [ids[2], ids[0], ids[1]]);
  assert.equal(await focused(), ids[2]);
  sql(`select buy_now(${ids[2]}, 777)`);
  await eventually(() => shownIds(page), [ids[0], ids[1]]);
  assert.equal(await focused(), ids[0]);

  await page.goto(site.shop);
  await page.press("#next:enabled:visible", "Enter");
  await page.waitForSelector("#page-number:has-text('Page 2 ')");
  assert.equal(await page.evaluate(() => document.activeElement.id), "heading");
});

test("on a phone, the next page begins at its results", async () => {
  const page = await open(site.shop, PHONE);
  await page.click("#filters summary");
  await page.click("#next");
  await page.waitForSelector("#page-number:has-text('Page 2 ')");
  const [masthead, card] = await Promise.all([".masthead", ".card"].map((s) => page.locator(s).first().boundingBox()));
  assert.ok(masthead.height <= card.y && card.y < PHONE.viewport.height / 2, `the first card is at ${card.y}`);
});

test("a card's link keeps the search, and Back does not reopen a closed auction", async () => {
  const id = listItem("Bassoon");
  const page = await open(`${site.shop}/?q=oboe`);
  await page.waitForSelector("#nothing");
  await page.selectOption("#sort", "price_usd:asc");
  await page.fill("#query", "bassoon");
  await eventually(() => shownIds(page), [id]);
  assert.equal(await page.getAttribute("#results .card a", "href"), `?sort=price_usd%3Aasc&q=bassoon&item=${id}`);
  await page.click("#results .card a");
  await page.click("#close");
  await eventually(() => page.evaluate(() => location.search), "?sort=price_usd%3Aasc&q=bassoon");
  await page.goBack();
  await eventually(() => page.inputValue("#query"), "oboe");
  assert.equal(await page.isVisible("#item"), false);
});

test("an ended auction has its picture", async () => {
  const id = listItem("Dulcimer");
  sql(`update items set photo = (select min(file) from photos) where id = ${id}; select buy_now(${id}, 777)`);
  const page = await open(`${site.shop}/?item=${id}`);
  await eventually(() => texts(page, "#item-title, #item-outcome"), ["Dulcimer", "Sold for $50.00."]);
  await eventually(() => page.$eval("#item-picture img", (image) => image.naturalWidth > 0), true);
});
