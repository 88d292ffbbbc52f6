// The console's explanations, comparison and analytics, and the insights client.

import assert from "node:assert/strict";
import { test } from "node:test";
import { HOSTILE, PHONE, UNPROTECTED, assertFitsWidth, assertNothingRan } from "./harness.js";
import { eventually, open, site, sql, texts } from "./harness.js";

const node = site.nodes[0].url;

test("the playground explains hits, and says what keeps a document out", async () => {
  sql("insert into items values (9, :'title', '', 5)", { title: HOSTILE });
  const page = await open(node, UNPROTECTED);
  await page.fill("[name=q]", "brass lmap");
  await eventually(() => texts(page, "#ranking-a p"), ["Corrected to “brass lamp”."]);
  await page.click("#ranking-a .hit:has-text('Brass lamp') summary");
  const [tree] = await texts(page, "#ranking-a .hit[open] > ul");
  assert.match(tree, /“brass” idf [\d.]+, weight [\d.]+ [\d.]+ title: brass \(exact\) weight 1, field weight 3/);
  assert.match(tree, /title: lamp \(correction\).* closeness of “brass lmap”/);

  await page.fill("[name=why_not]", "3");
  await page.fill("[name=filter]", "price < 50");
  await eventually(() => texts(page, "#ranking-a .why-not"), ["3 is no hit. It lacks “brass”. It fails price < 50."]);

  await page.fill("[name=q]", "zither");
  await eventually(async () => (await page.press("[name=q]", "Enter"), texts(page, "#ranking-a .title")), [HOSTILE]);
  await assertNothingRan(page);
});

test("two settings stand side by side, on a phone too", async () => {
  const page = await open(node, PHONE);
  await page.fill("[name=q]", "brass");
  await page.check("#compare");
  await page.fill("#settings-b [name=search_fields]", "title, body^50");
  await eventually(() => texts(page, "#ranking-b .hit code, #ranking-b .hit .badge"), ["2", "↑1", "1", "↓1"]);
  assert.deepEqual(await texts(page, "#ranking-a .hit code"), ["1", "2"]);
  await assertFitsWidth(page);
  await page.fill("#settings-b [name=boost]", "colour");
  await page.waitForSelector("#ranking-b .bad:has-text('colour')");
  await page.uncheck("#compare");
  assert.equal(await page.isVisible("#ranking-b"), false);
});

test("the playground shows the rules that fired, and what they did", async () => {
  const page = await open(node);
  await page.fill("[name=q]", "lamp");
  await page.fill("[name=why_not]", "1");
  await page.fill("#settings-a [name=rule_context]", "sale");
  const remarks = ["Rule 7 fired for “lamp” in sale: pin, hide, boost.", "1 is no hit. Rule 7 hides it."];
  await eventually(() => texts(page, "#ranking-a p"), remarks);
  await page.click("#ranking-a .hit:has-text('Oak lamp') summary");
  await page.click("#ranking-a .hit:has-text('Desk lamp') summary");
  const [pinned, boosted] = await texts(page, "#ranking-a .hit[open] > ul");
  assert.equal(pinned, "pinned by rule 7");
  assert.match(boosted, /2 × boost 2 of rule 7$/);
  await page.selectOption("#settings-a [name=rules]", "false");
  await eventually(() => texts(page, "#ranking-a .rule"), []);
});

test("a shopper's typing and click reach the page of analytics", async () => {
  const shop = await open(`${site.files}/tests/browser/insights.html?node=${node}`);
  // One answer after the other: a request that overtakes the one before makes that look like a backspace.
  for (const typed of ["o", "oa", "oak"]) {
    const answered = shop.waitForResponse((response) => response.request().postData()?.includes(`"${typed}"`) ?? false);
    await shop.locator(".ais-SearchBox-input").press(typed.slice(-1));
    await answered;
  }
  await eventually(() => texts(shop, ".ais-Hits-item"), ["Oak lamp"]);
  await shop.click(".ais-Hits-item");
  await fetch(`${node}/v1/collections/items/search?${new URLSearchParams({ q: "<img src=x> kazoo" })}`);
  const counted = "select query, searches, clicked from freshet_analytics.queries where query !~ '^oa?$' order by 2, 3";
  await eventually(() => sql(counted), ["<img src=x> kazoo 1 0", "oak 1 1"]);

  const page = await open(node, { ...PHONE, ...UNPROTECTED });
  await page.click("nav >> text=Analytics");
  await eventually(() => texts(page, "#no-results td"), ["<img src=x> kazoo", "1"]);
  assert.ok((await texts(page, "#top-queries tr")).includes("oak 1 0 100% 1"));
  assert.equal(await page.isVisible("#grid"), false);
  await assertNothingRan(page);
  await assertFitsWidth(page);
});

test("the charts have a bar for each day", async () => {
  sql(`insert into freshet_analytics.query_count (day, collection, hash, query, searches, no_results, clicked)
       select (now() at time zone 'UTC')::date - n, 'others', 1, 'rug', 100 * n, 10 * n, 25 * n
       from generate_series(1, 2) n`);
  const page = await open(`${node}/#analytics`);
  await page.selectOption("#period [name=collection]", "others");
  await page.selectOption("#period [name=days]", "7");
  const heights = () =>
    page.$$eval("#report-charts figure:first-child .bars span", (all) => all.map((bar) => bar.offsetHeight));
  await eventually(async () => (await heights()).map((height) => Math.round(height / 45)), [0, 0, 0, 0, 2, 1, 0]);
  assert.deepEqual((await texts(page, "#report-charts strong")).slice(0, 3), ["300", "10%", "25%"]);
  await page.click("nav >> text=Cluster");
  await page.waitForSelector("#grid");
});
