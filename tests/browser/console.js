import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { HOSTILE, PHONE, UNPROTECTED, assertFitsWidth, assertNothingRan } from "./harness.js";
import { eventually, listItem, open, site, texts } from "./harness.js";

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
  await eventually(consumers, ["notices", "seller_summary", "thumbnails"]);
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

  await page.fill("[name=filter]", `"<img src=x>" = 1`);
  await page.waitForSelector("#outcome .bad:has-text('<img src=x>')");
  await assertNothingRan(page);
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
