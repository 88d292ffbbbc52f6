#include "searchnode/api/instantsearch/instantsearch.h"

#include <utility>

#include "searchnode/api/instantsearch/index_handler.h"
#include "searchnode/parse/read_options.h"

namespace freshet::api::instantsearch {
namespace {

using parse::Parameters;

/// Version 4 of the client packs a query into one URL-encoded string. Either version takes an object there too.
Parameters unpacked(Parameters parameters) {
  const JsonValue* packed = parameters.find("params");
  if (packed != nullptr && packed->is_object()) {
    JsonValue joined = *packed;
    joined.items.insert(joined.items.end(), parameters.all().begin(), parameters.all().end());
    return {"params", std::move(joined)};
  }
  parameters.add_query_string(std::string(parameters.text("params").value_or("")));
  return parameters;
}

/// Adds what the request demands to `read_options`.
HandlerPtr start_inquiry(const parse::RequestContext& context, std::string_view index,
                         std::optional<std::string_view> facet, const Parameters& parameters,
                         std::optional<parse::ReadOptions>& read_options) {
  parse::ScopedCollection scoped(context, split_index_name(index).collection);
  IndexRequest request = read_index_request(scoped, index, facet, parameters);
  const parse::ReadOptions own = parse::parse_read_options(parameters, scoped.index());
  read_options = combine(read_options.value_or(own), own);
  return index_handler(std::move(scoped), std::move(request));
}

std::unique_ptr<coordinate::Operation> start_alone(const parse::RequestContext& context, std::string_view index,
                                                   std::optional<std::string_view> facet, std::string_view body) {
  return refusing("", [&] {
    std::optional<parse::ReadOptions> read_options;
    HandlerPtr handler = start_inquiry(context, index, facet, unpacked(Parameters({.body = body})), read_options);
    return operation_of(context, std::move(*read_options), std::move(handler));
  });
}

std::string_view required_text(const Parameters& parameters, std::string_view name) {
  const std::optional<std::string_view> text = parameters.filled(name);
  if (!text) {
    throw QueryError(std::string(name) + " is missing");
  }
  return *text;
}

}  // namespace

std::unique_ptr<coordinate::Operation> start_queries(const parse::RequestContext& context, std::string_view body) {
  static constexpr std::array<std::string_view, 4> kOuter{"requests", "strategy", "apiKey", "appId"};
  const Parameters outer({.body = body});
  outer.allow_only({kOuter});
  outer.choice("strategy", {"none"});
  const JsonValue* requests = outer.find("requests");
  if (requests == nullptr || !requests->is_array() || requests->items.size() > kMaxHandlers) {
    throw QueryError("requests must be an array of at most " + std::to_string(kMaxHandlers) + " objects");
  }
  std::optional<parse::ReadOptions> read_options;
  std::vector<HandlerPtr> handlers;
  for (const JsonValue& request : requests->items) {
    refusing("requests[" + std::to_string(handlers.size()) + "]: ", [&] {
      const Parameters parameters = unpacked({"a request", request});
      const bool among_values = parameters.choice("type", {"default", "facet"}) == 1;
      const auto facet = among_values ? std::optional(required_text(parameters, "facet")) : std::nullopt;
      handlers.push_back(
          start_inquiry(context, required_text(parameters, "indexName"), facet, parameters, read_options));
    });
  }
  return operation_of(context, read_options.value_or(parse::ReadOptions{}), std::move(handlers));
}

std::unique_ptr<coordinate::Operation> start_query(const parse::RequestContext& context, std::string_view index,
                                                   std::string_view body) {
  return start_alone(context, index, std::nullopt, body);
}

std::unique_ptr<coordinate::Operation> start_facet_query(const parse::RequestContext& context, std::string_view index,
                                                         std::string_view facet, std::string_view body) {
  return start_alone(context, index, facet, body);
}

std::string error_body(Problem problem, std::string_view detail) {
  std::string body;
  JsonWriter json(body);
  json.begin_object().key("type").string("about:blank").key("status").integer(status_of(problem));
  json.key("code").string(code_of(problem));
  json.key("detail").string(detail).key("message").string(detail).end_object();
  return body;
}

}  // namespace freshet::api::instantsearch
