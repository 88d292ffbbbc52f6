// Requests to the node that served this page, and the shape of its /v1/status.

/**
 * @typedef {object} Replica What a node holds of one generation.
 * @property {string} generation
 * @property {boolean} ready
 * @property {number} sequence
 * @property {number} documents
 * @property {number | null} lag_ms
 * @property {string} source
 * @property {string} [note]
 * @property {number} naks
 * @property {number} repairs
 * @property {{collection: string, reason: string, lag_ms?: number}[]} stalls
 *
 * @typedef {object} NodeStatus
 * @property {number} column
 * @property {string | null} problem
 * @property {number} requests
 * @property {number} resident_bytes
 * @property {Replica[]} replicas
 *
 * @typedef {object} Feed What a feeder does for one collection.
 * @property {string} generation
 * @property {string} name
 * @property {string | null} stall
 * @property {boolean} scanning
 * @property {number} scanned_rows
 * @property {number} backlog
 * @property {number} set_aside
 *
 * @typedef {object} Audit
 * @property {{name: string, checked: number, drifted: number, examples: {id: string, what: string}[]}[]} [collections]
 * @property {{collection: string, id: string, problem: string}[]} [set_aside] A sample.
 *
 * @typedef {object} FeederStatus
 * @property {string} state
 * @property {string | null} problem
 * @property {number} updates
 * @property {number} naks
 * @property {number} repairs
 * @property {Feed[]} [collections]
 * @property {Audit} [audit]
 *
 * @typedef {object} Consumer
 * @property {string} name
 * @property {string} kind
 * @property {number} queued
 * @property {number} retrying
 * @property {number | null} oldest_age_s
 * @property {number} dead
 *
 * @typedef {{name: string, schedule: string | null, state: string | null, last_success_at: string | null}} Job
 * @typedef {{consumer: string, name: string, key: string | null, error: string | null}} DeadLetter
 * @typedef {Record<"searches" | "set_aside" | "raised" | "held_back" | "lag_s", number>} AlertCounts
 * @typedef {AlertCounts & {name: string, waits_for: string | null}} Alert
 * @typedef {{consumers?: Consumer[], jobs?: Job[], alerts?: Alert[], dead_letters?: DeadLetter[]}} WorkerStatus
 *
 * @typedef {{severity: "degraded" | "critical", detail: string}} Problem
 *
 * @typedef {{name: string, fields: {name: string, type: string}[]}} Collection
 * @typedef {{id: string, state: string, columns: number, collections: Collection[]}} Generation
 *
 * @typedef {object} Status
 * @property {string} version
 * @property {{problems: Problem[]}} health
 * @property {number | null} members_age_ms
 * @property {Generation[]} generations
 * @property {Member<NodeStatus>[]} nodes
 * @property {Member<FeederStatus>[]} feeders
 * @property {Member<WorkerStatus>[]} workers
 */

/**
 * @template Own
 * @typedef {{name: string, address: string, alive: boolean, state: string, age_ms: number, status: Own}} Member
 */

const TIMEOUT_MS = 5000;

export const hasKey = () => "freshetKey" in sessionStorage;

/** @param {string} [secret] Without one, the key is forgotten. */
export function setKey(secret) {
  if (secret) sessionStorage.freshetKey = secret;
  else delete sessionStorage.freshetKey;
}

/**
 * @param {string | URL} url
 * @param {number} [timeoutMs]
 */
export function get(url, timeoutMs = TIMEOUT_MS) {
  const headers = hasKey() ? { Authorization: `Bearer ${sessionStorage.freshetKey}` } : undefined;
  return fetch(url, { headers, cache: "no-store", signal: AbortSignal.timeout(timeoutMs) });
}

/**
 * The generation that searches use or, during the first scan, will use.
 * @param {Status} status
 * @returns {Generation | undefined}
 */
export const served = ({ generations }) => generations.find(({ state }) => state === "current") ?? generations[0];

/**
 * @param {Status} status
 * @param {Member<NodeStatus>} node
 */
export const servedReplica = (status, node) =>
  node.status.replicas.find(({ generation }) => generation === served(status)?.id);

/** @param {Status} status */
export const activeFeeder = ({ feeders }) => feeders.find(({ state }) => state === "active");

/**
 * Whether what the member last said is true now. Without the search DB, a node knows that only of itself.
 * @param {Member<unknown>} member
 */
export const isHeard = ({ alive, state }) => alive && state !== "unknown";
