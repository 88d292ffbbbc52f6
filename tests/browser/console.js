import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { HOSTILE, PHONE, UNPROTECTED, assertFitsWidth, assertNothingRan } from "./harness.js";
import { eventually, listItem, open, site, sql, texts } from "./harness.js";

async function enterKey(page, key) {
  await page.fill("#key", key);
  await page.press("#key", "Enter");
}

async function openConsole(options) {
  const page = await open(site.nodes[0].url, options);
  await enterKey(page, site.operator);
  await eventually(() => texts(page, ".node .badge"), ["ready", "ready", "ready", "ready"]);
  return page;
}

test("only an admin key opens it", async () => {
  const page = await open(site.nodes[0].url);
  await enterKey(page, site.shopper);
  await page.waitForSelector("#refusal:has-text('admin')");
  assert.equal(await page.isVisible("#cluster"), false);
  await enterKey(page, site.operator);
  await eventually(() => page.textContent("#verdict"), "Healthy");
});

test("it shows the feeder, the consumers, the jobs and the charts, on a phone too", async () => {
  const page = await openConsole(PHONE);
  assert.deepEqual(await texts(page, "#feeders .badge"), ["active"]);
  const consumers = async () => (await texts(page, "#consumers td:first-child")).sort();
  await eventually(consumers, ["matches", "notices", "seller_summary", "thumbnails"]);
  await page.waitForSelector("#jobs tr:has-text('close_auctions'):has-text('ago')");
  await eventually(async () => (await texts(page, "#charts strong")).filter((text) => /\d/.test(text)).length, 5);
  await assertFitsWidth(page);
});

test("the playground keeps markup as text, and its curl line gives the same answer", async () => {
  const id = listItem(HOSTILE, "it's $(false)");
  const page = await openConsole(UNPROTECTED);
  await page.fill("[name=filter]", "seller = 'it''s $(false)'");
  const titles = async () => JSON.parse(await page.textContent("#answer")).hits.map((hit) => hit.doc.title);
  await eventually(async () => (await page.press("[name=filter]", "Enter"), titles()), [HOSTILE]);

  const line = await page.textContent("#curl");
  assert.equal(line.includes(site.operator), false);
  const env = { PATH: process.env.PATH, FRESHET_KEY: site.operator };
  const { hits } = JSON.parse(execFileSync("sh", ["-c", line], { env, stdio: "pipe" }));
  assert.deepEqual(
    hits.map((hit) => hit.id),
    [id],
  );

  assert.throws(() => execFileSync("sh", ["-c", line], { env: { PATH: env.PATH }, stdio: "pipe" }), /set FRESHET_KEY/);

  await page.fill("[name=filter]", `"<img src=x>" = 1`);
  await page.waitForSelector("#outcome .bad:has-text('<img src=x>')");
  await assertNothingRan(page);
});

test("it lists set-aside rows and dead letters with their causes, as text", async () => {
  const page = await openConsole({ ...UNPROTECTED, ...PHONE });
  assert.equal(await page.isVisible("#dead-letters"), false);
  sql(
    `insert into freshet.set_aside (generation, collection, id_hash, id, problem)
     select generation, collection, '', :'text', 'too large' from freshet.capture_feeds where collection = 'items';
     select freshet.emit_dead('ITEM.SOLD', '42', :'text')`,
    { text: HOSTILE },
  );
  await eventually(() => texts(page, "#set-aside td"), ["items", HOSTILE, "too large"]);
  await eventually(async () => (await texts(page, "#dead-letters td")).slice(1, 3), ["ITEM.SOLD 42", HOSTILE]);
  await page.waitForSelector("#alerts li.warn:has-text('1 dead letter')");
  await assertNothingRan(page);
  await assertFitsWidth(page);
  sql("delete from freshet.set_aside; delete from freshet.dead_letters");
  await eventually(() => page.textContent("#verdict"), "Healthy");
});

test("it shows a collection once through a reindex, and no feeder that was replaced", async () => {
  const page = await openConsole();
  const names = () => texts(page, "#collections td:first-child");
  const before = await names();
  sql(`insert into freshet_search.member
       select role, 'gone:1', address, col, ready, status, now() - interval '1 min' from freshet_search.member
       where role = 'feeder'`);
  execFileSync(site.reindex[0], site.reindex.slice(1), { env: { ...process.env, ...site.env } });
  const shows = async (response) => {
    const { generations = [], feeders = [] } = await response.json();
    return generations.some(({ state }) => state === "retired") && feeders.length === 2;
  };
  // The page asks again only once it has shown an answer.
  await page.waitForResponse(shows);
  await page.waitForRequest("**/v1/status");
  assert.deepEqual(await names(), before);
  assert.deepEqual(await texts(page, "#feeders .badge"), ["active"]);
  await eventually(() => page.textContent("#verdict"), "Healthy");
});

test("it shows a killed node, and then that its own node is gone", async () => {
  const page = await openConsole();
  const victim = site.nodes[3];
  const address = new URL(victim.url).host;
  process.kill(victim.pid, "SIGKILL");
  await eventually(() => texts(page, ".node[data-state=down] code"), [address]);
  await eventually(() => texts(page, "#alerts li"), [`Node ${address} is down.`]);

  process.kill(site.nodes[0].pid, "SIGKILL");
  await page.waitForSelector("#alerts:has-text('No status from this node')");
});
