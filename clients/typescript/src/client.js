import { FreshetError, problemOf } from "./error.js";
import { parse, stringify } from "./json.js";
import { Nodes } from "./nodes.js";

/** @import * as api from "./index.d.ts" */

const NODE_TIMEOUT_MS = 2000;
const HEARTBEAT_MS = 5000;

/**
 * A node's own 504 has used up the time that the request allowed.
 * @param {FreshetError} error
 */
const anotherMayAnswer = ({ status, code }) =>
  [0, 429, 502, 503].includes(status) || (status === 504 && code === "bad_answer");

/**
 * The names and data of server-sent events.
 * @param {AsyncIterable<string>} pieces
 */
async function* serverSentEvents(pieces) {
  let [rest, name, data] = ["", "", ""];
  for await (const piece of pieces) {
    const lines = piece.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    for (const line of lines) {
      if (line.startsWith("event:")) name = line.slice(6).trim();
      if (line.startsWith("data:")) data += line.slice(5);
      if (line === "") {
        yield { name, data };
        name = data = "";
      }
    }
  }
}

/** @implements {Pick<api.Client<any>, "collection" | "multiSearch">} */
export class Client {
  #nodes;
  #retryMs;
  #graceMs;

  /** @param {api.ClientOptions} options */
  constructor(options) {
    this.#nodes = new Nodes(options);
    this.#retryMs = options.retryMs ?? 5000;
    this.#graceMs = options.graceMs ?? 1000;
  }

  /**
   * @param {string} name
   * @returns {api.Collection<any>}
   */
  collection(name) {
    const base = `/v1/collections/${encodeURIComponent(name)}`;
    /** @type {api.Collection<any>["search"]} */
    const search = (query = {}, options) => this.#call(`${base}/search`, stringify(query), [query], options);
    return {
      search,
      async *hits(query = {}, options) {
        /** @type {api.Query} */
        let page = { limit: 1000, total: "none", ...query };
        for (;;) {
          const { hits, next } = await search(page, options);
          yield* hits;
          if (!next) return;
          page = { ...page, offset: undefined, cursor: next };
        }
      },
      get: async (id, query = {}, options) => {
        // fetch would resolve these in a path. If the key is no text, a filter refuses them.
        if (/^\.{0,2}$/.test(id)) {
          const found = await search({ ...query, filter: `_id = '${id}'`, include_expired: true }, options).catch(
            (error) => (error.code === "invalid_parameter" ? null : Promise.reject(error)),
          );
          return found?.hits[0]?.doc ?? null;
        }
        const given = Object.entries(query).filter(([, value]) => value !== undefined);
        const parameters = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
        try {
          const path = `${base}/docs/${encodeURIComponent(id)}?${parameters}`;
          return (await this.#call(path, undefined, [query], options)).doc;
        } catch (error) {
          if (error instanceof FreshetError && error.code === "unknown_document") return null;
          throw error;
        }
      },
      suggest: async (query, options) =>
        (await this.#call(`${base}/suggest`, stringify(query), [query], options)).suggestions,
      click: async (query_id, position, options) =>
        (await this.#call(`${base}/clicks`, stringify({ query_id, position }), [], options)).counted,
      live: (query = {}, options = {}) => this.#follow(`${base}/live`, query, options),
    };
  }

  /** @type {api.Client<any>["multiSearch"]} */
  multiSearch(searches, query = {}, options) {
    return this.#call("/v1/multi-search", stringify({ ...query, searches }), [query, ...searches], options);
  }

  /** @param {readonly api.Freshness[]} queries */
  #patienceMs(queries) {
    const timeouts = queries.flatMap((query) => query.timeout_ms ?? []);
    return (timeouts.length > 0 ? Math.max(...timeouts) : NODE_TIMEOUT_MS) + this.#graceMs;
  }

  /**
   * @param {string} path
   * @param {string | undefined} body
   * @param {readonly api.Freshness[]} queries
   * @param {api.CallOptions} [options]
   */
  async #call(path, body, queries, { signal } = {}) {
    const call = { path, body, silenceMs: this.#patienceMs(queries), signal };
    for await (const attempt of this.#nodes.attempts(this.#retryMs, signal)) {
      let text = "";
      try {
        for await (const piece of this.#nodes.send(attempt.url, call)) text += piece;
      } catch (error) {
        if (!(error instanceof FreshetError) || !anotherMayAnswer(error)) throw error;
        attempt.failed(error);
        continue;
      }
      try {
        return parse(text);
      } catch {
        attempt.failed(new FreshetError("bad_answer", `${attempt.url} sent no JSON: ${text.slice(0, 200)}`));
      }
    }
  }

  /**
   * @param {string} path
   * @param {api.Query} query
   * @param {api.LiveOptions} options
   */
  async *#follow(path, query, { signal, onOutage }) {
    const heartbeatMs = Math.max(1000, Number(query.heartbeat_ms ?? HEARTBEAT_MS));
    const silenceMs = Math.max(2 * heartbeatMs + this.#graceMs, this.#patienceMs([query]));
    const call = { path, body: stringify({ ...query, heartbeat_ms: heartbeatMs }), silenceMs, signal };
    try {
      for await (const attempt of this.#nodes.attempts(Infinity, signal)) {
        let outage = new FreshetError("unreachable", `${attempt.url} ended the stream`);
        try {
          for await (const { name, data } of serverSentEvents(this.#nodes.send(attempt.url, call))) {
            if (name === "result") yield parse(data);
            if (name !== "problem") continue;
            // If it is the request's fault, the next node will refuse it. A token may have been renewed by then.
            outage = problemOf(data);
            break;
          }
        } catch (error) {
          if (!(error instanceof FreshetError) || !(anotherMayAnswer(error) || error.status >= 500)) throw error;
          outage = error;
        }
        attempt.failed(outage);
        onOutage?.(outage);
      }
    } catch (error) {
      if (!signal?.aborted) throw error;
    }
  }
}
