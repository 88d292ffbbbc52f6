#pragma once

#include <memory>
#include <string_view>

#include "searchnode/coordinate/operation.h"
#include "searchnode/query/query_error.h"

namespace freshet::api {

inline constexpr std::string_view kHeartbeatParameter = "heartbeat_ms";

// Each of these reads and checks a request, or throws `QueryError`. The operation keeps none of the views. `collection`
// and `id` are already percent-decoded.

std::unique_ptr<coordinate::Operation> start_search(const parse::RequestContext& context, std::string_view collection,
                                                    parse::RequestText request);
/// The same, beside which a request may have `kHeartbeatParameter`.
std::unique_ptr<coordinate::Operation> start_live_search(const parse::RequestContext& context,
                                                         std::string_view collection, parse::RequestText request);
std::unique_ptr<coordinate::Operation> start_suggest(const parse::RequestContext& context, std::string_view collection,
                                                     parse::RequestText request);
std::unique_ptr<coordinate::Operation> start_document(const parse::RequestContext& context, std::string_view collection,
                                                      std::string_view id, parse::RequestText request);
/// `{"searches": [{"collection": "items", "q": "lamp"}, …]}` gives `{"results": […]}`.
std::unique_ptr<coordinate::Operation> start_multi_search(const parse::RequestContext& context,
                                                          parse::RequestText request);

}  // namespace freshet::api
