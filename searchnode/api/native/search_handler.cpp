#include <algorithm>
#include <utility>

#include "searchnode/api/native/handlers.h"
#include "searchnode/api/response/highlighter.h"
#include "searchnode/api/response/values.h"
#include "searchnode/coordinate/search.h"
#include "searchnode/parse/search_request.h"

namespace freshet::api {
namespace {

void write_value_buckets(JsonWriter& json, const Field& field, std::span<const FacetBucket> buckets) {
  json.begin_array();
  for (const FacetBucket& bucket : buckets) {
    write_scalar(json.begin_object().key("value"), field, bucket.value);
    json.key("count").integer(bucket.count).end_object();
  }
  json.end_array();
}

void write_range_buckets(JsonWriter& json, const Field& field, std::span<const FacetBucket> buckets) {
  json.begin_array();
  for (std::size_t i = 0; i < buckets.size(); ++i) {
    write_scalar(json.begin_object().key("from"), field, buckets[i].value);
    write_scalar(json.key("to"), field, i + 1 < buckets.size() ? buckets[i + 1].value : Scalar{});
    json.key("count").integer(buckets[i].count).end_object();
  }
  json.end_array();
}

class SearchHandler final : public RequestHandler {
 public:
  SearchHandler(parse::ScopedCollection scoped, parse::SearchRequest request)
      : scoped_(std::move(scoped)),
        presentation_(std::move(request.presentation)),
        search_(scoped_, std::move(request.spec)) {}

  TaskPtr next_task() override { return search_.next_task(); }
  void accept(std::span<TaskResult> replies) override { search_.accept(replies); }

  void write(JsonWriter& json, const coordinate::Freshness&, AnswerMeter& meter) const override {
    const coordinate::SearchResult& result = search_.result();
    json.key("hits").begin_array();
    for (const Hit& hit : result.hits) {
      write_hit(json, hit, meter);
      meter.count();
    }
    json.end_array().key("total");
    search_.query().count ? json.integer(result.total) : json.null();
    json.key("next");
    result.more ? json.string(encode_cursor(presentation_.origin, result.hits.back().position, search_.query().text))
                : json.null();
    write_facets(json, meter);
    write_stats(json);
  }

 private:
  const Field& field_at(FieldIndex field) const { return scoped_.collection().fields[field]; }

  void write_hit(JsonWriter& json, const Hit& hit, AnswerMeter& meter) const {
    const ColumnQuery& query = search_.query();
    json.begin_object().key("id").string(key_to_id(scoped_.collection().key, hit.position.key));
    json.key("score").number(hit.score).key("doc").begin_object();
    write_fields(json, scoped_.collection(), std::span(query.fields).first(presentation_.shown_fields), hit.values);
    json.end_object();
    if (!presentation_.highlighted.empty()) {
      write_highlights(json, hit, meter);
    }
    for (std::size_t i = 0; i < query.sort.size(); ++i) {
      if (query.sort[i].by == SortKey::By::distance) {
        write_scalar(json.key("distance_m"), field_at(query.sort[i].field.field), hit.position.values.at(i));
        break;
      }
    }
    if (query.group_by) {
      write_scalar(json.key("group"), field_at(query.group_by->field.field), hit.group);
      json.key("group_count").integer(hit.group_count);
    }
    json.end_object();
  }

  void write_highlights(JsonWriter& json, const Hit& hit, AnswerMeter& meter) const {
    std::string marked;
    json.key("highlight").begin_object();
    for (const std::size_t place : presentation_.highlighted) {
      json.key(field_at(search_.query().fields[place]).name);
      if (const auto* text = std::get_if<std::string>(&hit.values.at(place))) {
        marked.clear();
        highlight(search_.query().text, *text, {}, marked, meter.deadline());
        json.string(marked);
      } else {
        json.null();
      }
    }
    json.end_object();
  }

  void write_facets(JsonWriter& json, AnswerMeter& meter) const {
    json.key("facets").begin_object();
    for (std::size_t i = 0; i < presentation_.facet_names.size(); ++i) {
      const FacetQuery& facet = search_.query().facets[i];
      const std::string& name = presentation_.facet_names[i];
      const std::vector<FacetBucket>& buckets = search_.result().facets[i].buckets;
      if (facet.kind == FacetQuery::Kind::ranges) {
        write_range_buckets(json.key(name), field_at(facet.field.field), buckets);
      } else if (facet.kind == FacetQuery::Kind::members) {
        write_members(json, name, field_at(facet.field.field), buckets);
      } else if (facet.kind != FacetQuery::Kind::stats) {
        write_value_buckets(json.key(name), field_at(facet.field.field), buckets);
      }
      meter.count();
    }
    json.end_object();
  }

  /// A member that the request also names by itself is left to that facet.
  void write_members(JsonWriter& json, const std::string& name, const Field& field,
                     std::span<const FacetBucket> buckets) const {
    while (!buckets.empty()) {
      const auto own = std::ranges::equal_range(buckets, buckets[0].member, {}, &FacetBucket::member);
      if (const std::string full_name = name + "." + buckets[0].member; !has_facet(full_name)) {
        write_value_buckets(json.key(full_name), field, own);
      }
      buckets = buckets.subspan(own.size());
    }
  }

  bool has_facet(const std::string& name) const {
    for (std::size_t i = 0; i < presentation_.facet_names.size(); ++i) {
      if (presentation_.facet_names[i] == name && search_.query().facets[i].kind != FacetQuery::Kind::stats) {
        return true;
      }
    }
    return false;
  }

  void write_stats(JsonWriter& json) const {
    const std::vector<FacetQuery>& facets = search_.query().facets;
    if (std::ranges::count(facets, FacetQuery::Kind::stats, &FacetQuery::kind) == 0) {
      return;
    }
    json.key("stats").begin_object();
    for (std::size_t i = 0; i < presentation_.facet_names.size(); ++i) {
      if (facets[i].kind == FacetQuery::Kind::stats) {
        const Field& field = field_at(facets[i].field.field);
        json.key(presentation_.facet_names[i]).begin_object();
        write_scalar(json.key("min"), field, search_.result().facets[i].min);
        write_scalar(json.key("max"), field, search_.result().facets[i].max);
        json.end_object();
      }
    }
    json.end_object();
  }

  parse::ScopedCollection scoped_;
  parse::Presentation presentation_;
  coordinate::Search search_;
};

}  // namespace

HandlerPtr search_handler(parse::ScopedCollection scoped, const parse::Parameters& parameters) {
  parse::SearchRequest request = read_search(scoped, parameters);
  return std::make_unique<SearchHandler>(std::move(scoped), std::move(request));
}

}  // namespace freshet::api
