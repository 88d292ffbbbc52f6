// The columns side by side, each with its replicas.

import { served, servedReplica } from "./api.js";
import { badge, element, figure, fill, several, timeSpan } from "./view.js";

/** @import { Member, NodeStatus, Status } from "./api.js" */
/** @import { Tone } from "./view.js" */

const LAGGING_MS = 5000;

/**
 * @param {Status} status
 * @param {Member<NodeStatus>} node
 * @returns {[Tone, string]}
 */
export function nodeState(status, node) {
  const replica = servedReplica(status, node);
  if (!node.alive) return ["bad", "down"];
  if (!replica?.ready) return ["warn", node.status.column < (served(status)?.columns ?? 0) ? "loading" : "waiting"];
  if ((replica.lag_ms ?? 0) > LAGGING_MS) return ["warn", "lagging"];
  return ["good", "ready"];
}

/**
 * @param {Status} status
 * @param {Member<NodeStatus>} node
 */
function card(status, node) {
  const replica = servedReplica(status, node);
  const figures = {
    Lag: timeSpan(node.alive ? replica?.lag_ms : null),
    Documents: figure(replica?.documents ?? 0),
    Sequence: figure(replica?.sequence ?? 0),
    Memory: `${figure(node.status.resident_bytes / 1e6)} MB`,
    NAKs: figure(replica?.naks ?? 0),
    Repairs: figure(replica?.repairs ?? 0),
  };
  const list = Object.entries(figures).map(([name, text]) => element("div", element("dt", name), element("dd", text)));
  const source = element(
    "span.quiet",
    node.alive ? (replica?.source ?? "") : `last heard ${timeSpan(node.age_ms)} ago`,
  );
  const [tone, state] = nodeState(status, node);
  const made = element("article.panel.node", element("h4", element("code", node.address), source, badge(tone, state)));
  made.append(element("dl", ...list));
  if (node.alive && replica?.note) made.append(element("p.warn", replica.note));
  made.dataset.state = state;
  return made;
}

/** @param {Status} status */
export function showGrid(status) {
  const count = Math.max(
    0,
    ...status.generations.map(({ columns }) => columns),
    ...status.nodes.map((node) => node.status.column + 1),
  );
  const nodes = [...status.nodes].sort((a, b) => a.address.localeCompare(b.address, "en", { numeric: true }));
  const columns = Array.from({ length: count }, (_, column) => {
    const cards = nodes.filter((node) => node.status.column === column).map((node) => card(status, node));
    if (!cards.length) cards.push(element("p.panel.empty", "No node holds this column."));
    return element("div", element("h3.quiet", `Column ${column}`), ...cards);
  });
  fill("grid", ...columns);
  fill("layout", `${figure(nodes.filter(({ alive }) => alive).length)} up, in ${several(count, "column")}`);
}
