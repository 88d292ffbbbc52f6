#include "searchnode/api/response/search_counter.h"

#include "searchnode/analytics/analytics.h"
#include "searchnode/analytics/query_text.h"

namespace freshet::api {

SearchCounter::SearchCounter(const parse::ScopedCollection& scoped, const parse::SearchSpec& spec)
    : analytics_(spec.counted ? scoped.analytics() : nullptr),
      collection_(&scoped.collection()),
      typed_(analytics_ != nullptr ? analytics::typed_form(spec.text.q) : ""),
      as_you_type_(spec.text.prefix),
      is_new_(spec.offset == 0 && !spec.plan && spec.query.limit > 0),
      visitor_(spec.visitor) {}

void SearchCounter::count(bool found, const coordinate::Freshness& freshness, std::string_view name,
                          JsonWriter& json) const {
  if (analytics_ == nullptr) return;
  const analytics::QueryId id = analytics_->recorder.record({.collection = collection_->name,
                                                             .typed = typed_,
                                                             .found = found,
                                                             .as_you_type = as_you_type_,
                                                             .visitor = visitor_},
                                                            is_new_, freshness.took_ms());
  json.key(name).string(id.to_string());
}

}  // namespace freshet::api
