#include "searchnode/query/plan/like_planner.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "searchnode/query/plan/knowledge.h"
#include "searchnode/query/plan/ranking.h"
#include "searchnode/text/analyzer.h"

namespace freshet {
namespace {

constexpr std::size_t kLikeTermsAsked = 256;
constexpr std::size_t kLikeTermsUsed = 24;

/// Keeps the `count` greatest. Equal ones stay in their order.
template <typename Item>
void keep_greatest(std::vector<std::pair<Item, double>>& scored, std::size_t count) {
  std::ranges::stable_sort(scored, std::greater(), &std::pair<Item, double>::second);
  if (scored.size() > count) scored.resize(count);
}

/// Each term of a text with its count, saturated and discounted for the text's length.
void add_prominence(std::string_view text, double weight, std::map<std::string, double>& prominence) {
  std::map<std::string_view, double> counts;
  const std::span<const Token> tokens = Analyzer::of_this_thread().analyze(text);
  for (const Token& token : tokens) ++counts[token.term];
  for (const auto& [term, count] : counts) {
    prominence[std::string(term)] += weight * count / (count + plan::kSaturation) / std::log(2.0 + tokens.size());
  }
}

}  // namespace

LikePlanner::LikePlanner(const Collection& collection, std::vector<FieldIndex> fields,
                         std::span<const FieldValue> document)
    : collection_(&collection), question_{.fields = std::move(fields)} {
  std::map<std::string, double> prominence;
  for (const auto& [field, value] : document) {
    const auto* text = std::get_if<std::string>(&value);
    if (text != nullptr && std::ranges::find(question_.fields, field) != question_.fields.end()) {
      add_prominence(*text, collection.fields[field].weight, prominence);
    }
  }
  std::vector<std::pair<std::string, double>> terms(prominence.begin(), prominence.end());
  keep_greatest(terms, kLikeTermsAsked);
  for (auto& [term, score] : terms) {
    question_.probes.push_back({Probe::Kind::forms, std::move(term)});
    prominence_.push_back(score / terms.front().second);
  }
}

TextPlan LikePlanner::plan(const LexiconAnswer& merged) const {
  std::vector<std::pair<plan::Findings, double>> telling;
  for (std::uint32_t probe = 0; probe < prominence_.size(); ++probe) {
    const plan::Findings forms = std::ranges::equal_range(merged.findings, probe, {}, &Finding::probe);
    const std::uint64_t documents = plan::frequency(forms);
    // A term that is in one field of one document leads nowhere else.
    if (documents > 1 || forms.size() > 1) {
      telling.emplace_back(forms, prominence_[probe] * plan::rarity(documents, merged.documents));
    }
  }
  keep_greatest(telling, kLikeTermsUsed);

  TextPlan plan{.fields = plan::field_scoring(question_.fields, merged)};
  for (const auto& [forms, score] : telling) {
    TextPlan::Clause& clause = plan.clauses.emplace_back(TextPlan::Clause{.role = TextPlan::Role::optional});
    for (const FieldIndex field : question_.fields) {
      TextPlan::Slot slot;
      for (const Finding& form : plan::in_field(forms, field)) slot.terms.push_back(form.text);
      if (slot.terms.empty()) continue;
      const float weight = plan::saturated(score * collection_->fields[field].weight);
      clause.alternatives.push_back({.field = field, .slots = {std::move(slot)}, .weight = weight});
    }
  }
  if (plan.clauses.empty()) plan.clauses.push_back({.role = TextPlan::Role::required});
  return plan;
}

}  // namespace freshet
