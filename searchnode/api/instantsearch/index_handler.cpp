#include "searchnode/api/instantsearch/index_handler.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "searchnode/api/instantsearch/attribute.h"
#include "searchnode/api/response/highlighter.h"
#include "searchnode/api/response/rule_output.h"
#include "searchnode/api/response/search_counter.h"
#include "searchnode/api/response/values.h"
#include "searchnode/coordinate/search.h"

namespace freshet::api::instantsearch {
namespace {

/// Calls `write_text` for a value as the hit shows it, or for each of its parts, in the value's own shape.
template <typename WriteText>
void write_each_text(JsonWriter& json, const Field& field, const Value& value, WriteText write_text) {
  if (write_each_string(json, field, value, write_text)) {
    return;
  }
  if (const auto* number = std::get_if<std::int64_t>(&value)) {
    write_text(field.type == FieldType::timestamp ? text_of(field, *number) : value_name(field, *number));
  } else {
    const auto* real = std::get_if<double>(&value);
    write_text(real != nullptr ? text_of(field, *real) : "");
  }
}

bool is_finite(const Scalar& value) {
  const double* number = std::get_if<double>(&value);
  return number != nullptr ? std::isfinite(*number) : std::holds_alternative<std::int64_t>(value);
}

class IndexHandler final : public RequestHandler {
 public:
  IndexHandler(parse::ScopedCollection scoped, IndexRequest request)
      : scoped_(std::move(scoped)),
        format_(std::move(request.format)),
        counter_(scoped_, request.spec),
        search_(scoped_, std::move(request.spec)) {}

  TaskPtr next_task() override { return search_.next_task(); }
  void accept(std::span<TaskResult> replies, execute::Deadline& deadline) override {
    search_.accept(replies, deadline);
  }

  void write(JsonWriter& json, const coordinate::Freshness& freshness, AnswerMeter& meter) const override {
    if (format_.facet_query) {
      write_facet_hits(json, meter);
    } else {
      json.key("hits").begin_array();
      for (const Hit& hit : search_.result().hits) {
        for (const Hit& shown : hit.group_hits.empty() ? std::span(&hit, 1) : std::span(hit.group_hits)) {
          write_hit(json.begin_object(), shown, meter);
          if (!hit.group_hits.empty()) {
            json.key("_distinctSeqID").integer(&shown - hit.group_hits.data());
          }
          json.end_object();
          meter.count();
        }
      }
      json.end_array();
      write_paging(json);
      write_facets(json, meter);
      write_stats(json);
      write_rendering(json, search_.rules());
      json.key("query").string(format_.query).key("params").string("").key("index").string(format_.index);
      write_interpretation(json);
      counter_.count(!search_.result().hits.empty(), freshness, "queryID", json);
      json.key("exhaustiveNbHits").boolean(!freshness.partial);
    }
    json.key("exhaustiveFacetsCount").boolean(!freshness.partial);
    json.key("processingTimeMS").integer(std::llround(freshness.took_ms()));
  }

 private:
  const Field& field_at(FieldIndex field) const { return scoped_.collection().fields[field]; }

  void write_hit(JsonWriter& json, const Hit& hit, AnswerMeter& meter) const {
    const std::span<const FieldIndex> fields = search_.query().fields;
    write_fields(json, scoped_.collection(), fields.first(format_.shown_fields), hit.values);
    json.key("objectID").string(key_to_id(scoped_.collection().key, hit.position.key));
    json.key("_highlightResult").begin_object();
    for (const std::size_t place : format_.highlighted) {
      write_each_text(json.key(field_at(fields[place]).name), field_at(fields[place]), hit.values.at(place),
                      [&](std::string_view text) { write_highlight(json, marked(fields[place], text, meter)); });
    }
    json.end_object();
    if (!format_.snippets.empty()) {
      write_snippets(json, hit, meter);
    }
  }

  /// Words are marked only where they were searched for.
  MarkedText marked(FieldIndex field, std::string_view text, AnswerMeter& meter) const {
    static const TextPlan kNoWords;
    meter.count();
    return {field_at(field).has_terms() ? search_.query().text : kNoWords, field_at(field), text, format_.tags,
            meter.deadline()};
  }

  static void write_highlight(JsonWriter& json, const MarkedText& text) {
    json.begin_object().key("value").string(text.whole()).key("matchLevel").string(text.match_level());
    const std::vector<std::string_view> words = text.matched_words();
    if (!words.empty()) {
      json.key("fullyHighlighted").boolean(text.is_fully_marked());
    }
    json.key("matchedWords").begin_array();
    for (const std::string_view word : words) {
      json.string(word);
    }
    json.end_array().end_object();
  }

  void write_snippets(JsonWriter& json, const Hit& hit, AnswerMeter& meter) const {
    json.key("_snippetResult").begin_object();
    for (const parse::Snippet& snippet : format_.snippets) {
      const FieldIndex field = search_.query().fields[snippet.place];
      write_each_text(json.key(field_at(field).name), field_at(field), hit.values.at(snippet.place),
                      [&](std::string_view whole) {
                        const MarkedText text = marked(field, whole, meter);
                        json.begin_object().key("value").string(text.snippet(snippet.words));
                        json.key("matchLevel").string(text.match_level()).end_object();
                      });
    }
    json.end_object();
  }

