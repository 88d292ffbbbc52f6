#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "searchnode/parse/meaning.h"
#include "searchnode/query/column_query.h"
#include "searchnode/rewrite/text_request.h"

namespace freshet::rewrite {
struct Rule;
}

namespace freshet::parse {

inline constexpr std::uint32_t kMaxLimit = 1000;
inline constexpr std::uint32_t kMaxOffset = 100'000;

struct FiredRule {
  std::shared_ptr<const rewrite::Rule> rule;
  Filter filter = {};   ///< its own
  bool boosts = false;  ///< it has a boost, which reads no field that the scope hides
};

/// A search, checked against its collection, in whichever protocol it came.
struct SearchSpec {
  rewrite::TextRequest text;
  std::optional<Key> like;       ///< takes the place of `text.q`
  std::optional<TextPlan> plan;  ///< from a cursor; takes the place of both
  ColumnQuery query;             ///< as if there were one column, and without its text; `sort` is not empty
  std::uint32_t offset = 0;
  std::optional<Meaning> meaning = {};
  bool wants_notes = false;           ///< on the plan, for an explanation
  bool counted = true;                ///< in the analytics
  std::uint64_t visitor = 0;          ///< a hash of what the client calls its user, or 0
  std::vector<FiredRule> rules = {};  ///< the most specific first; `query` has their effects
};

}  // namespace freshet::parse
