/** A bigint where a number would lose digits. */
export type Integer = number | bigint;
/** Its digits as a string, or a bigint, where a number would lose some. */
export type Decimal = number | bigint | string;
/** A bigint if it is whole and past 2^53. JSON has no number for infinity. */
export type Float = number | bigint | "Infinity" | "-Infinity";

/** Part of a filter, in which no value can be taken for syntax. */
export interface Filter {
  readonly text: string;
}
export type Scalar = string | number | bigint | boolean | Date | null;
export type FilterValue = Scalar | readonly Scalar[] | Filter;

/** where`seller = ${name} AND brand IN ${brands}` */
export function where(parts: TemplateStringsArray, ...values: FilterValue[]): Filter;
/** A field, or a member of one, whose name a user has chosen. */
export function field(name: string, member?: string): Filter;
export function allOf(filters: readonly Filter[]): Filter;
export function anyOf(filters: readonly Filter[]): Filter;

export interface Freshness {
  after?: "now";
  after_xid?: string;
  max_lag_ms?: number;
  timeout_ms?: number;
}

type List = string | readonly string[];

/** The parameters of a search, under their names in the HTTP API. Those not listed here are passed on too. */
export interface Query extends Freshness {
  q?: string;
  operators?: boolean;
  match?: "all" | "any" | "relax";
  typos?: "fallback" | "always" | "off";
  prefix?: boolean;
  search_fields?: List;
  like?: string;
  boost?: string;

  vector?: readonly number[] | Float32Array | Float64Array;
  vector_field?: string;
  semantic?: number;
  neighbours?: number;
  min_similarity?: number;
  exact?: boolean;
  vector_effort?: number;

  filter?: string | Filter | readonly (string | Filter)[];
  refine?: string | Filter | readonly (string | Filter)[];
  params?: Record<string, Scalar | readonly Scalar[]>;
  include_expired?: boolean;
  rules?: boolean;
  rule_context?: List;

  facets?: List;
  facet_limit?: number;
  facet_query?: List;
  stats?: List;
  aggregates?: List;

  distinct?: boolean;
  group_by?: string;
  group_hits?: number;
  group_stats?: List;
  group_values?: List;

  sort?: List;
  limit?: number;
  offset?: number;
  cursor?: string;
  total?: "exact" | "none";
  fields?: List;
  highlight?: List;
  snippet?: List;

  explain?: boolean;
  why_not?: string;
  analytics?: boolean;
  allow_partial?: boolean;
  [parameter: string]: unknown;
}

/** A part of a score. */
export interface Explanation {
  type: string;
  score?: number;
  details?: Explanation[];
  words?: string;
  idf?: number;
  weight?: number;
  field?: string;
  field_weight?: number;
  term?: string;
  via?: string;
  expression?: string;
  similarity?: number;
  rule?: string;
  effect?: string;
}

export interface WhyNot {
  id: string;
  matches: boolean;
  reasons: { type: string; words?: string; condition?: string; rule?: string; effect?: string }[];
  explain?: Explanation;
}

export interface Hit<Doc> {
  id: string;
  score: number;
  doc: Doc;
  /** In a merged multi-search. */
  collection?: string;
  highlight?: Record<string, string | null>;
  snippet?: Record<string, string | null>;
  explain?: Explanation;
  distance_m?: number | null;
  similarity?: number | null;
  group?: unknown;
  group_count?: number;
  group_hits?: Hit<Doc>[];
  group_stats?: Record<string, { min: unknown; max: unknown }>;
  group_values?: Record<string, unknown[]>;
  [member: string]: unknown;
}

export interface Result<Doc> {
  hits: Hit<Doc>[];
  total: number | null;
  next: string | null;
  facets?: Record<string, { value?: unknown; from?: unknown; to?: unknown; count: number }[]>;
  stats?: Record<string, { min: unknown; max: unknown }>;
  aggregates?: Record<string, Decimal | null>;
  redirect?: string;
  data?: unknown;
  corrected_q?: string;
  corrections?: { from: string; to: string }[];
  dropped?: string[];
  semantic?: { used: boolean; reason?: string };
  why_not?: WhyNot;
  /** Those that fired, with `explain` or `why_not`. */
  rules?: { rule: string; query?: string; context?: string; effects: string[] }[];
  /** For `click`, if the search was counted. */
  query_id?: string;
  partial: boolean;
  as_of: string;
  lag_ms: number;
  took_ms: number;
  [member: string]: unknown;
}

