#pragma once

#include <memory>
#include <string>
#include <vector>

#include "searchnode/index/column_index.h"
#include "searchnode/query/column_query.h"
#include "searchnode/rewrite/suggester.h"
#include "searchnode/rewrite/text_planner.h"

namespace freshet::testing {

struct ShelfOptions {
  std::uint32_t columns = 1;
  std::string language = "en";
  std::vector<std::vector<std::string>> synonyms = {};
  bool html = false;
  bool infix = false;
};

using Ids = std::vector<std::int64_t>;

/// Listings on real indexes, searched the way a node does it. Ids count from 1. A listing is its title, or
/// "title\tdescription".
class Shelf {
 public:
  static constexpr FieldIndex kTitle = 0;
  static constexpr FieldIndex kDescription = 1;

  explicit Shelf(std::vector<std::string> listings, const ShelfOptions& options = {});

  /// Searches both fields, unless the request names some.
  TextPlan plan(rewrite::TextRequest request) const;
  /// The planner once it has the plan that the search would run.
  rewrite::TextPlanner planned(rewrite::TextRequest request) const;
  std::vector<Hit> hits(const TextPlan& plan) const;
  /// The best first.
  Ids ranked(const rewrite::TextRequest& request) const;
  /// By id.
  Ids found(const rewrite::TextRequest& request) const;
  Ids like(std::int64_t id) const;
  std::vector<rewrite::Suggestion> suggest(const std::string& q) const;

  void erase(std::int64_t id);
  /// Makes the planner see only this listing, as a key's filter would.
  void restrict_to(std::int64_t id);
  /// How often the columns have been asked for statistics, and for how many lookups.
  int rounds() const { return rounds_; }
  std::size_t lookups() const { return lookups_; }
  const Collection& collection() const { return generation_.schema.collections.front(); }

 private:
  std::vector<FieldValue> values_of(std::int64_t id) const;
  void apply(const std::vector<Update>& updates);
  TermStats ask(const TermStatsRequest& stats_request, TextPlan within = {}) const;

  std::vector<std::string> listings_;
  Generation generation_;
  rewrite::Synonyms synonyms_;
  std::vector<std::unique_ptr<index::ColumnIndex>> columns_;
  Filter filter_;
  mutable int rounds_ = 0;
  mutable std::size_t lookups_ = 0;
};

}  // namespace freshet::testing
