// The stock widgets and clients, pointed at a node.

import assert from "node:assert/strict";
import { test } from "node:test";
import { HOSTILE, assertNothingRan, eventually, listItem, open, site, sql, texts } from "./harness.js";

async function openWidgets(version) {
  const settings = new URLSearchParams({ version, host: new URL(site.nodes[0].url).host, key: site.key });
  return open(`${site.files}/tests/browser/widgets.html?${settings}`);
}

const counts = (value, where, limit = 100) =>
  sql(`select ${value}, count(*) from listings where ${where} group by 1 order by 2 desc, 1 limit ${limit}`).sort();

const hostileId = listItem(HOSTILE);

for (const version of [4, 5]) {
  test(`version ${version}: hits and counts agree with SQL through every widget`, async () => {
    const page = await openWidgets(version);
    const listed = async (widget) => (await texts(page, `${widget} li`)).sort();
    async function shows(where, order, offset = 0) {
      const ids = sql(`select id from listings where ${where} order by ${order}, id limit 5 offset ${offset}`);
      assert.notDeepEqual(ids, []);
      await eventually(() => texts(page, "#hits b"), ids);
      const count = sql(`select count(*) from listings where ${where}`);
      await eventually(() => texts(page, "#stats .ais-Stats-text"), count);
    }

    await page.selectOption("#sort select", "items:price:asc");
    await shows("true", "price");
    await eventually(() => listed("#category"), counts("split_part(category, ' > ', 1)", "true"));
    await page.click("#pages a:text-is('3')");
    await shows("true", "price", 10);

    await page.click("#category a:has-text('Electronics')");
    let where = "category like 'Electronics >%'";
    await shows(where, "price");
    await eventually(() => listed("#category li"), counts("split_part(category, ' > ', 2)", where));

    await page.check("#condition input[value='Good']");
    await page.check("#condition input[value='New']");
    const allConditions = counts("condition", where);
    where += " and condition in ('Good', 'New')";
    await shows(where, "price");
    await eventually(() => listed("#condition"), allConditions);

    // The widget refuses a bound beyond the prices of the hits.
    const [low] = sql(`select ceil(min(price)) + 5 from listings where ${where}`);
    const [high] = sql(`select floor(max(price)) - 5 from listings where ${where}`);
    await page.fill("#price .ais-RangeInput-input--min", low);
    await page.fill("#price .ais-RangeInput-input--max", high);
    await page.click("#price button");
    await page.selectOption("#sort select", "items:ends_at:desc");
    where += ` and price between ${low} and ${high}`;
    await shows(where, "ends_at desc");

    await page.fill("#brand input[type=search]", "aur");
    const aurel = counts("specifics ->> 'brand'", `${where} and specifics ->> 'brand' like 'Aur%'`);
    assert.equal(aurel.length, 1);
    await eventually(() => listed("#brand"), aurel);
  });

  test(`version ${version}: typing highlights, markup stays text, and no answer is cached`, async () => {
    const page = await openWidgets(version);
    const search = async (query) => {
      await page.fill("#box input", "");
      await page.waitForSelector("#hits mark", { state: "detached" });
      await page.fill("#box input", query);
      await page.waitForSelector("#hits mark");
    };
    await search("zith");
    await eventually(() => texts(page, "#hits .ais-Highlight"), [HOSTILE]);
    assert.match((await texts(page, "#hits mark")).join(), /^Zith(er)?$/);
    await assertNothingRan(page);

    sql(`select place_bid(${hostileId}, 777, ${100 * version})`);
    await eventually(async () => (await search("zith"), texts(page, "#hits i")), [String(100 * version)]);
  });
}