export interface Suggestion {
  text: string;
  count: number;
  popular?: boolean;
}

export interface CallOptions {
  signal?: AbortSignal;
}

export interface LiveOptions extends CallOptions {
  /** Called when results stop coming. The search goes on, and the next result ends the outage. */
  onOutage?: (error: FreshetError) => void;
}

export interface Collection<Doc> {
  search(query?: Query, options?: CallOptions): Promise<Result<Doc>>;
  /** Every hit, page after page. `limit` is the size of a page. */
  hits(query?: Query, options?: CallOptions): AsyncGenerator<Hit<Doc>, void>;
  /** Null if there is none. */
  get(id: string, query?: Freshness & { fields?: readonly string[] }, options?: CallOptions): Promise<Doc | null>;
  suggest(query: Query & { popular?: boolean }, options?: CallOptions): Promise<Suggestion[]>;
  /** Reports a click on a hit, whose position counts from 1 over all pages. False if it was not counted. */
  click(queryId: string, position?: number, options?: CallOptions): Promise<boolean>;
  /** The result, and then each that differs, from whichever node answers. It ends only with a 4xx or the signal. */
  live(query?: Query, options?: LiveOptions): AsyncGenerator<Result<Doc>, void>;
}

export interface ClientOptions {
  /** Such as "http://10.0.0.5:7480"; in a page also a path. */
  nodes: readonly string[];
  /** A key or a token. A function is asked before each request, and so can renew a token. */
  key?: string | (() => string | Promise<string>);
  /** How long to go on after every node has failed once. Default: 5,000. */
  retryMs?: number;
  /** How long past a request's `timeout_ms` a node may stay silent. Default: 1,000. */
  graceMs?: number;
}

/** `Collections` is the type that `freshetctl types` writes. */
export class Client<Collections = Record<string, Record<string, unknown>>> {
  constructor(options: ClientOptions);
  collection<Name extends keyof Collections & string>(name: Name): Collection<Collections[Name]>;
  multiSearch(
    searches: readonly (Query & { collection: keyof Collections & string })[],
    query?: Record<string, unknown>,
    options?: CallOptions,
  ): Promise<{
    results: Result<Collections[keyof Collections]>[];
    /** This and `total` come with `merge`. */
    hits?: Hit<Collections[keyof Collections]>[];
    total?: number | null;
    [member: string]: unknown;
  }>;
}

export class FreshetError extends Error {
  /** A node's, such as "invalid_cursor"; or "unreachable", "bad_answer" or "bad_signature". */
  readonly code: string;
  /** 0 if no node answered. */
  readonly status: number;
  readonly retryAfterMs: number;
}

export interface TokenClaims {
  /** In seconds. */
  expiresIn: number;
  filter?: string | Filter;
  collections?: readonly string[];
  fields?: readonly string[];
  audience?: string;
}

/** A token that narrows the key with this secret. Sign it on a server. */
export function signToken(secret: string, claims: TokenClaims): Promise<string>;

export interface Event {
  id: string;
  name: string;
  key: string | null;
  /** For `after_xid`. */
  xid: string;
  created_at: string;
  /** Absent from a webhook with `stable_body`. */
  attempt?: number;
  row?: Record<string, unknown> | null;
}

/** The event, if `body` is exactly what a worker signed with one of the secrets in the last five minutes. */
export function verifyWebhook(
  secrets: string | readonly string[],
  headers: Headers | Record<string, string | string[] | undefined>,
  body: string | Uint8Array,
): Promise<Event>;

/** A client or a pool of node-postgres, outside any transaction. */
export interface Database {
  query(text: string, values: unknown[]): Promise<{ rows: any[] }>;
}

export interface ConsumeOptions extends CallOptions {
  /** Events to take at once. Default: 10. */
  batch?: number;
  /** A handler has at least two thirds of this before its event may go to another. Default: 30,000. */
  leaseMs?: number;
  /** The pause when the queue is empty. Default: 200. */
  pollMs?: number;
}

/** Hands a consumer's events to `handle` until the signal. If that throws, the event is retried later. */
export function consume(
  database: Database,
  consumer: string,
  handle: (event: Event) => unknown,
  options?: ConsumeOptions,
): Promise<void>;
