// The columns side by side, each with its replicas.

import { isHeard, servedReplica } from "./api.js";
import { element, figure, fill, several, stateBadge, timeSpan } from "./view.js";

/** @import { Member, NodeStatus, Status } from "./api.js" */

/**
 * @param {Status} status
 * @param {Member<NodeStatus>} node
 */
function card(status, node) {
  const replica = servedReplica(status, node);
  const figures = {
    Lag: timeSpan(isHeard(node) ? replica?.lag_ms : null),
    Documents: figure(replica?.documents ?? 0),
    Sequence: figure(replica?.sequence ?? 0),
    Memory: `${figure(node.status.resident_bytes / 1e6)} MB`,
    NAKs: figure(replica?.naks ?? 0),
    Repairs: figure(replica?.repairs ?? 0),
  };
  const list = Object.entries(figures).map(([name, text]) => element("div", element("dt", name), element("dd", text)));
  const source = element(
    "span.quiet",
    isHeard(node) ? (replica?.source ?? "") : `last heard ${timeSpan(node.age_ms + (status.members_age_ms ?? 0))} ago`,
  );
  const made = element(
    "article.panel.node",
    element("h4", element("code", node.address), source, stateBadge(node.state)),
  );
  made.append(element("dl", ...list));
  const note = node.status.problem ?? replica?.note;
  if (isHeard(node) && note) made.append(element("p.warn", note));
  made.dataset.state = node.state;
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
  fill("layout", `${figure(nodes.filter(isHeard).length)} up, in ${several(count, "column")}`);
}
