#pragma once

#include <string>

#include "searchnode/cluster/topology.h"

namespace freshet::api {

/// `openapi.json`, with a schema for the documents of each served collection, as far as `scope` shows them. A null
/// scope shows all.
std::string openapi_document(const cluster::Topology& topology, const parse::Scope* scope);

}  // namespace freshet::api
