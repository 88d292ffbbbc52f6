import assert from "node:assert/strict";
import { test } from "node:test";
import { HOSTILE, PHONE, UNPROTECTED, assertFitsWidth, assertNothingRan } from "./harness.js";
import { eventually, listItem, open, site, sql, texts } from "./harness.js";
import { shownIds } from "./shopper.js";

async function save(page) {
  await page.click("text=Save this search");
  await page.waitForSelector("#save:text-is('Saved')");
}

async function sell(page, title, price) {
  await page.click("button:text-is('Sell')");
  await page.fill("#sell-title", title);
  await page.fill("#sell-price", price);
  await page.dblclick("text=List it for a day");
  await eventually(() => texts(page, "#item-title"), [title]);
  await page.click("#close");
}

test("a search that is saved in one window gives a notice when a matching item is listed in another", async () => {
  const old = listItem("Leica that was there before");
  const shopper = await open(`${site.shop}/?q=leica&price_usd=-25`);
  await eventually(() => shownIds(shopper), [old]);
  await save(shopper);
  await shopper.goto(site.shop);

  const seller = await open(site.shop);
  await sell(seller, "Leica M3", "400");
  await sell(seller, "Leica lens cap", "12");
  await eventually(() => texts(shopper, "#notices .entry"), ["New for your search Leica lens cap"]);
  assert.deepEqual(sql("select title from matches join items on id = item_id"), ["Leica lens cap"]);
  await shopper.click("#notices .entry");
  await eventually(() => texts(shopper, "#item-title, #item-price"), ["Leica lens cap", "$12.00"]);
});

test("saved searches last, open again, stay text and can be removed", async () => {
  const page = await open(`${site.shop}/?${new URLSearchParams({ q: "zither", condition: HOSTILE })}`, {
    ...UNPROTECTED,
    ...PHONE,
  });
  await save(page);
  await assertFitsWidth(page);
  await page.goto(site.shop);
  await page.click("text=Yours");
  await eventually(() => texts(page, "#own-searches a"), [`“zither”, ${HOSTILE}`]);
  await assertNothingRan(page);
  await page.click("#own-searches a");
  await page.waitForSelector("#save:text-is('Saved')");
  await page.click("text=Yours");
  await page.click("#own-searches button");
  await page.waitForSelector("#save:text-is('Save this search')");
});
