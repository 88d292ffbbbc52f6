#pragma once

#include <span>
#include <string>

#include "common/json/json_writer.h"
#include "searchnode/api/response/answer_meter.h"
#include "searchnode/parse/search_request.h"

namespace freshet::api {

/// Writes what one search has counted, as Freshet's own routes show it.
struct CountWriter {
  const Collection& collection;
  const parse::Presentation& presentation;
  const ColumnQuery& query;
  JsonWriter& json;
  AnswerMeter& meter;

  /// The member `facets`. `plans` has one for each of `Presentation::facet_searches`.
  void write_facets(std::span<const FacetResult> results, std::span<const TextPlan> plans) const;
  /// The member `aggregates`, if there are any.
  void write_aggregates(std::span<const AggregateResult> results) const;

 private:
  void write_facet(const std::string& name, const FacetQuery& facet, std::span<const FacetBucket> buckets) const;
  void write_members(const std::string& name, const Field& field, std::span<const FacetBucket> buckets) const;
  bool has_facet(const std::string& name) const;
};

/// A member `label` with the least and the greatest value of each of the facets that are `stats`, if any is.
void write_stats(JsonWriter& json, std::string_view label, const Collection& collection,
                 std::span<const std::string> names, std::span<const FacetQuery> facets,
                 std::span<const FacetResult> results);

}  // namespace freshet::api