  void write_interpretation(JsonWriter& json) const {
    const rewrite::Interpretation& interpretation = search_.result().interpretation;
    if (!interpretation.corrections.empty()) {
      json.key("parsedQuery").string(interpretation.with(interpretation.corrections));
    }
    if (interpretation.dropped.empty()) {
      return;
    }
    // This is markup, so all of the query is escaped.
    std::string marked;
    std::size_t copied = 0;
    for (const rewrite::Interpretation::Change& change : interpretation.dropped) {
      append_escaped(interpretation.q.substr(copied, change.begin - std::min<std::size_t>(copied, change.begin)),
                     marked);
      append_escaped(change.typed, marked += "<em>");
      marked += "</em>";
      copied = change.begin + change.typed.size();
    }
    append_escaped(interpretation.q.substr(copied), marked);
    json.key("queryAfterRemoval").string(marked);
  }

  void write_paging(JsonWriter& json) const {
    const std::uint64_t total = search_.result().total;
    const std::uint64_t length = format_.length;
    json.key("nbHits").integer(total);
    if (!format_.page) {
      json.key("offset").integer(format_.offset).key("length").integer(length);
      return;
    }
    const std::uint64_t pages =
        length == 0 ? 0 : std::min((total + length - 1) / length, parse::kMaxOffset / length + 1);
    json.key("page").integer(*format_.page).key("nbPages").integer(pages).key("hitsPerPage").integer(length);
  }

  std::vector<const FacetBucket*> in_listed_order(std::span<const FacetBucket> buckets) const {
    std::vector<const FacetBucket*> listed(buckets.size());
    std::ranges::transform(buckets, listed.begin(), [](const FacetBucket& bucket) { return &bucket; });
    if (format_.alphabetical) {
      std::ranges::sort(listed, [](const auto* a, const auto* b) { return compare(a->value, b->value) < 0; });
    }
    return listed;
  }

  void write_counts(JsonWriter& json, const Field& field, std::span<const FacetBucket> buckets) const {
    std::vector<const FacetBucket*> listed = in_listed_order(buckets);
    listed.resize(std::min<std::size_t>(listed.size(), format_.values_per_facet));
    json.begin_object();
    for (const FacetBucket* bucket : listed) {
      json.key(value_name(field, bucket->value)).integer(bucket->count);
    }
    json.end_object();
  }

  void write_facets(JsonWriter& json, AnswerMeter& meter) const {
    json.key("facets").begin_object();
    for (std::size_t i = 0; i < format_.facet_names.size(); ++i) {
      const FacetQuery& facet = search_.query().facets[i];
      for (std::span<const FacetBucket> rest = search_.result().facets[i].buckets; !rest.empty();) {
        const auto own = std::ranges::equal_range(rest, rest[0].member, {}, &FacetBucket::member);
        const bool member = facet.kind == FacetQuery::Kind::members;
        const std::string name = format_.facet_names[i] + (member ? "." + rest[0].member : "");
        if (!member || std::ranges::count(format_.facet_names, name) == 0) {
          write_counts(json.key(name), field_at(facet.field.field), own);
        }
        rest = rest.subspan(own.size());
        meter.count();
      }
    }
    json.end_object();
  }

  void write_stats(JsonWriter& json) const {
    json.key("facets_stats").begin_object();
    for (std::size_t i = 0; i < format_.facet_names.size(); ++i) {
      const FacetResult& stats = search_.result().facets[i];
      if (is_finite(stats.min) && is_finite(stats.max)) {
        const Field& field = field_at(search_.query().facets[i].field.field);
        json.key(format_.facet_names[i]).begin_object();
        json.key("min").raw(value_name(field, stats.min)).key("max").raw(value_name(field, stats.max)).end_object();
      }
    }
    json.end_object();
  }

  void write_facet_hits(JsonWriter& json, AnswerMeter& meter) const {
    const Field& field = field_at(search_.query().facets[0].field.field);
    std::uint32_t room = format_.values_per_facet;
    json.key("facetHits").begin_array();
    for (const FacetBucket* bucket : in_listed_order(search_.result().facets[0].buckets)) {
      if (room == 0) {
        break;
      }
      const std::string name = value_name(field, bucket->value);
      const MarkedText text(*format_.facet_query, field, name, format_.tags, meter.deadline());
      if (text.matches_all()) {
        json.begin_object().key("value").string(name).key("highlighted").string(text.whole());
        json.key("count").integer(bucket->count).end_object();
        --room;
      }
    }
    json.end_array();
  }

  parse::ScopedCollection scoped_;
  ResultFormat format_;
  SearchCounter counter_;
  coordinate::Search search_;
};

}  // namespace

HandlerPtr index_handler(parse::ScopedCollection scoped, IndexRequest request) {
  return std::make_unique<IndexHandler>(std::move(scoped), std::move(request));
}

}  // namespace freshet::api::instantsearch
