#include "searchnode/api/native/count_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "searchnode/api/response/marked_text.h"
#include "searchnode/api/response/values.h"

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

/// Of a `ranges` or a `histogram`: where a bucket begins, or where the last one ends.
Scalar bound_before(const FacetQuery& facet, std::span<const FacetBucket> buckets, std::size_t place) {
  if (facet.kind == FacetQuery::Kind::histogram) {
    return facet.histogram.start_of(std::get<std::int64_t>(buckets[0].value) + static_cast<std::int64_t>(place));
  }
  return place < buckets.size() ? buckets[place].value : Scalar{};
}

void write_range_buckets(JsonWriter& json, const Field& field, const FacetQuery& facet,
                         std::span<const FacetBucket> buckets) {
  json.begin_array();
  for (std::size_t i = 0; i < buckets.size(); ++i) {
    write_scalar(json.begin_object().key("from"), field, bound_before(facet, buckets, i));
    write_scalar(json.key("to"), field, bound_before(facet, buckets, i + 1));
    json.key("count").integer(buckets[i].count).end_object();
  }
  json.end_array();
}

/// `units` of 10^-scale.
std::string decimal_text(Int128 units, int scale) {
  std::string text = fmt::format("{:0{}}", units < 0 ? -units : units, scale + 1);
  if (scale > 0) {
    text.insert(text.size() - scale, ".");
  }
  return units < 0 ? "-" + text : text;
}

void write_sum(JsonWriter& json, const Field& field, const AggregateResult& result, bool mean) {
  const bool exact = field.type == FieldType::integer || field.type == FieldType::decimal;
  if (result.count == 0) {
    json.null();
  } else if (!exact) {
    json.number(result.sum.real() / static_cast<double>(mean ? result.count : 1));
  } else if (mean) {
    const long double units = static_cast<long double>(result.count) * std::pow(10.0L, field.scale);
    json.number(static_cast<double>(static_cast<long double>(result.sum.integer()) / units));
  } else {
    json.raw(decimal_text(result.sum.integer(), field.scale));
  }
}

}  // namespace

void CountWriter::write_facets(std::span<const FacetResult> results, std::span<const TextPlan> plans) const {
  const std::vector<parse::FacetSearch>& searches = presentation.facet_searches;
  json.key("facets").begin_object();
  for (std::size_t i = 0; i < presentation.facet_names.size(); ++i) {
    const auto search = std::ranges::find(searches, i, &parse::FacetSearch::facet);
    std::vector<FacetBucket> found;
    if (search != searches.end()) {
      const Field& field = collection.fields[query.facets[i].field.field];
      const TextPlan& plan = plans[search - searches.begin()];
      for (auto bucket = results[i].buckets.begin(); bucket != results[i].buckets.end() && found.size() < search->limit;
           ++bucket) {
        if (MarkedText(plan, field, text_of(field, bucket->value), Tags(), meter.deadline()).matches_all()) {
          found.push_back(*bucket);
        }
      }
    }
    write_facet(presentation.facet_names[i], query.facets[i], search != searches.end() ? found : results[i].buckets);
    meter.count();
  }
  json.end_object();
}

void CountWriter::write_facet(const std::string& name, const FacetQuery& facet,
                              std::span<const FacetBucket> buckets) const {
  const Field& field = collection.fields[facet.field.field];
  if (facet.kind == FacetQuery::Kind::ranges || facet.kind == FacetQuery::Kind::histogram) {
    write_range_buckets(json.key(name), field, facet, buckets);
  } else if (facet.kind == FacetQuery::Kind::members) {
    write_members(name, field, buckets);
  } else if (facet.kind != FacetQuery::Kind::stats) {
    write_value_buckets(json.key(name), field, buckets);
  }
}

// A member that the request also names by itself is left to that facet.
void CountWriter::write_members(const std::string& name, const Field& field,
                                std::span<const FacetBucket> buckets) const {
  while (!buckets.empty()) {
    const auto own = std::ranges::equal_range(buckets, buckets[0].member, {}, &FacetBucket::member);
    if (const std::string full_name = name + "." + buckets[0].member; !has_facet(full_name)) {
      write_value_buckets(json.key(full_name), field, own);
    }
    buckets = buckets.subspan(own.size());
  }
}

bool CountWriter::has_facet(const std::string& name) const {
  for (std::size_t i = 0; i < presentation.facet_names.size(); ++i) {
    if (presentation.facet_names[i] == name && query.facets[i].kind != FacetQuery::Kind::stats) {
      return true;
    }
  }
  return false;
}

void CountWriter::write_aggregates(std::span<const AggregateResult> results) const {
  using enum Aggregate::Function;
  if (results.empty()) {
    return;
  }
  json.key("aggregates").begin_object();
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Aggregate& aggregate = query.aggregates[i];
    json.key(presentation.aggregate_names[i]);
    if (aggregate.function == count || aggregate.function == count_distinct) {
      json.integer(results[i].count);
    } else if (aggregate.function == min || aggregate.function == max) {
      write_scalar(json, collection.fields[aggregate.field->field], results[i].extreme);
    } else {
      write_sum(json, collection.fields[aggregate.field->field], results[i], aggregate.function == avg);
    }
  }
  json.end_object();
}

void write_stats(JsonWriter& json, std::string_view label, const Collection& collection,
                 std::span<const std::string> names, std::span<const FacetQuery> facets,
                 std::span<const FacetResult> results) {
  if (std::ranges::count(facets, FacetQuery::Kind::stats, &FacetQuery::kind) == 0) {
    return;
  }
  json.key(label).begin_object();
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (facets[i].kind == FacetQuery::Kind::stats) {
      const Field& field = collection.fields[facets[i].field.field];
      write_scalar(json.key(names[i]).begin_object().key("min"), field, results[i].min);
      write_scalar(json.key("max"), field, results[i].max);
      json.end_object();
    }
  }
  json.end_object();
}

}  // namespace freshet::api
