#include "searchnode/coordinate/hybrid.h"

#include <algorithm>
#include <cctype>
#include <iterator>
#include <optional>

namespace freshet::coordinate {
namespace {

/// At a share of one half, how much of the best score by words the nearest neighbour gains, where some document has all
/// the words. Those that do are seldom bettered by meaning, which then only orders them.
constexpr double kMeaningBesideAllWords = 0.08;
/// Keeps the words' scores from vanishing in the rounding of the sum.
constexpr double kMostMeaning = 1e4;

std::string letters_and_digits(std::string_view text) {
  std::string kept;
  for (const unsigned char c : text) {
    if (std::isalnum(c) != 0) kept.push_back(static_cast<char>(std::tolower(c)));
  }
  return kept;
}

/// Whether the word is one of the runs of letters and digits in `q`, or several in a row.
bool is_typed_whole(std::string_view word, std::string_view q) {
  const auto is_edge = [&](std::size_t at) {
    return at >= q.size() || std::isalnum(static_cast<unsigned char>(q[at])) == 0;
  };
  for (std::size_t begin = 0; begin < q.size(); ++begin) {
    if (is_edge(begin) || (begin > 0 && !is_edge(begin - 1))) continue;
    std::size_t end = begin;
    for (std::size_t length = 0; end < q.size() && length < word.size(); ++end) length += is_edge(end) ? 0 : 1;
    if (is_edge(end) && letters_and_digits(q.substr(begin, end - begin)) == word) return true;
  }
  return false;
}

/// Such as `xm400` or `48221`, but not `2x4`, nor a year.
bool is_model_number(std::string_view word) {
  const auto digits = std::ranges::count_if(word, [](unsigned char c) { return std::isdigit(c) != 0; });
  return digits > 0 && word.size() >= (digits == std::ssize(word) ? 5 : 4);
}

/// The alternative with only the terms that were typed, if those spell a model number. `typed` is the letters and
/// digits of `q`.
std::optional<TextPlan::Alternative> typed_model_number(TextPlan::Alternative alternative, std::string_view q,
                                                        std::string_view typed) {
  std::string word;
  for (TextPlan::Slot& slot : alternative.slots) {
    std::erase_if(slot.terms, [&](const std::string& term) {
      return typed.find(word + letters_and_digits(term)) == std::string_view::npos;
    });
    if (slot.terms.empty()) return std::nullopt;
    slot.terms = {std::ranges::max(slot.terms, {}, &std::string::size)};
    slot.prefix = false;
    word += letters_and_digits(slot.terms[0]);
  }
  return is_model_number(word) && is_typed_whole(word, q) ? std::optional(std::move(alternative)) : std::nullopt;
}

/// What a document of average length would score for all words of the plan, each once in its best field. A word that no
/// document has counts like the heaviest of the others.
double score_of_all_words(const TextPlan& plan) {
  double sum = 0;
  double heaviest = 0;
  int unknown = 0;
  for (const TextPlan::Clause& clause : plan.clauses) {
    if (clause.role != TextPlan::Role::required && clause.role != TextPlan::Role::optional) continue;
    double best = 0;
    for (const TextPlan::Alternative& alternative : clause.alternatives) {
      const auto field = std::ranges::find(plan.fields, alternative.field, &TextPlan::FieldScoring::field);
      const double k1 = field == plan.fields.end() ? TextPlan::FieldScoring().k1 : field->k1;
      best = std::max(best, alternative.weight / (alternative.constant ? 1 : 1 + k1));
    }
    sum += best;
    heaviest = std::max(heaviest, best);
    unknown += clause.alternatives.empty() ? 1 : 0;
  }
  return sum + unknown * heaviest;
}

}  // namespace

std::vector<Neighbour> merge_neighbours(const NearestRequest& request, std::span<TaskResult> replies) {
  if (replies.size() == 1) return std::move(replies[0].neighbours);
  std::vector<Neighbour> all;
  for (TaskResult& reply : replies) std::ranges::move(reply.neighbours, std::back_inserter(all));
  keep_nearest(all, request.count);
  return all;
}

double most_meaning_beside_liked(double share, double best_words) {
  return (best_words > 0 ? best_words : 1) * std::min(share / (1 - share), kMostMeaning);
}

double most_meaning_beside_typed(double share, double best_words, const TextPlan& plan) {
  if (best_words <= 0) return most_meaning_beside_liked(share, best_words);
  const double coverage = best_words / std::max(best_words, score_of_all_words(plan));
  const double ratio = share / (1 - share) / coverage;
  return best_words * std::min(kMeaningBesideAllWords * ratio * ratio, kMostMeaning);
}

void scale_blend(parse::Blend& blend, std::span<const Neighbour> nearest_first, double most) {
  const double top = nearest_first.front().similarity;
  const double last = nearest_first.back().similarity;
  blend.floor = last < top ? last : top - std::max(1.0, std::abs(top));
  blend.scale = most / (top - blend.floor);
}

void score_neighbours(const parse::Blend& blend, bool has_words, std::vector<Neighbour>& neighbours) {
  for (Neighbour& neighbour : neighbours) {
    neighbour.score =
        has_words ? std::max(0.0, neighbour.similarity - blend.floor) * blend.scale : neighbour.similarity;
    neighbour.group = {};
  }
  std::ranges::sort(neighbours, {}, &Neighbour::key);
  // A variant that moves to another product may be in two columns for a moment.
  neighbours.erase(std::ranges::unique(neighbours, {}, &Neighbour::key).begin(), neighbours.end());
}

std::vector<TextPlan::Clause> model_number_bonuses(const TextPlan& plan, std::string_view q, double most_meaning,
                                                   double best_words) {
  const std::string typed = letters_and_digits(q);
  std::vector<TextPlan::Clause> bonuses;
  for (const TextPlan::Clause& clause : plan.clauses) {
    const bool required = clause.role == TextPlan::Role::required;
    if (!required && clause.role != TextPlan::Role::optional) continue;
    TextPlan::Clause bonus{.role = TextPlan::Role::bonus};
    for (const TextPlan::Alternative& alternative : clause.alternatives) {
      if (std::optional<TextPlan::Alternative> exact = typed_model_number(alternative, q, typed)) {
        // A neighbour also scores for its other words, where words alone would not have found it at all.
        exact->weight = static_cast<float>(most_meaning + (required ? best_words : 0));
        exact->constant = true;
        bonus.alternatives.push_back(std::move(*exact));
      }
    }
    if (!bonus.alternatives.empty()) bonuses.push_back(std::move(bonus));
  }
  return bonuses;
}

}  // namespace freshet::coordinate
