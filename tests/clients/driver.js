// Makes the calls that test_clients.py asks for, a line of JSON each, with the installed TypeScript client.

import { createInterface } from "node:readline";
import { Client, allOf, anyOf, consume, field, signToken, verifyWebhook, where } from "freshet";
import pg from "pg";

const TAGS = {
  $int: (digits) => BigInt(digits),
  $floats: (numbers) => new Float32Array(numbers),
  $time: (text) => new Date(text),
  $field: (names) => field(...names),
  $all: allOf,
  $any: anyOf,
  $where([template, ...values]) {
    const parts = template.split("{}");
    return where(Object.assign(parts, { raw: parts }), ...values);
  },
};

function revive(_, value) {
  const [tag] = Object.keys(value ?? {});
  return Object.hasOwn(TAGS, tag) ? TAGS[tag](value[tag]) : value;
}

let client, stream, outages;
const calls = {
  connect({ nodes, key, renew, retry_s }) {
    const renewed = () => signToken(key, { expiresIn: renew });
    client = new Client({ nodes, key: renew ? renewed : key, retryMs: 1000 * retry_s });
  },
  search: ({ name, ...query }) => client.collection(name).search(query),
  suggest: ({ name, ...query }) => client.collection(name).suggest(query),
  click: ({ name, query_id, position }) => client.collection(name).click(query_id, position),
  get: ({ name, id, ...query }) => client.collection(name).get(id, query),
  multi_search: ({ searches, ...query }) => client.multiSearch(searches, query),
  async hits({ name, ...query }) {
    const ids = [];
    for await (const hit of client.collection(name).hits(query)) ids.push(hit.id);
    return ids;
  },
  follow({ name, ...query }) {
    outages = [];
    stream = client.collection(name).live(query, { onOutage: (error) => outages.push(error.code) });
  },
  next: async () => (await stream.next()).value,
  async unfollow() {
    await stream.return();
    return outages;
  },
  sign: ({ secret, expires_in, ...claims }) => signToken(secret, { expiresIn: expires_in, ...claims }),
  verify: ({ secrets, headers, body }) => verifyWebhook(secrets, headers, Buffer.from(body)),
  async consume({ url, consumer, count, lease_s, work_s }) {
    const { dbname, ...server } = Object.fromEntries(url.split(" ").map((setting) => setting.split("=")));
    const [database, done, seen] = [new pg.Pool({ ...server, database: dbname }), new AbortController(), []];
    async function handle(event) {
      if (seen.push(event) === count) done.abort();
      await new Promise((resolve) => setTimeout(resolve, 1000 * work_s));
      if (event.key === "bad") throw new Error("out of \0 stamps");
    }
    await consume(database, consumer, handle, { signal: done.signal, leaseMs: 1000 * lease_s, pollMs: 10 });
    await database.end();
    return seen;
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  let reply;
  try {
    const [call, options] = JSON.parse(line, revive);
    reply = { value: (await calls[call](options)) ?? null };
  } catch (error) {
    reply = { code: error.code ?? error.name, status: error.status, detail: error.message };
  }
  console.log(JSON.stringify(reply, (_, value) => (typeof value === "bigint" ? String(value) : value)));
}
process.exit();
