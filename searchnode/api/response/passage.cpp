#include "searchnode/api/response/passage.h"

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <utility>

#include "searchnode/analysis/field_analyzer.h"

namespace freshet::api {
namespace {

/// A marked word, and which of the plan's clauses it meets.
struct WordMatch {
  std::size_t word = 0;
  std::size_t clause = 0;
};

bool begins_ideograph(char byte) {
  return static_cast<unsigned char>(byte) >= 0xE3 && static_cast<unsigned char>(byte) <= 0xE9;  // U+3000 to U+9FFF
}

bool has_term(const TextPlan::Clause& clause, std::string_view term) {
  return std::ranges::any_of(clause.alternatives, [&](const TextPlan::Alternative& alternative) {
    return std::ranges::any_of(alternative.slots, [&](const TextPlan::Slot& slot) {
      return std::ranges::any_of(slot.terms, [&](const std::string& wanted) {
        return slot.prefix ? term.starts_with(wanted) : term == wanted;
      });
    });
  });
}

/// The first that has one of the stretch's terms, or the number of clauses.
std::size_t clause_of(const TextPlan& plan, const Field& field, std::string_view stretch) {
  const std::span<const analysis::Token> tokens = analysis::FieldAnalyzer::of_this_thread().analyze(field, stretch);
  const auto found = std::ranges::find_if(plan.clauses, [&](const TextPlan::Clause& clause) {
    return (clause.role == TextPlan::Role::required || clause.role == TextPlan::Role::optional) &&
           std::ranges::any_of(tokens, [&](const analysis::Token& token) { return has_term(clause, token.term); });
  });
  return found - plan.clauses.begin();
}

std::vector<WordMatch> find_matches(const TextPlan& plan, const Field& field,
                                    const std::vector<std::string_view>& words, execute::Deadline& deadline) {
  std::vector<WordMatch> matches;
  std::map<std::string_view, std::size_t> clauses;
  for (std::size_t i = 0; i < words.size(); ++i) {
    for (std::size_t at = 0; (at = words[i].find(kOpenMark, at)) != std::string_view::npos;) {
      const std::string_view rest = words[i].substr(++at);
      const auto [known, is_new] = clauses.try_emplace(rest.substr(0, rest.find(kCloseMark)));
      if (is_new) {
        known->second = clause_of(plan, field, known->first);
      }
      matches.push_back({i, known->second});
      deadline.spend(is_new ? 16 * plan.clauses.size() : 16);
    }
  }
  return matches;
}

/// The first and the last word of the best matches that fit into `length` words.
std::pair<std::size_t, std::size_t> densest(std::span<const WordMatch> matches, std::size_t clauses,
                                            std::size_t length) {
  std::vector<std::size_t> in_window(clauses + 1);
  std::size_t distinct = 0;
  std::pair<std::size_t, std::size_t> best_score;
  std::pair<std::size_t, std::size_t> best;
  for (std::size_t first = 0, last = 0; last < matches.size(); ++last) {
    distinct += in_window[matches[last].clause]++ == 0 ? 1 : 0;
    for (; matches[last].word - matches[first].word >= length; ++first) {
      distinct -= --in_window[matches[first].clause] == 0 ? 1 : 0;
    }
    if (const std::pair score(distinct, last - first + 1); score > best_score) {
      best_score = score;
      best = {matches[first].word, matches[last].word};
    }
  }
  return best;
}

bool ends_sentence(std::string_view word) {
  return word.ends_with('.') || word.ends_with('!') || word.ends_with('?') || word.ends_with("。");
}

}  // namespace

std::vector<std::string_view> words_of(std::string_view marked) {
  constexpr std::string_view kBlanks = " \t\r\n";
  std::vector<std::string_view> words;
  for (std::size_t begin = 0, end = 0; (begin = marked.find_first_not_of(kBlanks, end)) != std::string_view::npos;) {
    int ideographs = 0;
    for (end = begin; end < marked.size() && kBlanks.find(marked[end]) == std::string_view::npos; ++end) {
      if (begins_ideograph(marked[end]) && ++ideographs > 2) {
        end -= marked[end - 1] == kOpenMark ? 1 : 0;
        break;
      }
    }
    words.push_back(marked.substr(begin, end - begin));
  }
  return words;
}

std::size_t best_passage(const TextPlan& plan, const Field& field, const std::vector<std::string_view>& words,
                         std::size_t length, execute::Deadline& deadline) {
  const auto [first, last] = densest(find_matches(plan, field, words, deadline), plan.clauses.size(), length);
  const std::size_t slack = length - (last - first + 1);
  std::size_t begin = first;
  while (begin > 0 && first - begin <= slack && !ends_sentence(words[begin - 1])) {
    --begin;
  }
  return std::min(first - begin <= slack ? begin : first - slack / 2, words.size() - length);
}

}  // namespace freshet::api
