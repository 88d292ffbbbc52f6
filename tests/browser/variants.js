// The stock widgets over the variants of a Shopify export.

import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, open, site, sql, texts } from "./harness.js";

const openWidgets = () => open(`${site.files}/tests/browser/variants.html?host=${new URL(site.nodes[0].url).host}`);

/** Of each product that has such a variant, that of the dearest. */
const dearest = (column, where) =>
  sql(`select ${column}
       from (select distinct on (handle) * from variants where ${where} order by handle, price desc, id) v
       order by price desc, id`);
const products = (value) => sql(`select ${value}, count(distinct handle) from variants group by 1`).sort();

test("the pages show each product once, and the counts are of products", async () => {
  const handles = dearest("handle", "true");
  assert.ok(sql("select id from variants").length > handles.length);
  const page = await openWidgets();
  for (let first = 0; first < handles.length; first += 15) {
    await page.click(`#pages a:text-is('${first / 15 + 1}')`);
    await eventually(() => texts(page, "#hits b"), handles.slice(first, first + 15));
  }
  assert.deepEqual(await texts(page, "#stats .ais-Stats-text"), [String(handles.length)]);
  assert.deepEqual((await texts(page, "#vendor li")).sort(), products("vendor"));
  assert.deepEqual((await texts(page, "#option li")).sort(), products("options ->> 'value'"));
});

test("a refinement shows the variant that matches, with its price and its option", async () => {
  const page = await openWidgets();
  await page.check("#option input[value='Silver']");
  await page.check("#option input[value='Black']");
  const where = "options ->> 'value' in ('Silver', 'Black')";
  await eventually(() => texts(page, "#hits b"), dearest("handle", where));
  assert.deepEqual(await texts(page, "#hits i"), dearest("trim_scale(price)", where));
  assert.deepEqual(await texts(page, "#hits u"), dearest("options ->> 'value'", where));
});

test("a product with two matching variants is found once, with a snippet", async () => {
  const page = await openWidgets();
  await page.fill("#box input", "chakra");
  await eventually(() => texts(page, "#hits b"), ["chain-bracelet"]);
  assert.deepEqual(await texts(page, "#hits p"), ["7 chakra bracelet, in …"]);
  assert.deepEqual(await texts(page, "#hits p mark"), ["chakra"]);
});
