// One Chromium for a file of tests, and the cluster that test_browser.py started for it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, afterEach } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { chromium } from "playwright-core";

const PATIENCE_MS = 60_000;

export const site = JSON.parse(process.env.FRESHET_SITE);

/** A title that runs a script wherever it is taken for markup. */
export const HOSTILE = `Zither <script>window.pwned=1</script><img src=x onerror="window.pwned=1"> & 'co'`;

/** For tests of escaping, in which the content security policy would hide a fault. */
export const UNPROTECTED = { bypassCSP: true };
export const PHONE = { viewport: { width: 375, height: 740 } };

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
});
const errors = [];

after(() => browser.close());
afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  assert.deepEqual(errors.splice(0), []);
});

/** A page that shares nothing with the others. An uncaught error in it fails the test. */
export async function open(url, options = {}) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.text().includes("Content Security Policy") && errors.push(message.text()));
  await page.goto(url);
  return page;
}

/** Runs a statement on the primary, and gives each row as text. `values` stand for `:'name'`. */
export function sql(statement, values = {}) {
  const variables = Object.entries({ ...values, ON_ERROR_STOP: 1 }).map(([name, value]) => `--set=${name}=${value}`);
  const output = execFileSync("psql", ["-qAtX", "-F ", ...variables, site.database], { input: statement });
  return String(output).split("\n").filter(Boolean);
}

/** Lists an auction that starts at $10, and gives its id. */
export function listItem(title, text = "Plain") {
  const statement = `
    with seller as (insert into sellers (name) values (:'text') returning id)
    insert into items (seller_id, title, description, category, condition, specifics, start_price, price,
                       buy_now_price, ends_at)
    select id, :'title', :'text', :'text', :'text', jsonb_build_object('brand', :'text'), 10, 10, 50, now() + '1 day'
    from seller returning id`;
  return sql(statement, { title, text })[0];
}

/** Waits until `read` gives `expected`, and shows the difference if it never does. */
export async function eventually(read, expected) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await pause(50)) {
    try {
      return assert.deepEqual(await read(), expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** The text of each match, with a space between the texts of its parts. */
export const texts = (page, selector) =>
  page.$$eval(selector, (all) => all.map((one) => one.innerText.replace(/\s+/g, " ").trim()));

export async function assertNothingRan(page) {
  assert.equal(await page.evaluate(() => window.pwned), undefined);
  assert.equal(await page.locator("img[src=x], body script:not([src])").count(), 0);
}

export async function assertFitsWidth(page) {
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), page.viewportSize().width);
}
