#include "searchnode/instantsearch/instantsearch.h"

#include <utility>

#include "searchnode/instantsearch/index_inquiry.h"
#include "searchnode/query/request/demands.h"

namespace freshet::instantsearch {
namespace {

using query::Parameters;
using query::QueryError;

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

/// Adds what the request demands to `demands`.
query::InquiryPtr start_inquiry(const query::Context& context, std::string_view index,
                                std::optional<std::string_view> facet, const Parameters& parameters,
                                std::optional<query::Demands>& demands) {
  query::Access access(context, split_index_name(index).collection);
  IndexRequest request = read_index_request(access, index, facet, parameters);
  const query::Demands own = query::read_demands(parameters, access.index());
  demands = combine(demands.value_or(own), own);
  return index_inquiry(std::move(access), std::move(request));
}

std::unique_ptr<query::Operation> start_alone(const query::Context& context, std::string_view index,
                                              std::optional<std::string_view> facet, std::string_view body) {
  return query::refusing("", [&] {
    std::optional<query::Demands> demands;
    query::InquiryPtr inquiry = start_inquiry(context, index, facet, unpacked(Parameters({.body = body})), demands);
    return operation_of(context, std::move(*demands), std::move(inquiry));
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

std::unique_ptr<query::Operation> start_queries(const query::Context& context, std::string_view body) {
  static constexpr std::array<std::string_view, 4> kOuter{"requests", "strategy", "apiKey", "appId"};
  const Parameters outer({.body = body});
  outer.allow_only({kOuter});
  outer.choice("strategy", {"none"});
  const JsonValue* requests = outer.find("requests");
  if (requests == nullptr || !requests->is_array() || requests->items.size() > query::kMaxInquiries) {
    throw QueryError("requests must be an array of at most " + std::to_string(query::kMaxInquiries) + " objects");
  }
  std::optional<query::Demands> demands;
  std::vector<query::InquiryPtr> inquiries;
  for (const JsonValue& request : requests->items) {
    query::refusing("requests[" + std::to_string(inquiries.size()) + "]: ", [&] {
      const Parameters parameters = unpacked({"a request", request});
      const bool among_values = parameters.choice("type", {"default", "facet"}) == 1;
      const auto facet = among_values ? std::optional(required_text(parameters, "facet")) : std::nullopt;
      inquiries.push_back(start_inquiry(context, required_text(parameters, "indexName"), facet, parameters, demands));
    });
  }
  return operation_of(context, demands.value_or(query::Demands{}), std::move(inquiries));
}

std::unique_ptr<query::Operation> start_query(const query::Context& context, std::string_view index,
                                              std::string_view body) {
  return start_alone(context, index, std::nullopt, body);
}

std::unique_ptr<query::Operation> start_facet_query(const query::Context& context, std::string_view index,
                                                    std::string_view facet, std::string_view body) {
  return start_alone(context, index, facet, body);
}

std::string error_body(int status, std::string_view detail) {
  std::string body;
  JsonWriter json(body);
  json.begin_object().key("type").string("about:blank").key("status").integer(status);
  json.key("detail").string(detail).key("message").string(detail).end_object();
  return body;
}

}  // namespace freshet::instantsearch
