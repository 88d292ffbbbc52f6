#include "searchnode/live/anchors.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "searchnode/analysis/stemmer.h"
#include "searchnode/analysis/utf8.h"
#include "searchnode/index/column_state.h"
#include "searchnode/index/filtering/condition.h"
#include "searchnode/index/lexicon.h"

namespace freshet::live {
namespace {

/// Anchors of which one is needed, and about how many documents have one.
struct Cover {
  Anchors anchors;
  std::uint64_t documents = 0;
};

/// Empty where a document may pass without any anchor, as for a negation.
using MaybeCover = std::optional<Cover>;

/// For parts that must all hold.
void keep_rarer(MaybeCover& rarest, MaybeCover other) {
  if (other && (!rarest || other->documents < rarest->documents)) rarest = std::move(other);
}

/// For parts of which one must hold.
void add_cover(MaybeCover& sum, const MaybeCover& other) {
  if (!sum || !other) return sum.reset();
  sum->anchors.insert(sum->anchors.end(), other->anchors.begin(), other->anchors.end());
  sum->documents += other->documents;
}

class CoverFinder {
 public:
  CoverFinder(const index::ReadView& view, CollectionIndex collection)
      : collection_(view.collection(collection)), state_(view.state(collection)), lexicon_(view, collection) {}

  MaybeCover of_plan(const TextPlan& plan) const {
    MaybeCover rarest_required;
    MaybeCover any_optional = Cover{};
    bool has_optional = false;
    for (const TextPlan::Clause& clause : plan.clauses) {
      if (clause.role == TextPlan::Role::required) keep_rarer(rarest_required, of_clause(clause));
      if (clause.role == TextPlan::Role::optional) add_cover(any_optional, of_clause(clause));
      has_optional = has_optional || clause.role == TextPlan::Role::optional;
    }
    const bool has_required = std::ranges::count(plan.clauses, TextPlan::Role::required, &TextPlan::Clause::role) > 0;
    return has_required || !has_optional ? rarest_required : any_optional;
  }

  MaybeCover of_filter(const Filter& filter) const {
    MaybeCover cover;
    if (filter.kind == Filter::Kind::all) {
      for (const Filter& child : filter.children) keep_rarer(cover, of_filter(child));
    } else if (filter.kind == Filter::Kind::any || filter.kind == Filter::Kind::unknown) {
      cover.emplace();
      for (const Filter& child : filter.children) add_cover(cover, of_filter(child));
    } else if (std::optional<Anchors> anchors = anchors_of_test(filter)) {
      cover = {std::move(*anchors)};
      for (const auto& segment : state_.segments) {
        cover->documents += index::Condition::of(*segment, std::array{&filter}).estimate;
      }
    }
    return cover;
  }

  /// The rarest range that a match needs.
  MaybeCover of_ranges(const Filter& filter) const {
    if (filter.kind != Filter::Kind::all) return filter.kind == Filter::Kind::range ? of_filter(filter) : std::nullopt;
    MaybeCover rarest;
    for (const Filter& child : filter.children) keep_rarer(rarest, of_ranges(child));
    return rarest;
  }

 private:
  MaybeCover of_clause(const TextPlan::Clause& clause) const {
    MaybeCover any = Cover{};
    for (const TextPlan::Alternative& alternative : clause.alternatives) {
      MaybeCover rarest;
      for (const TextPlan::Slot& slot : alternative.slots) keep_rarer(rarest, of_slot(alternative.field, slot));
      add_cover(any, rarest);
    }
    return any;
  }

  Cover of_slot(FieldIndex field, const TextPlan::Slot& slot) const {
    Cover cover;
    for (const std::string& term : slot.terms) {
      cover.anchors.push_back({slot.prefix ? Anchor::Kind::term_prefix : Anchor::Kind::term, {field}, term});
      // Counting a prefix would walk its terms. Guess that each letter leaves a quarter.
      cover.documents += slot.prefix ? lexicon_.documents() >> std::min<std::size_t>(2 * term.size(), 10)
                                     : lexicon_.documents(field, term);
    }
    return cover;
  }

