#include "searchnode/execute/text/clause_reader.h"

#include <algorithm>

namespace freshet::execute {

constexpr std::size_t kMaxComparedAlternatives = 32;

ClauseReader::ClauseReader(const Segment& segment, const TextPlan& plan, const TextPlan::Clause& clause,
                           Deadline& deadline)
    : is_required_(clause.role == TextPlan::Role::required) {
  using Use = AlternativeReader::Use;
  const Use use = clause.role == TextPlan::Role::bonus ? Use::scoring : Use::matching;
  for (const TextPlan::Alternative& alternative : clause.alternatives) {
    const auto scoring = std::ranges::find(plan.fields, alternative.field, &TextPlan::FieldScoring::field);
    AlternativeReader reader(*segment.text(alternative.field), alternative,
                             scoring != plan.fields.end() ? *scoring : TextPlan::FieldScoring{}, use, deadline);
    if (reader.cost() != 0) {
      alternatives_.reserve(clause.alternatives.size());
      const auto place = std::ranges::upper_bound(alternatives_, reader.field(), {}, &AlternativeReader::field);
      alternatives_.insert(place, std::move(reader));
    }
  }
  for (std::size_t i = 0; i < alternatives_.size(); ++i) {
    if (i == 0 || alternatives_[i].field() != alternatives_[i - 1].field()) {
      parts_.push_back({.begin = i});
    }
    parts_.back().end = i + 1;
  }
  for (std::uint32_t i = 0; i < alternatives_.size(); ++i) {
    const AlternativeReader& next = alternatives_[i];
    if (alternatives_.size() <= kMaxComparedAlternatives) {
      if (std::ranges::any_of(matching_, [&](std::uint32_t kept) { return alternatives_[kept].includes(next); }))
        continue;
      const auto needless =
          std::ranges::remove_if(matching_, [&](std::uint32_t kept) { return next.includes(alternatives_[kept]); });
      matching_.erase(needless.begin(), needless.end());
    }
    matching_.push_back(i);
  }
  for (const std::uint32_t i : matching_) cost_ += alternatives_[i].cost();
}

bool ClauseReader::matches_by_position() const {
  return std::ranges::any_of(matching_, [&](std::uint32_t i) { return alternatives_[i].matches_by_position(); });
}

Points ClauseReader::max_score() const {
  Points sum = 0;
  for (const FieldPart& part : parts_) {
    Points most = 0;
    for (std::size_t i = part.begin; i < part.end; ++i) {
      most = std::max(most, alternatives_[i].max_score());
    }
    sum += most;
  }
  return sum;
}

Points ClauseReader::max_score(FieldIndex field, index::Length length) const {
  Points most = 0;
  for (const AlternativeReader& alternative : alternatives_) {
    if (alternative.field() == field) most = std::max(most, alternative.max_score(length));
  }
  return most;
}

bool ClauseReader::has_field(FieldIndex field) const {
  return std::ranges::find(alternatives_, field, &AlternativeReader::field) != alternatives_.end();
}

bool ClauseReader::reads_positions() const {
  return std::ranges::any_of(alternatives_, &AlternativeReader::reads_positions);
}

DocId ClauseReader::horizon(DocId from, std::size_t postings) {
  DocId end = kNoDoc;
  for (AlternativeReader& alternative : alternatives_) {
    end = std::min(end, alternative.horizon(from, postings));
  }
  return end;
}

Points ClauseReader::find_bound(DocId from, DocId to) {
  bound_ = 0;
  for (FieldPart& part : parts_) {
    part.bound = 0;
    for (AlternativeReader& alternative : alternatives_of(part)) {
      part.bound = std::max(part.bound, alternative.bound(from, to));
    }
    bound_ += part.bound;
  }
  return bound_;
}

// A document that gets `needed` does so in each field that it matches in, with the best that the other fields can add.
void ClauseReader::list(DocId from, DocId to, Points needed, std::vector<DocId>& out) {
  if (needed <= 0) {
    for (const std::uint32_t i : matching_) alternatives_[i].list(from, to, 0, out);
    return;
  }
  for (const FieldPart& part : parts_) {
    for (AlternativeReader& alternative : alternatives_of(part)) {
      alternative.list(from, to, needed - (bound_ - part.bound), out);
    }
  }
}

MaxScore ClauseReader::list_champions(bool only_heaviest, std::vector<DocId>& out) {
  MaxScore sum;
  for (const FieldPart& part : parts_) {
    const std::span<AlternativeReader> alternatives = alternatives_of(part);
    const auto weight = [](const AlternativeReader& one) { return one.max_score(); };
    const AlternativeReader* heaviest = &*std::ranges::max_element(alternatives, {}, weight);
    MaxScore best;
    for (AlternativeReader& one : alternatives) {
      best.raise_to(only_heaviest && &one != heaviest ? MaxScore{one.max_score()} : one.list_champions(out));
    }
    sum = {sum.most + best.most, std::max(sum.from, best.from)};
  }
  return sum;
}

void ClauseReader::add_presence(Docs docs, std::uint32_t* found) {
  RunVectors run(docs);
  for (const std::uint32_t i : matching_) alternatives_[i].add_presence(run, found);
}

void ClauseReader::add_points(FieldIndex field, RunVectors& run, Precision precision, Points* points) {
  const auto field_of = [&](const FieldPart& part) { return alternatives_[part.begin].field(); };
  const auto part = std::ranges::find(parts_, field, field_of);
  if (part == parts_.end()) return;
  const std::size_t count = run.docs().size();
  PerDoc<Points> best;
  std::fill_n(best.begin(), count, 0);
  for (std::size_t i = part->begin; i < part->end; ++i) {
    if (is_required_ && matching_.size() == 1 && matching_[0] == i) {
      alternatives_[i].raise_points_of_matches(run, precision, best.data());
    } else {
      alternatives_[i].raise_points(run, precision, best.data());
    }
  }
  for (std::size_t i = 0; i < count; ++i) points[i] += best[i];
}

}  // namespace freshet::execute
