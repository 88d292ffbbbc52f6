import { FreshetError, problemOf } from "./error.js";
import { sleep } from "./sleep.js";

/** @import * as api from "./index.d.ts" */

const AVOID_MS = 10_000;
const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;

/**
 * @typedef {object} Call
 * @property {string} path
 * @property {string} [body] without one, it is a GET
 * @property {number} silenceMs the longest that a node may send nothing
 * @property {AbortSignal} [signal]
 */

/** Spreads calls over the nodes, and tries those that have just failed last. */
export class Nodes {
  #options;
  #nodes;
  #turn;

  /** @param {api.ClientOptions} options */
  constructor(options) {
    const { nodes } = options;
    if (!Array.isArray(nodes) || nodes.length === 0 || !nodes.every((url) => /^(https?:\/)?\//.test(url))) {
      throw new TypeError('nodes must be a list of URLs, such as ["http://10.0.0.5:7480"]');
    }
    this.#options = options;
    this.#nodes = nodes.map((url) => ({ url: url.replace(/\/+$/, ""), avoidUntil: 0 }));
    this.#turn = Math.floor(Math.random() * this.#nodes.length);
  }

  /**
   * Gives each node to try in turn, and pauses when all have failed. The caller reports each failure, and stops asking
   * when it has its answer. Throws the last failure once a pause would end after `retryMs`.
   * @param {number} retryMs
   * @param {AbortSignal} [signal]
   */
  async *attempts(retryMs, signal) {
    let giveUpAt;
    for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
      /** @type {FreshetError[]} */
      const failures = [];
      for (const node of this.#inOrder()) {
        signal?.throwIfAborted();
        yield {
          url: node.url,
          /** @param {FreshetError} error */
          failed(error) {
            failures.push(error);
            node.avoidUntil = performance.now() + Math.max(AVOID_MS, error.retryAfterMs);
          },
        };
      }
      const waitMs = Math.max(pauseMs * (1 - Math.random() / 2), ...failures.map((error) => error.retryAfterMs));
      giveUpAt ??= performance.now() + retryMs;
      // What a node has said tells more than that another is down.
      if (performance.now() + waitMs > giveUpAt) throw failures.find((error) => error.status) ?? failures[0];
      await sleep(waitMs, signal);
    }
  }

  /**
   * The pieces of a successful answer's body. Throws a FreshetError, or the signal's reason.
   * @param {string} url
   * @param {Call} call
   */
  async *send(url, { path, body, silenceMs, signal }) {
    const { key } = this.#options;
    const credential = typeof key === "function" ? await key() : key;
    const headers = new Headers(credential ? { Authorization: `Bearer ${credential}` } : {});
    if (body) headers.set("Content-Type", "application/json");
    const connection = new AbortController();
    const close = () => connection.abort();
    /** @type {<T>(step: Promise<T>) => Promise<T>} */
    const inTime = async (step) => {
      const timer = setTimeout(close, silenceMs);
      try {
        return await step;
      } catch (cause) {
        signal?.throwIfAborted();
        const why = connection.signal.aborted ? `was silent for ${silenceMs} ms` : "cannot be reached";
        throw new FreshetError("unreachable", `${url} ${why}`, { cause });
      } finally {
        clearTimeout(timer);
      }
    };
    signal?.throwIfAborted();
    signal?.addEventListener("abort", close);
    try {
      const method = body ? "POST" : "GET";
      const response = await inTime(fetch(url + path, { method, headers, body, signal: connection.signal }));
      if (!response.ok || !response.body) throw problemOf(await inTime(response.text()), response);
      const reader = response.body.getReader();
      const decoder = new TextDecoder();
      for (let piece; !(piece = await inTime(reader.read())).done;) {
        yield decoder.decode(piece.value, { stream: true });
      }
    } finally {
      signal?.removeEventListener("abort", close);
      close();
    }
  }

  #inOrder() {
    const now = performance.now();
    const sound = this.#nodes.filter((node) => node.avoidUntil <= now);
    const avoided = this.#nodes.filter((node) => node.avoidUntil > now).sort((a, b) => a.avoidUntil - b.avoidUntil);
    const first = this.#turn++ % (sound.length || 1);
    return [...sound.slice(first), ...sound.slice(0, first), ...avoided];
  }
}