  std::optional<Anchors> anchors_of_test(const Filter& test) const {
    if (test.kind != Filter::Kind::in && test.kind != Filter::Kind::under && test.kind != Filter::Kind::range)
      return {};
    const Field* field = test.field.field == FieldRef::kKey ? nullptr : &collection_.fields[test.field.field];
    if (field != nullptr && field->fold) return {};
    if (test.kind == Filter::Kind::range) {
      const auto is_text = [](const Filter::Bound& bound) { return std::holds_alternative<std::string>(bound.value); };
      if (!has_one_value(test.field, collection_) || is_text(test.low) || is_text(test.high)) return {};
      FieldRange range{test.field.field};
      range.low = as_double(view_of(test.low.value)).value_or(range.low);
      range.high = as_double(view_of(test.high.value)).value_or(range.high);
      return Anchors{{.range = range}};
    }
    Anchors anchors;
    for (const Scalar& value : test.values) {
      // A double has several spellings: in a member's text, and as a zero or NaN.
      if (std::holds_alternative<double>(value)) return {};
      anchors.push_back(
          {test.kind == Filter::Kind::in ? Anchor::Kind::value : Anchor::Kind::value_prefix, test.field, value});
    }
    return anchors;
  }

  const Collection& collection_;
  const index::CollectionState& state_;
  index::Lexicon lexicon_;
};

}  // namespace

bool has_one_value(const FieldRef& field, const Collection& collection) {
  return field.field != FieldRef::kKey && !field.member && !collection.fields[field.field].array;
}

std::optional<double> as_double(const ScalarView& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return static_cast<double>(*integer);
  const auto* real = std::get_if<double>(&value);
  if (real == nullptr) return std::nullopt;
  return std::isnan(*real) ? std::numeric_limits<double>::infinity() : *real;
}

Anchors anchors_of(const ColumnQuery& query, const index::ReadView& view) {
  const CoverFinder finder(view, query.collection);
  MaybeCover rarest = query.neighbours ? std::nullopt : finder.of_plan(query.text);
  keep_rarer(rarest, finder.of_filter(query.filter));
  Anchors anchors = rarest ? std::move(rarest->anchors) : Anchors{{}};
  if (const MaybeCover ranged = finder.of_ranges(query.filter)) {
    for (Anchor& anchor : anchors) anchor.range = anchor.range ? anchor.range : ranged->anchors.front().range;
  }
  return anchors;
}

std::optional<FieldRange> range_of_hits(const Task& task, const Collection& collection) {
  if (!task.last || task.query.group_by || task.query.sort.empty()) return std::nullopt;
  const SortKey& lead = task.query.sort.front();
  const std::optional<double> last = as_double(view_of(task.last->values.at(0)));
  if (!last || lead.by != SortKey::By::field || !has_one_value(lead.field, collection)) return std::nullopt;
  FieldRange range{lead.field.field};
  (lead.descending ? range.low : range.high) = *last;
  return range;
}

Anchors stems_asked_about(const Task& task, const index::ReadView& view) {
  Anchors anchors;
  for (const FieldIndex field : task.stats_request->fields) {
    analysis::Stemmer& stemmer =
        analysis::Stemmer::of_this_thread(view.collection(task.query.collection).fields[field].language);
    const auto add = [&](std::string_view term) {
      anchors.push_back({Anchor::Kind::stem, {field}, std::string(stemmer.stem(term))});
    };
    for (const TermLookup& lookup : task.stats_request->lookups) {
      const std::string_view word = lookup.text;
      if (lookup.kind == TermLookup::Kind::forms) add(word);
      for (std::size_t cut = 1; cut < word.size() && lookup.kind == TermLookup::Kind::splits; ++cut) {
        if (analysis::starts_character(word[cut])) add(2 * cut < word.size() ? word.substr(cut) : word.substr(0, cut));
      }
    }
  }
  return anchors;
}

}  // namespace freshet::live
