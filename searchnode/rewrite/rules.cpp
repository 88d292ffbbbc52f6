#include "searchnode/rewrite/rules.h"

#include <xxhash.h>

#include <algorithm>
#include <tuple>

#include "searchnode/rewrite/units.h"

namespace freshet::rewrite {
namespace {

enum class Reach : std::uint64_t { whole, part, any };

Reach reach_of(const Rule& rule) {
  if (!rule.query) return Reach::any;
  return rule.contains ? Reach::part : Reach::whole;
}

std::uint64_t rule_hash(Reach reach, std::uint64_t phrase, std::string_view context) {
  return XXH3_64bits_withSeed(context.data(), context.size(), phrase + raw(reach));
}

bool is_more_specific(const RulePtr& a, const RulePtr& b) {
  const auto rank = [](const Rule& rule) {
    return std::tuple(reach_of(rule), !rule.context, std::string_view(rule.order));
  };
  return rank(*a) < rank(*b);
}

struct Sought {
  Phrase terms;
  bool excludes = false;  ///< it has a `-word` too
};

Sought sought_by(const TextRequest& text) {
  if (!text.operators || text.q.find('-') == std::string::npos) return {phrase_of(text.q)};
  Sought sought;
  for (const Unit& unit : parse_units(text)) {
    sought.excludes = sought.excludes || unit.excluded;
    for (const Word& word : unit.words) {
      if (!unit.excluded) sought.terms.push_back(word.term);
    }
  }
  return sought;
}

}  // namespace

std::vector<std::uint64_t> RuleSet::hashes_of(const Rule& rule) const {
  std::vector<std::uint64_t> hashes = rule.query ? hashes_.of(phrase_of(*rule.query)) : std::vector<std::uint64_t>{0};
  for (std::uint64_t& hash : hashes) hash = rule_hash(reach_of(rule), hash, rule.context.value_or(""));
  return hashes;
}

void RuleSet::add(const RulePtr& rule) {
  for (const std::uint64_t hash : hashes_of(*rule)) rules_.add(hash, rule);
  timed_ += rule->reads_clock ? 1 : 0;
  contained_ += reach_of(*rule) == Reach::part ? 1 : 0;
}

void RuleSet::remove(const RulePtr& rule) {
  for (const std::uint64_t hash : hashes_of(*rule)) rules_.remove(hash, rule);
  timed_ -= rule->reads_clock ? 1 : 0;
  contained_ -= reach_of(*rule) == Reach::part ? 1 : 0;
}

std::vector<RulePtr> RuleSet::firing(const TextRequest& text, std::span<const std::string_view> contexts,
                                     WallTime now) const {
  std::vector<RulePtr> fired;
  if (rules_.empty() || text.q.size() > kMaxQueryBytes) return fired;  // The planner refuses such a `q`.
  const auto look_up = [&](Reach reach, std::uint64_t phrase) {
    for (std::size_t i = 0; i <= contexts.size(); ++i) {
      for (const auto& entry : rules_.find(rule_hash(reach, phrase, i < contexts.size() ? contexts[i] : ""))) {
        if (entry.value->starts_at <= now && now < entry.value->ends_at) fired.push_back(entry.value);
      }
    }
  };
  look_up(Reach::any, 0);
  const Sought sought = sought_by(text);
  if (!sought.excludes && (!sought.terms.empty() || is_blank(text))) {
    for (const std::uint64_t phrase : hashes_.of(sought.terms)) look_up(Reach::whole, phrase);
  }
  if (contained_ > 0 && sought.terms.size() <= kMaxQueryTokens) {
    for (const std::uint64_t phrase : hashes_.of_runs(sought.terms, kMaxContainedTerms)) look_up(Reach::part, phrase);
  }
  std::ranges::sort(fired, is_more_specific);
  fired.erase(std::ranges::unique(fired).begin(), fired.end());
  return fired;
}

}  // namespace freshet::rewrite
