import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { eventually, listItem, open, site, sql, texts } from "./harness.js";
import { bid, shownIds } from "./shopper.js";

/** Gives the page once it shows that item alone, and the node from which it has it. */
async function following(q, id) {
  const page = await open("about:blank");
  let node;
  page.on("response", (response) => {
    if (response.url().endsWith("/live")) node = site.nodes.find(({ url }) => response.url().startsWith(`${url}/`));
  });
  await page.goto(`${site.shop}/?q=${q}`);
  await eventually(() => shownIds(page), [id]);
  return [page, node];
}

async function whileFrozen(nodes, work) {
  for (const { pid } of nodes) process.kill(pid, "SIGSTOP");
  try {
    await work();
  } finally {
    for (const { pid } of nodes) process.kill(pid, "SIGCONT");
  }
}

test("a page that cannot reach the shop says so, and goes on once it can", async () => {
  const id = listItem("Marimba");
  const page = await open("about:blank");
  await page.route("**/api/site", (route) => route.abort());
  await page.goto(`${site.shop}/?item=${id}`);
  await page.waitForSelector("#problem:has-text('The shop cannot be reached.')");
  await page.unrouteAll();

  await page.route("**/api/bids", (route) => route.abort());
  await bid(page, "12");
  await page.waitForSelector("#bid-message:has-text('The shop cannot be reached. Check your connection.')");
  await page.unrouteAll();
  await bid(page, "12");
  await page.waitForSelector("#bid-message.accepted");
});

test("with a frozen node, a page stops calling its prices live, and moves on", async () => {
  const id = listItem("Celesta");
  const [page, frozen] = await following("celesta", id);
  await whileFrozen([frozen], async () => {
    await whileFrozen(
      site.nodes.filter((node) => node !== frozen),
      async () => {
        sql(`select place_bid(${id}, 777, 20)`);
        await page.waitForSelector("#problem:text-is('These prices may be out of date. Trying again.')");
        assert.equal(await page.textContent("#pulse"), "Reconnecting");
      },
    );
    await eventually(() => texts(page, "#results .price, #problem:visible"), ["$20.00"]);
  });
});

test("the snippet of docs/http.md outlives a node that is loading, and one that is frozen", async () => {
  const [, snippet] = readFileSync(new URL("../../docs/http.md", import.meta.url), "utf8").match(
    /## Live searches\s+```js\n(.*?)```/s,
  );
  const page = await open(`${site.shop}/logo.svg`);
  const [first, second] = site.nodes;
  let attempts = 0;
  await page.route(/\/live\?/, (route) => {
    attempts++;
    if (attempts === 1) return route.fulfill({ status: 503, headers: { "Access-Control-Allow-Origin": "*" } });
    // As a load balancer would.
    return route.continue(attempts > 2 ? { url: route.request().url().replace(first.url, second.url) } : {});
  });
  await page.evaluate(`
    const node = "${first.url}", token = "", show = () => (window.shown = (window.shown ?? 0) + 1);
    ${snippet}`);
  await eventually(() => page.evaluate(() => window.shown), 1);
  await whileFrozen([first], () => eventually(() => page.evaluate(() => window.shown), 2));
});

test("a page carries on when its node dies, and shows no old results once its column has none", async () => {
  const id = listItem("Glockenspiel");
  const [page, inUse] = await following("glockenspiel", id);
  process.kill(inUse.pid, "SIGKILL");
  sql(`select place_bid(${id}, 777, 20)`);
  await eventually(() => texts(page, "#results .price"), ["$20.00"]);

  const replica = site.nodes[(site.nodes.indexOf(inUse) + 2) % site.nodes.length];
  process.kill(replica.pid, "SIGKILL");
  await page.fill("#query", "lamp");
  await page.waitForSelector("#problem:text-is('Search is not available right now. Trying again.')");
  assert.deepEqual([await page.textContent("#heading"), await shownIds(page)], ["“lamp”", []]);
});
