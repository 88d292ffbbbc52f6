#include "searchnode/execute/text/text_matcher.h"

#include <algorithm>
#include <bit>

namespace freshet::execute {
namespace {

using Role = TextPlan::Role;

/// Keeps the documents that have one of the clauses, or else those that have none.
std::span<DocId> keep_having(std::span<DocId> docs, std::span<ClauseReader> clauses, bool having) {
  if (docs.empty()) {
    return docs;
  }
  PerDoc<std::uint32_t> found;
  std::fill_n(found.begin(), docs.size(), 0);
  for (ClauseReader& clause : clauses) {
    clause.add_presence(docs, found.data());
  }
  return docs.first(keep_where(docs, [&](std::size_t i) { return (found[i] != 0) == having; }));
}

}  // namespace

bool has_words(const TextPlan& plan) {
  return std::ranges::any_of(plan.clauses, [](const TextPlan::Clause& clause) {
    return clause.role == Role::required || clause.role == Role::optional;
  });
}

TextMatcher::TextMatcher(const Segment& segment, const TextPlan& plan, Deadline& deadline)
    : segment_(segment), plan_(plan), deadline_(deadline), has_words_(execute::has_words(plan)) {
  for (const TextPlan::Clause& clause : plan.clauses) {
    if (clause.role == Role::required) {
      required_.reserve(plan.clauses.size());
      if (required_.emplace_back(segment, plan, clause, deadline).cost() == 0) {
        return;
      }
    }
  }
  std::ranges::sort(required_, {}, &ClauseReader::cost);
  read_clauses(Role::optional, optional_);
  read_clauses(Role::excluded, excluded_);
  cost_ = has_words_ ? 0 : segment.size();
  for (const ClauseReader& clause : leaders()) {
    cost_ += clause.cost();
  }
  leaders_are_exact_ = std::ranges::none_of(leaders(), &ClauseReader::matches_by_position);
}

void TextMatcher::read_clauses(Role role, std::vector<ClauseReader>& readers) {
  for (const TextPlan::Clause& clause : plan_.clauses) {
    if (clause.role == role && readers.emplace_back(segment_, plan_, clause, deadline_).cost() == 0) {
      readers.pop_back();
    }
  }
}

void TextMatcher::read_bonus() {
  if (!std::exchange(bonus_is_read_, true)) read_clauses(Role::bonus, bonus_);
}

template <typename Visit>
void TextMatcher::for_each_scoring(Visit visit) {
  read_bonus();
  for (std::vector<ClauseReader>* clauses : {&required_, &optional_, &bonus_}) {
    std::ranges::for_each(*clauses, visit);
  }
}

Points TextMatcher::max_score() {
  if (!has_words_) return static_cast<Points>(kPointsPerUnit);
  Points sum = 0;
  for_each_scoring([&](const ClauseReader& clause) { sum += clause.max_score(); });
  return sum;
}

bool TextMatcher::reads_positions() {
  bool found = false;
  for_each_scoring([&](const ClauseReader& clause) { found = found || clause.reads_positions(); });
  return found;
}

DocId TextMatcher::horizon(DocId from, std::size_t postings) {
  DocId end = segment_.size();
  for (ClauseReader& clause : leaders()) {
    end = std::min(end, clause.horizon(from, postings));
  }
  return end;
}

// Block-max MaxScore, a window at a time. A document that lacks the leaders listed so far has their bounds less to hope
// for, so that the commonest words come to list nothing. An optional word without which the floor is out of reach is as
// good as required.
void TextMatcher::list(DocId from, DocId to, Points floor, std::vector<DocId>& out) {
  out.clear();
  Points reachable = 0;
  if (floor > 0) {
    for_each_scoring([&](ClauseReader& clause) { reachable += clause.find_bound(from, to); });
    std::ranges::sort(leaders(), std::greater{}, &ClauseReader::bound);
  }
  if (floor > 0 && !required_.empty() && reachable >= floor) {
    for (ClauseReader& clause : optional_) {
      if (reachable - clause.bound() < floor) return list_both(required_[0], clause, from, to, out);
    }
  }
  for (ClauseReader& clause : leaders()) {
    if (reachable < floor) {
      break;
    }
    reachable -= floor > 0 ? clause.bound() : 0;
    // Another required word rejects more documents than their lengths would, and more cheaply.
    clause.list(from, to, required_.size() > 1 ? 0 : floor - reachable, out);
  }
  deadline_.spend(out.size() + 16 * plan_.clauses.size());
  index::sort_unique(out);
}

void TextMatcher::list_both(ClauseReader& one, ClauseReader& other, DocId from, DocId to, std::vector<DocId>& out) {
  const bool one_leads = one.cost() < other.cost();
  (one_leads ? one : other).list(from, to, 0, out);
  deadline_.spend(out.size() + 16 * plan_.clauses.size());
  index::sort_unique(out);
  auto end = out.begin();
  for (std::size_t at = 0; at < out.size(); at += kRunSize) {
    const std::span<DocId> run = std::span(out).subspan(at, std::min(kRunSize, out.size() - at));
    const std::span<DocId> kept = keep_having(run, {one_leads ? &other : &one, 1}, true);
    end = end == out.begin() + at ? end + kept.size() : std::ranges::copy(kept, end).out;
  }
  out.erase(end, out.end());
}

std::optional<MaxScore> TextMatcher::list_champions(bool only_heaviest, std::vector<DocId>& out) {
  std::size_t scoring = 0;
  for_each_scoring([&](const ClauseReader&) { ++scoring; });
  if (scoring != 1 || leaders().empty()) {
    return std::nullopt;
  }
  out.clear();
  const MaxScore rest = leaders()[0].list_champions(only_heaviest, out);
  deadline_.spend(out.size());
  index::sort_unique(out);
  return rest;
}

bool TextMatcher::matches_by_position() const {
  return std::ranges::any_of(required_, &ClauseReader::matches_by_position) || !leaders_are_exact_;
}

std::size_t TextMatcher::keep(std::span<DocId> docs, bool listed) {
  if (has_words_ && !listed) {
    docs = keep_having(docs, leaders(), true);
  }
  for (std::size_t i = 1; i < required_.size(); ++i) {
    docs = keep_having(docs, {&required_[i], 1}, true);
  }
  if (listed && !leaders_are_exact_) {  // last, since it reads positions
    docs = keep_having(docs, leaders(), true);
  }
  return excluded_.empty() ? docs.size() : keep_having(docs, excluded_, false).size();
}

std::span<const FieldIndex> TextMatcher::fields() {
  if (!fields_.empty()) return {fields_.data(), fields_.size()};
  for (const TextPlan::Clause& clause : plan_.clauses) {
    for (const TextPlan::Alternative& alternative : clause.alternatives) {
      if (std::ranges::count(fields_, alternative.field) == 0) fields_.push_back(alternative.field);
    }
  }
  return {fields_.data(), fields_.size()};
}

void TextMatcher::add_bounds_from_lengths(Docs docs, Points* points) {
  if (length_bounds_.empty()) {
    for (const FieldIndex field : fields()) length_bounds_.push_back({field});
  }
  for (LengthBounds& bounds : length_bounds_) {
    const index::Length* lengths = segment_.text(bounds.field)->lengths.data();
    PerDoc<std::uint8_t> places;
    std::uint64_t met = 0;
    for (std::size_t i = 0; i < docs.size(); ++i) {
      places[i] = std::min<index::Length>(lengths[docs[i]], LengthBounds::kLong);
      met |= std::uint64_t{1} << places[i];
    }
    for (std::uint64_t missing = met & ~bounds.known; missing != 0; missing &= missing - 1) {
      const int place = std::countr_zero(missing);
      for_each_scoring([&](const ClauseReader& clause) {
        bounds.points[place] += clause.max_score(bounds.field, place == LengthBounds::kLong ? UINT16_MAX : place);
      });
    }
    bounds.known |= met;
    for (std::size_t i = 0; i < docs.size(); ++i) points[i] += bounds.points[places[i]];
  }
}

void TextMatcher::add_points(Docs docs, Precision precision, Points* points) {
  constexpr std::size_t kFewDocs = 16;
  read_bonus();
  RunVectors run(docs);
  for (const FieldIndex field : fields()) {
    // Closeness will need the vectors of most of them, and then they are the cheapest way to the words too.
    const auto in_field = [&](const ClauseReader& clause) { return clause.has_field(field); };
    const index::TextIndex& text = *segment_.text(field);
    if (!text.vectors.empty() && (required_.size() > 1 || docs.size() <= kFewDocs) &&
        std::ranges::any_of(bonus_, in_field)) {
      run.gather(text);
    }
    for_each_scoring([&](ClauseReader& clause) { clause.add_points(field, run, precision, points); });
  }
}

void TextMatcher::score(Docs docs, Precision precision, double* scores) {
  if (!has_words_) {
    std::fill_n(scores, docs.size(), 1);
    return;
  }
  PerDoc<Points> points;
  std::fill_n(points.begin(), docs.size(), 0);
  if (precision == Precision::lengths) {
    add_bounds_from_lengths(docs, points.data());
  } else {
    add_points(docs, precision, points.data());
  }
  for (std::size_t i = 0; i < docs.size(); ++i) {
    scores[i] = static_cast<double>(points[i]) / kPointsPerUnit;
  }
}

}  // namespace freshet::execute
