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
/** A node that says nothing for this long is frozen or cut off. */
const SILENCE_MS = 5000;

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

/** @type {string[]} */
let nodes = [];
let nodeIndex = 0;
let clockOffset = 0;

/**
 * Learns where the nodes are, however many tries that takes. Nothing can be searched before.
 * @param {(reason: string) => void} onTrouble
 */
export async function findNodes(onTrouble) {
  while (nodes.length === 0) {
    try {
      const askedAt = Date.now();
      /** @type {{nodes: string[], now_ms: number}} */
      const site = await request("/api/site");
      if (site.nodes.length === 0) throw new Error("The shop is still starting.");
      // The least correction that agrees with the server's answer: none, if we share its clock.
      clockOffset = site.now_ms - Math.min(Math.max(site.now_ms, askedAt), Date.now());
      nodes = site.nodes;
      nodeIndex = Math.floor(Math.random() * nodes.length);
    } catch (error) {
      onTrouble(/** @type {Error} */ (error).message);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

/** The server's time. */
export const now = () => Date.now() + clockOffset;
export const nodeUrl = () => nodes[nodeIndex];

/**
 * @param {"search" | "suggest" | "live"} route
 * @param {URLSearchParams | Record<string, string>} parameters
 */
export const itemsUrl = (route, parameters) =>
  `${nodeUrl()}/v1/collections/items/${route}?${new URLSearchParams(parameters)}`;

/**
 * Follows a search: `onResult` gets its result now, and again whenever that changes. If the node fails or falls silent,
 * the next one takes over. A hidden page lets go of its connection, since a browser has only a few.
 * @param {URLSearchParams | Record<string, string>} parameters
 * @param {(result: Result, pushed: boolean) => void} onResult `pushed` is false for a connection's first result.
 * @param {(refusal: string | null) => void} onTrouble The last result is stale, until the next. Gets the reason if the
 *   search was refused for good.
 * @returns {() => void} Stops following.
 */
export function follow(parameters, onResult, onTrouble) {
  /** @type {EventSource | undefined} */
  let source;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;

  function disconnect() {
    clearTimeout(timer);
    source?.close();
    source = undefined;
  }

  function connect() {
    disconnect();
    if (document.hidden) return;
    const node = nodeIndex;
    const search = itemsUrl("search", parameters);
    const own = (source = new EventSource(`${itemsUrl("live", parameters)}&heartbeat_ms=${HEARTBEAT_MS}`));
    let results = 0;

    function moveOn() {
      disconnect();
      onTrouble(null);
      if (nodeIndex === node) nodeIndex = (node + 1) % nodes.length;
      timer = setTimeout(connect, RETRY_MS);
    }
    function expectMore() {
      clearTimeout(timer);
      timer = setTimeout(moveOn, SILENCE_MS);
    }

    expectMore();
    for (const name of ["result", "problem", "heartbeat"]) own.addEventListener(name, expectMore);
    own.addEventListener("result", (event) => onResult(JSON.parse(event.data), results++ > 0));
    own.addEventListener("problem", () => onTrouble(null));
    own.onerror = async () => {
      own.close();
      // An EventSource hides why it failed; the same search, asked plainly, tells.
      const failure = await request(search).catch((error) => error);
      if (source !== own) return;
      if (failure.cause !== 400) return moveOn();
      disconnect();
      onTrouble(failure.message);
    };
  }

  document.addEventListener("visibilitychange", connect);
  connect();
  return () => {
    document.removeEventListener("visibilitychange", connect);
    disconnect();
  };
}
