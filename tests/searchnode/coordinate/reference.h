#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/json/json_value.h"
#include "tests/searchnode/coordinate/market.h"

/// Search as one would write it first: look at every row.
namespace freshet::testing {

/// True, false or, as in SQL, unknown.
using Truth = std::optional<bool>;

/// A condition as a request spells it, and what it means.
struct Condition {
  std::string text;
  std::function<Truth(const Row&)> holds = [](const Row&) { return true; };
};

struct PlainRefine {
  std::string field;
  std::vector<Atom> ticked;
  Condition condition;
};

struct PlainFacet {
  std::string field;
  std::vector<double> bounds = {};
  std::string under = {};
};

struct PlainOrder {
  std::string field;  ///< or `_score`
  bool descending = false;
};

struct PlainSearch {
  Condition words;
  bool match_any = false;
  Condition filter;
  std::vector<PlainRefine> refines;
  bool include_expired = false;
  std::string boost;
  std::vector<PlainOrder> sort;
  std::string group_by;
  std::vector<PlainFacet> facets;
  std::size_t facet_limit = 20;
  std::size_t offset = 0;
  std::size_t limit = 10;

  /// The members of a request that decide what matches and how it scores.
  std::string scoring_json() const;
  /// All members but `offset`.
  std::string json() const;
};

PlainSearch random_search(Dice& dice);

/// An answer, as lines that can be compared and shown.
struct Outcome {
  std::vector<std::string> hits;
  std::string total;
  std::map<std::string, std::string> facets;

  std::string text() const;
};

Outcome outcome_of(const JsonValue& answer);
/// `scores` has one for each row that the words match.
Outcome plain_outcome(const PlainSearch& search, const Rows& rows, const std::map<std::int64_t, double>& scores);

}  // namespace freshet::testing
