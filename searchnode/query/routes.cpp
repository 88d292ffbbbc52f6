#include "searchnode/query/routes.h"

#include <utility>

#include "searchnode/query/answer/inquiries.h"
#include "searchnode/query/request/demands.h"
#include "searchnode/query/request/search_request.h"

namespace freshet::query {
namespace {

constexpr std::array<std::string_view, 4> kDocumentParameters{"fields", "after_xid", "timeout_ms", "max_lag_ms"};
constexpr std::array<std::string_view, 1> kSearchesParameter{"searches"};
constexpr std::array<std::string_view, 1> kCollectionParameter{"collection"};

const std::vector<JsonValue>& searches_of(const Parameters& parameters) {
  const JsonValue* searches = parameters.find("searches");
  if (searches == nullptr || !searches->is_array() || searches->items.empty() ||
      searches->items.size() > kMaxInquiries) {
    throw QueryError("searches must be an array of 1 to " + std::to_string(kMaxInquiries) +
                     R"( objects, as in {"searches": [{"collection": "items", "q": "lamp"}]})");
  }
  return searches->items;
}

}  // namespace

std::unique_ptr<Operation> start_search(const Context& context, std::string_view collection, RequestText request) {
  return refusing("", [&] {
    Access access(context, collection);
    const Parameters parameters(request);
    parameters.allow_only({kSearchParameters, kDemandParameters});
    Demands demands = read_demands(parameters, access.index());
    return operation_of(context, std::move(demands), search_inquiry(std::move(access), parameters));
  });
}

std::unique_ptr<Operation> start_suggest(const Context& context, std::string_view collection, RequestText request) {
  return refusing("", [&] {
    Access access(context, collection);
    const Parameters parameters(request);
    parameters.allow_only({kSuggestParameters, kDemandParameters});
    Demands demands = read_demands(parameters, access.index());
    return operation_of(context, std::move(demands), suggest_inquiry(std::move(access), parameters));
  });
}

std::unique_ptr<Operation> start_document(const Context& context, std::string_view collection, std::string_view id,
                                          RequestText request) {
  return refusing("", [&] {
    const Access access(context, collection);
    const Parameters parameters(request);
    parameters.allow_only({kDocumentParameters});
    const std::optional<Key> key = key_from_id(access.collection().key, id);
    if (!key) {
      fail_no_document(access.collection(), id);
    }
    Demands demands = read_demands(parameters, access.index());
    demands.only_column = column_of(*key, access.columns());
    return operation_of(context, std::move(demands), document_inquiry(access, *key, parameters));
  });
}

std::unique_ptr<Operation> start_multi_search(const Context& context, RequestText request) {
  const Parameters shared(request);
  shared.allow_only({kSearchesParameter, kDemandParameters});
  const Demands defaults = read_demands(shared, 0);
  std::optional<Demands> demands;
  std::vector<InquiryPtr> inquiries;
  for (const JsonValue& search : searches_of(shared)) {
    refusing("searches[" + std::to_string(inquiries.size()) + "]: ", [&] {
      const Parameters parameters("a search", search);
      parameters.allow_only({kCollectionParameter, kSearchParameters, kDemandParameters});
      const std::optional<std::string_view> collection = parameters.filled("collection");
      if (!collection) {
        throw QueryError("collection is missing");
      }
      Access access(context, *collection);
      const Demands own = read_demands(parameters, access.index(), defaults);
      demands = combine(demands.value_or(own), own);
      inquiries.push_back(search_inquiry(std::move(access), parameters));
    });
  }
  return operation_of(context, std::move(*demands), std::move(inquiries));
}

}  // namespace freshet::query
