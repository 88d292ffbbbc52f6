#include "searchnode/rewrite/like_planner.h"

#include <algorithm>
#include <boost/algorithm/string/join.hpp>
#include <cmath>
#include <map>

#include "searchnode/analysis/analyzer.h"
#include "searchnode/analysis/html.h"
#include "searchnode/rewrite/ranking.h"
#include "searchnode/rewrite/term_stats_cache.h"

namespace freshet::rewrite {
namespace {

constexpr std::size_t kLikeTermsAsked = 256;
constexpr std::size_t kLikeTermsUsed = 24;

/// Keeps the `count` greatest. Equal ones stay in their order.
template <typename Item>
void keep_greatest(std::vector<std::pair<Item, double>>& scored, std::size_t count) {
  std::ranges::stable_sort(scored, std::greater(), &std::pair<Item, double>::second);
  if (scored.size() > count) scored.resize(count);
}

/// Attributes give none, as their JSON has the members' names too.
std::string words_of(const Field& field, const Value& value) {
  if (const auto* elements = std::get_if<std::vector<std::string>>(&value)) return boost::join(*elements, " ");
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr || field.type == FieldType::attributes) return {};
  return field.html ? analysis::visible_text(*text) : *text;
}

/// Each term of a text with its count, saturated and discounted for the text's length.
void add_prominence(std::string_view text, double weight, std::map<std::string, double>& prominence) {
  std::map<std::string_view, double> counts;
  const std::span<const analysis::Token> tokens = analysis::Analyzer::of_this_thread().analyze(text);
  for (const analysis::Token& token : tokens) ++counts[token.term];
  for (const auto& [term, count] : counts) {
    prominence[std::string(term)] += weight * count / (count + kSaturation) / std::log(2.0 + tokens.size());
  }
}

}  // namespace

LikePlanner::LikePlanner(const Collection& collection, std::vector<FieldIndex> fields,
                         std::span<const FieldValue> document, std::vector<FieldWeight> weights)
    : collection_(&collection), weights_(std::move(weights)), stats_request_{.fields = std::move(fields)} {
  std::map<std::string, double> prominence;
  for (const auto& [field, value] : document) {
    if (std::ranges::count(stats_request_.fields, field) > 0) {
      add_prominence(words_of(collection.fields[field], value), weight_of(collection, weights_, field), prominence);
    }
  }
  std::vector<std::pair<std::string, double>> terms(prominence.begin(), prominence.end());
  keep_greatest(terms, kLikeTermsAsked);
  for (auto& [term, score] : terms) {
    stats_request_.lookups.push_back({TermLookup::Kind::forms, std::move(term)});
    prominence_.push_back(score / terms.front().second);
  }
}

TextPlan LikePlanner::plan(const TermStats& merged) const {
  std::vector<std::pair<FoundTerms, double>> telling;
  for (std::uint32_t lookup = 0; lookup < prominence_.size(); ++lookup) {
    const FoundTerms forms = std::ranges::equal_range(merged.found_terms, lookup, {}, &FoundTerm::lookup);
    const std::uint64_t documents = doc_freq(forms);
    // A term that is in one field of one document leads nowhere else.
    if (documents > 1 || forms.size() > 1) {
      telling.emplace_back(forms, prominence_[lookup] * idf(documents, merged.documents));
    }
  }
  keep_greatest(telling, kLikeTermsUsed);

  TextPlan plan{.fields = field_scoring(stats_request_.fields, merged)};
  for (const auto& [forms, score] : telling) {
    TextPlan::Clause& clause = plan.clauses.emplace_back(TextPlan::Clause{.role = TextPlan::Role::optional});
    for (const FieldIndex field : stats_request_.fields) {
      TextPlan::Slot slot;
      for (const FoundTerm& form : in_field(forms, field)) slot.terms.push_back(form.text);
      if (slot.terms.empty()) continue;
      const float weight = saturated(score * weight_of(*collection_, weights_, field), plan, field);
      clause.alternatives.push_back({.field = field, .slots = {std::move(slot)}, .weight = weight});
    }
  }
  if (plan.clauses.empty()) plan.clauses.push_back({.role = TextPlan::Role::required});
  return plan;
}

}  // namespace freshet::rewrite
