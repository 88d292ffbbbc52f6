import { sleep } from "./sleep.js";

/** @import * as api from "./index.d.ts" */

const RECEIVE = `select receipt::text, id::text, name, key, xid::text, attempt,
  to_json(created_at) #>> '{}' as created_at from freshet.receive($1, $2, $3)`;
const RENEW = "select receipt::text from unnest($1::uuid[]) receipt where freshet.renew(receipt, $2)";

/** @type {typeof api.consume} */
export async function consume(database, consumer, handle, { batch = 10, leaseMs = 30_000, pollMs = 200, signal } = {}) {
  const lease = `${leaseMs} ms`;
  while (!signal?.aborted) {
    let leasedAt = performance.now();
    let { rows: held } = await database.query(RECEIVE, [consumer, batch, lease]);
    if (held.length === 0) await sleep(pollMs, signal);
    while (held.length > 0) {
      const { receipt, ...event } = held.shift();
      let failure = null;
      try {
        await handle(event);
      } catch (error) {
        failure = String(error).replaceAll("\0", " ");
      }
      if (failure === null) await database.query("select freshet.ack($1)", [receipt]);
      else await database.query("select freshet.nack($1, $2)", [receipt, failure]);

      if (held.length > 0 && performance.now() - leasedAt > leaseMs / 3) {
        leasedAt = performance.now();
        const { rows: kept } = await database.query(RENEW, [held.map((row) => row.receipt), lease]);
        held = held.filter((row) => kept.some(({ receipt }) => receipt === row.receipt));
      }
    }
  }
}
