#include "searchnode/api/response/marked_text.h"

#include <algorithm>
#include <cctype>

#include "searchnode/analysis/analyzer.h"
#include "searchnode/api/response/highlighter.h"
#include "searchnode/api/response/passage.h"
#include "searchnode/query/term_stats.h"
#include "searchnode/rewrite/text_request.h"

namespace freshet::api {

MarkedText::MarkedText(const TextPlan& plan, const Field& field, std::string_view text, const Tags& tags,
                       execute::Deadline& deadline)
    : plan_(plan),
      field_(field),
      tags_(tags),
      deadline_(deadline),
      clauses_found_(
          highlight(plan, field, text, {{&kOpenMark, 1}, {&kCloseMark, 1}, tags.are_html()}, marked_, deadline)) {}

std::string_view MarkedText::match_level() const {
  const std::size_t words = std::ranges::count_if(plan_.clauses, [](const TextPlan::Clause& clause) {
    return clause.role == TextPlan::Role::required || clause.role == TextPlan::Role::optional;
  });
  return clauses_found_ == 0 ? "none" : clauses_found_ < words ? "partial" : "full";
}

bool MarkedText::is_fully_marked() const {
  bool inside = false;
  return std::ranges::all_of(marked_, [&](char c) {
    inside = c == kOpenMark || (inside && c != kCloseMark);
    return inside || c == kCloseMark || std::isspace(static_cast<unsigned char>(c)) != 0;
  });
}

std::vector<std::string_view> MarkedText::matched_words() const {
  std::vector<std::string_view> words;
  for (std::size_t open = marked_.find(kOpenMark); open != std::string::npos;
       open = marked_.find(kOpenMark, open + 1)) {
    words.push_back(std::string_view(marked_).substr(open + 1, marked_.find(kCloseMark, open) - open - 1));
  }
  std::ranges::sort(words);
  words.erase(std::ranges::unique(words).begin(), words.end());
  return words;
}

std::string MarkedText::snippet(std::size_t words) const {
  const std::vector<std::string_view> all = words_of(marked_);
  if (words == 0 || all.size() <= words) {
    return whole();
  }
  execute::Deadline deadline = deadline_;
  const std::size_t first = best_passage(plan_, field_, all, words, deadline);
  std::string cut(all[first].begin(), all[first + words - 1].end());
  if (cut.find(kCloseMark) < cut.find(kOpenMark)) {
    cut.insert(cut.begin(), kOpenMark);
  }
  if (std::ranges::count(cut, kOpenMark) > std::ranges::count(cut, kCloseMark)) {
    cut.push_back(kCloseMark);
  }
  return (first > 0 ? tags_.ellipsis + " " : "") + with_tags(cut) +
         (first + words < all.size() ? " " + tags_.ellipsis : "");
}

std::string MarkedText::with_tags(std::string_view marked) const {
  // The request chooses the tags, so they may make a text any number of times longer.
  const std::size_t bytes =
      marked.size() + std::ranges::count(marked, kOpenMark) * (tags_.open.size() + tags_.close.size());
  execute::HeldMemory held(deadline_);
  held.grow_to(bytes);
  std::string text;
  text.reserve(bytes);
  for (const char c : marked) {
    c == kOpenMark ? text += tags_.open : c == kCloseMark ? text += tags_.close : text += c;
  }
  return text;
}

TextPlan plan_of_beginnings(std::string_view label, std::string_view typed) {
  if (typed.size() > rewrite::kMaxQueryTokens) {
    throw TextLimitError(std::string(label) + " is longer than " + std::to_string(rewrite::kMaxQueryTokens) + " bytes");
  }
  TextPlan plan;
  for (const analysis::Token& token : analysis::Analyzer::of_this_thread().analyze(typed)) {
    if (!token.overlay) {
      const TextPlan::Slot slot{.terms = {std::string(token.term)}, .prefix = true};
      plan.clauses.push_back({.alternatives = {{.slots = {slot}}}});
    }
  }
  return plan;
}

}  // namespace freshet::api
