#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/json/json_value.h"
#include "common/runtime/time.h"
#include "common/schema/key.h"
#include "searchnode/rewrite/phrase_hashes.h"
#include "searchnode/rewrite/shared_multimap.h"
#include "searchnode/rewrite/text_request.h"

namespace freshet::rewrite {

/// In a query that `contains` looks for.
inline constexpr std::size_t kMaxContainedTerms = 32;

/// A row of `rules_from`.
struct Rule {
  std::string id;     ///< for people
  std::string order;  ///< among rules that are equally specific

  std::optional<std::string> query;
  bool contains = false;
  std::optional<std::string> context;
  WallTime starts_at = WallTime::min();
  WallTime ends_at = WallTime::max();

  std::vector<Key> pin;
  std::vector<Key> hide;
  std::string filter;
  std::string boost;
  std::string redirect;
  std::unique_ptr<const JsonValue> data;  ///< may be null

  bool reads_clock = false;  ///< the passing of time can change what it does
};

using RulePtr = std::shared_ptr<const Rule>;

/// Rules by their queries and contexts, so that a search looks only at those that fire. It is copied as a
/// `SharedMultimap` is.
class RuleSet {
 public:
  explicit RuleSet(const Collection& collection) : hashes_(collection) {}

  void add(const RulePtr& rule);
  void remove(const RulePtr& rule);

  /// The most specific first: a whole query before a part of one, that before any query, and then one with a context
  /// before one without. Throws `TextLimitError`.
  std::vector<RulePtr> firing(const TextRequest& text, std::span<const std::string_view> contexts, WallTime now) const;
  bool reads_clock() const { return timed_ > 0; }

 private:
  std::vector<std::uint64_t> hashes_of(const Rule& rule) const;

  PhraseHashes hashes_;
  SharedMultimap<Rule> rules_;
  std::size_t timed_ = 0;
  std::size_t contained_ = 0;
};

}  // namespace freshet::rewrite
