// Reads go to a Freshet node, and writes to the shop's own back end.

import { Client, FreshetError } from "/freshet/index.js";

/** @import { Collection, Query } from "/freshet/index.js" */

/**
 * @typedef {object} Listing
 * @property {string} title
 * @property {string} [description]
 * @property {string} [category]
 * @property {string} [condition]
 * @property {Record<string, unknown>} [specifics]
 * @property {string} [photo]
 * @property {string} seller
 * @property {string} [country]
 * @property {string} currency
 * @property {number} price
 * @property {number} [price_usd]
 * @property {number} [buy_now_price]
 * @property {boolean} below_reserve
 * @property {number} bid_count
 * @property {string} [bid_at]
 * @property {string} ends_at
 * @property {string[] | string} [also_bid_on]
 *
 * @typedef {{id: string, doc: Listing, highlight?: {title?: string | null}}} Hit
 * @typedef {{value: string, from: number | null, to: number | null, count: number}} Bucket
 *
 * @typedef {object} Result
 * @property {Hit[]} hits
 * @property {number} total
 * @property {Record<string, Bucket[]>} facets
 * @property {string} [corrected_q]
 * @property {number} took_ms
 */

const RETRY_MS = 500;
const REQUEST_MS = 10_000;
const HEARTBEAT_MS = 1000;

/**
 * Throws an error that a shopper can read. Its `cause` is the status, if there was an answer.
 * @param {string} url
 * @param {object} [body] Makes it a POST.
 * @returns {Promise<any>}
 */
export async function request(url, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  let response, answer;
  try {
    response = await fetch(url, { ...(body && post), signal: AbortSignal.timeout(REQUEST_MS) });
    answer = await response.json();
  } catch {
    throw new Error("The shop cannot be reached. Check your connection.");
  }
  if (!response.ok) throw new Error(answer.detail, { cause: response.status });
  return answer;
}

/** @type {Collection<Listing>} Once `findNodes` is done. */
export let items;
let clockOffset = 0;

/**
 * Learns where the nodes are, however many tries that takes. Nothing can be searched before.
 * @param {(reason: string) => void} onTrouble
 * @returns {Promise<string[]>} Their URLs.
 */
export async function findNodes(onTrouble) {
  for (;;) {
    try {
      const askedAt = Date.now();
      /** @type {{nodes: string[], now_ms: number}} */
      const site = await request("/api/site");
      if (site.nodes.length === 0) throw new Error("The shop is still starting.");
      // The least correction that agrees with the server's answer: none, if we share its clock.
      clockOffset = site.now_ms - Math.min(Math.max(site.now_ms, askedAt), Date.now());
      items = /** @type {Client<{items: Listing}>} */ (new Client({ nodes: site.nodes })).collection("items");
      return site.nodes;
    } catch (error) {
      onTrouble(/** @type {Error} */ (error).message);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

/** The server's time. */
export const now = () => Date.now() + clockOffset;

/**
 * Follows a search: `onResult` gets its result now, and again whenever that changes. The client moves on from a node
 * that fails or falls silent. A hidden page lets go of its connection, since a browser has only a few.
 * @param {Query} query
 * @param {(result: Result, pushed: boolean) => void} onResult `pushed` is false for a connection's first result.
 * @param {(refusal: string | null) => void} onTrouble The last result is stale, until the next. Gets the reason if the
 *   search was refused for good.
 * @returns {() => void} Stops following.
 */
export function follow(query, onResult, onTrouble) {
  let connection = new AbortController();

  async function connect() {
    connection.abort();
    if (document.hidden) return;
    const { signal } = (connection = new AbortController());
    let results = 0;
    const onOutage = () => {
      results = 0;
      if (!signal.aborted) onTrouble(null);
    };
    try {
      for await (const result of items.live({ ...query, heartbeat_ms: HEARTBEAT_MS }, { signal, onOutage })) {
        if (!signal.aborted) onResult(/** @type {Result} */ (result), results++ > 0);
      }
    } catch (error) {
      if (!(error instanceof FreshetError)) throw error;
      onTrouble(error.message);
    }
  }

  document.addEventListener("visibilitychange", connect);
  connect();
  return () => {
    document.removeEventListener("visibilitychange", connect);
    connection.abort();
  };
}
