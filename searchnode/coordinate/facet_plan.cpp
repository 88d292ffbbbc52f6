#include <algorithm>
#include <string>
#include <utility>

#include "common/json/json_writer.h"
#include "common/schema/keyword.h"
#include "searchnode/coordinate/facet_merge.h"

namespace freshet::coordinate {
namespace {

/// The ancestor of `path` that is a child of `parent`, or null if it does not lie below `parent`.
Scalar child_towards(const std::string& path, const std::string& parent) {
  const std::string prefix = parent.empty() ? "" : parent + std::string(kPathSeparator);
  if (path.size() <= prefix.size() || !path.starts_with(prefix)) {
    return {};
  }
  return path.substr(0, path.find(kPathSeparator, prefix.size()));
}

/// The first `depth` parts of `path`, or null if it has fewer.
Scalar ancestor_at(const std::string& path, std::uint32_t depth) {
  Scalar ancestor = std::string();
  for (; depth > 0 && ancestor != Scalar{}; --depth) {
    ancestor = child_towards(path, std::get<std::string>(ancestor));
  }
  return ancestor;
}

/// The bucket of `facet` that holds documents with this value, or null.
Scalar bucket_for(const Scalar& value, const FacetQuery& facet) {
  if (facet.kind == FacetQuery::Kind::level) {
    const auto& path = std::get<std::string>(value);
    return facet.depth > 0 ? ancestor_at(path, facet.depth) : child_towards(path, facet.under);
  }
  if (facet.field.folded) {
    return std::string(identity_of(std::get<std::string>(value)));
  }
  if (const double* number = std::get_if<double>(&value); number != nullptr && facet.field.member) {
    std::string text;  // The buckets of a member are named by text.
    JsonWriter(text).number(*number);
    return text;
  }
  return value;
}

void tick(const Filter& filter, FacetQuery& facet) {
  if (filter.kind == Filter::Kind::all || filter.kind == Filter::Kind::any) {
    for (const Filter& child : filter.children) {
      tick(child, facet);
    }
  } else if (filter.kind == Filter::Kind::in || filter.kind == Filter::Kind::under) {
    for (const Scalar& value : filter.values) {
      if (Scalar bucket = bucket_for(value, facet); bucket != Scalar{}) {
        facet.also.push_back(std::move(bucket));
      }
    }
  }
}

void tick_all(const std::vector<Refine>& refines, FacetQuery& facet) {
  if (facet.kind != FacetQuery::Kind::values && facet.kind != FacetQuery::Kind::level) {
    return;
  }
  for (const Refine& refine : refines) {
    if (refine.field == facet.field) {
      tick(refine.filter, facet);
    }
  }
  std::ranges::sort(facet.also, [](const Scalar& a, const Scalar& b) { return compare(a, b) < 0; });
  const auto repeats = std::ranges::unique(facet.also, [](const auto& a, const auto& b) { return compare(a, b) == 0; });
  facet.also.erase(repeats.begin(), repeats.end());
}

}  // namespace

std::vector<FacetQuery> with_ticked_values(std::vector<FacetQuery> facets, const std::vector<Refine>& refines) {
  for (FacetQuery& facet : facets) {
    tick_all(refines, facet);
  }
  return facets;
}

std::vector<FacetQuery> facets_to_ask(std::vector<FacetQuery> facets, const std::vector<Refine>& refines,
                                      std::uint32_t columns) {
  const auto wanted = std::ssize(facets);
  for (const Refine& refine : refines) {
    const auto all_members = std::find_if(facets.begin(), facets.begin() + wanted, [&](const FacetQuery& facet) {
      return facet.kind == FacetQuery::Kind::members && facet.field.field == refine.field.field;
    });
    const bool added = std::count_if(facets.begin() + wanted, facets.end(),
                                     [&](const FacetQuery& facet) { return facet.field == refine.field; }) > 0;
    if (refine.field.member && all_members != facets.begin() + wanted && !added) {
      FacetQuery member{.field = refine.field, .limit = all_members->limit};
      tick_all(refines, member);
      facets.push_back(std::move(member));
    }
  }
  for (FacetQuery& facet : facets) {
    facet.limit = columns > 1 ? 0 : facet.limit;
  }
  return facets;
}

}  // namespace freshet::coordinate
