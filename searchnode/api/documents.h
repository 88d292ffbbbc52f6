#pragma once

#include "searchnode/api/call.h"
#include "searchnode/cluster/column_job.h"

namespace freshet::api {

/// Answers `freshetctl verify` with whole documents of this node's own column.
///
///     POST /internal/documents?generation=ID&collection=NAME[&after_xid=X&timeout_ms=T][&cursor=C]
///
/// Both bodies are frames: a 4-byte big-endian length, then that many bytes. The request has a key in each, or none to
/// ask for a page of all documents. The answer has the next cursor, empty at the end, and then an encoded put in each.
/// Throws `FormatError` for a malformed request.
void serve_documents(cluster::Reactor& reactor, const cluster::Topology& topology, const Call& call);

}  // namespace freshet::api
