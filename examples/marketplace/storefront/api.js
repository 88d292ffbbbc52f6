// Reads go to a Freshet node, and writes to the shop's own back end.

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
 * @typedef {{id: string, doc: Listing, highlight?: {title?: string}}} Hit
 * @typedef {{value: string, from: number | null, to: number | null, count: number}} Bucket
 * @typedef {{hits: Hit[], total: number, facets: Record<string, Bucket[]>, took_ms: number}} Result
 */

const RETRY_MS = 500;

/**
 * @param {string} url
 * @param {object} [body] Makes it a POST.
 * @returns {Promise<any>}
 */
export async function request(url, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(url, body ? post : {});
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail, { cause: response.status });
  return answer;
}

const askedAt = Date.now();
/** @type {{nodes: string[], now_ms: number}} */
const site = await request("/api/site");
// The least correction that agrees with the server's answer: none, if we share its clock.
const clockOffset = site.now_ms - Math.min(Math.max(site.now_ms, askedAt), Date.now());
let nodeIndex = Math.floor(Math.random() * site.nodes.length);

/** The server's time. */
export const now = () => Date.now() + clockOffset;
export const nodeUrl = () => site.nodes[nodeIndex % site.nodes.length];

/** Each window is a bidder of its own. */
export const bidder = (sessionStorage.bidder ??= String(Math.floor(1e9 + Math.random() * 1e9)));

/**
 * @param {"search" | "suggest" | "live"} route
 * @param {URLSearchParams | Record<string, string>} parameters
 */
export const itemsUrl = (route, parameters) =>
  `${nodeUrl()}/v1/collections/items/${route}?${new URLSearchParams(parameters)}`;

/**
 * Follows a search: `onResult` gets its result now, and again whenever that changes. If the node fails, the next one
 * takes over. A hidden page lets go of its connection, since a browser has only a few.
 * @param {URLSearchParams | Record<string, string>} parameters
 * @param {(result: Result, pushed: boolean) => void} onResult `pushed` is false for a connection's first result.
 * @param {(refusal: string | null) => void} onTrouble Gets the reason if the search was refused for good.
 * @returns {() => void} Stops following.
 */
export function follow(parameters, onResult, onTrouble) {
  /** @type {EventSource | undefined} */
  let source;

  function disconnect() {
    source?.close();
    source = undefined;
  }

  function connect() {
    disconnect();
    if (document.hidden) return;
    const own = (source = new EventSource(itemsUrl("live", parameters)));
    let results = 0;
    own.addEventListener("result", (event) => onResult(JSON.parse(event.data), results++ > 0));
    own.addEventListener("problem", () => onTrouble(null));
    own.onerror = async () => {
      own.close();
      // An EventSource hides why it failed; the same search, asked plainly, tells.
      const failure = await request(itemsUrl("search", parameters)).catch((error) => error);
      if (source !== own) return;
      if (failure.cause === 400) return onTrouble(failure.message);
      onTrouble(null);
      nodeIndex++;
      setTimeout(() => source === own && connect(), RETRY_MS);
    };
  }

  document.addEventListener("visibilitychange", connect);
  connect();
  return () => {
    document.removeEventListener("visibilitychange", connect);
    disconnect();
  };
}
