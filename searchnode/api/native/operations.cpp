#include "searchnode/api/native/operations.h"

#include <utility>

#include "common/schema/placement.h"
#include "searchnode/api/native/handlers.h"
#include "searchnode/api/native/merged_ranking.h"
#include "searchnode/parse/read_options.h"
#include "searchnode/parse/search_request.h"

namespace freshet::api {
namespace {

constexpr std::array<std::string_view, 5> kDocumentParameters{"fields", "after", "after_xid", "timeout_ms",
                                                              "max_lag_ms"};
constexpr std::array<std::string_view, 2> kSearchesParameters{"searches", "merge"};
constexpr std::array<std::string_view, 2> kMergeParameters{"limit", "offset"};
constexpr std::array<std::string_view, 1> kCollectionParameter{"collection"};

const std::vector<JsonValue>& searches_of(const parse::Parameters& parameters) {
  const JsonValue* searches = parameters.find("searches");
  if (searches == nullptr || !searches->is_array() || searches->items.empty() ||
      searches->items.size() > kMaxHandlers) {
    throw QueryError("searches must be an array of 1 to " + std::to_string(kMaxHandlers) +
                     R"( objects, as in {"searches": [{"collection": "items", "q": "lamp"}]})");
  }
  return searches->items;
}

std::unique_ptr<coordinate::Operation> start_search_with(std::span<const std::string_view> others,
                                                         const parse::RequestContext& context,
                                                         std::string_view collection, parse::RequestText request) {
  return refusing("", [&] {
    parse::ScopedCollection scoped(context, collection);
    const parse::Parameters parameters(request);
    parameters.allow_only({parse::kSearchParameters, parse::kReadOptionParameters, others});
    parse::ReadOptions read_options = parse_read_options(parameters, scoped.index());
    return operation_of(context, std::move(read_options), search_handler(std::move(scoped), parameters));
  });
}

}  // namespace

std::unique_ptr<coordinate::Operation> start_search(const parse::RequestContext& context, std::string_view collection,
                                                    parse::RequestText request) {
  return start_search_with({}, context, collection, request);
}

std::unique_ptr<coordinate::Operation> start_live_search(const parse::RequestContext& context,
                                                         std::string_view collection, parse::RequestText request) {
  return start_search_with({&kHeartbeatParameter, 1}, context, collection, request);
}

std::unique_ptr<coordinate::Operation> start_suggest(const parse::RequestContext& context, std::string_view collection,
                                                     parse::RequestText request) {
  return refusing("", [&] {
    parse::ScopedCollection scoped(context, collection);
    const parse::Parameters parameters(request);
    parameters.allow_only({parse::kSuggestParameters, parse::kReadOptionParameters});
    parse::ReadOptions read_options = parse_read_options(parameters, scoped.index());
    std::vector<HandlerPtr> helpers;
    HandlerPtr handler = suggest_handler(std::move(scoped), parameters, helpers);
    return operation_of(context, std::move(read_options), std::move(handler), std::move(helpers));
  });
}

std::unique_ptr<coordinate::Operation> start_document(const parse::RequestContext& context, std::string_view collection,
                                                      std::string_view id, parse::RequestText request) {
  return refusing("", [&] {
    const parse::ScopedCollection scoped(context, collection);
    const parse::Parameters parameters(request);
    parameters.allow_only({kDocumentParameters});
    const std::optional<Key> key = key_from_id(scoped.collection().key, id);
    if (!key) {
      parse::fail_no_document(scoped.collection(), id);
    }
    parse::ReadOptions read_options = parse_read_options(parameters, scoped.index());
    read_options.uses_side_tables = false;
    if (is_placed_by_key(scoped.collection(), scoped.columns())) {
      read_options.only_column = column_of(*key, scoped.columns());
    }
    return operation_of(context, std::move(read_options), document_handler(scoped, *key, parameters));
  });
}

std::unique_ptr<coordinate::Operation> start_multi_search(const parse::RequestContext& context,
                                                          parse::RequestText request) {
  const parse::Parameters shared(request);
  const auto merged = shared.flag("merge").value_or(false) ? std::make_shared<MergedRanking>(shared) : nullptr;
  shared.allow_only({kSearchesParameters, std::span(kMergeParameters).first(merged ? kMergeParameters.size() : 0),
                     parse::kReadOptionParameters});
  const parse::ReadOptions defaults = parse_read_options(shared, 0);
  std::optional<parse::ReadOptions> read_options;
  std::vector<HandlerPtr> handlers;
  for (const JsonValue& search : searches_of(shared)) {
    refusing("searches[" + std::to_string(handlers.size()) + "]: ", [&] {
      const parse::Parameters parameters("a search", search);
      parameters.allow_only({kCollectionParameter, parse::kSearchParameters, parse::kReadOptionParameters});
      const std::optional<std::string_view> collection = parameters.filled("collection");
      if (!collection) {
        throw QueryError("collection is missing");
      }
      parse::ScopedCollection scoped(context, *collection);
      const parse::ReadOptions own = parse_read_options(parameters, scoped.index(), defaults);
      read_options = combine(read_options.value_or(own), own);
      handlers.push_back(merged ? merged->add(std::move(scoped), parameters)
                                : search_handler(std::move(scoped), parameters));
    });
  }
  return operation_of(context, std::move(*read_options), std::move(handlers),
                      merged ? std::bind_front(&MergedRanking::write, merged) : Summary());
}

}  // namespace freshet::api
