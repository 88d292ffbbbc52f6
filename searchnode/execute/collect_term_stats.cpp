#include "searchnode/execute/collect_term_stats.h"

#include <algorithm>

#include "common/runtime/error.h"
#include "searchnode/analysis/spellings.h"
#include "searchnode/analysis/stemmer.h"
#include "searchnode/execute/search.h"
#include "searchnode/execute/term_groups.h"

namespace freshet::execute {
namespace {

index::Lexicon lexicon_of(const index::ReadView& view, const ColumnQuery& scope, Deadline deadline) {
  const bool expiring = scope.now && view.collection(scope.collection).expires;
  if (scope.filter.passes_all() && scope.text.clauses.empty() && !expiring) return {view, scope.collection};
  return {view, scope.collection, select(view, scope, deadline)};
}

/// Answers one request, a lookup and a field at a time.
class TermStatsCollector {
 public:
  TermStatsCollector(const TermStatsRequest& stats_request, const index::ReadView& view, const ColumnQuery& scope,
                     Deadline deadline)
      : stats_request_(stats_request),
        view_(view),
        scope_(scope),
        deadline_(deadline),
        lexicon_(lexicon_of(view, scope, deadline)) {}

  TermStats answer() {
    answer_.documents = lexicon_.documents();
    for (const FieldIndex field : stats_request_.fields) {
      const index::FieldTotals totals = lexicon_.totals(field);
      answer_.fields.push_back({totals.documents, totals.length});
    }
    answer_.found_terms.reserve(stats_request_.lookups.size() * stats_request_.fields.size());
    for (lookup_ = 0; lookup_ < stats_request_.lookups.size(); ++lookup_) {
      const std::size_t before = answer_.found_terms.size();
      for (const FieldIndex field : stats_request_.fields) {
        field_ = field;
        run(stats_request_.lookups[lookup_]);
        deadline_.spend(64);
      }
      if (stats_request_.lookups[lookup_].kind == TermLookup::Kind::completions) unite_fields(before);
    }
    if (scope_.group_by) {
      count_term_groups(view_, scope_, stats_request_.fields, answer_.found_terms, deadline_);
    }
    if (!std::ranges::is_sorted(answer_.found_terms)) std::ranges::sort(answer_.found_terms);
    return std::move(answer_);
  }

 private:
  void run(const TermLookup& lookup) {
    switch (lookup.kind) {
      case TermLookup::Kind::forms:
        for (index::TermCount& form : forms(lookup.text)) found(std::move(form.term), form.documents);
        return;
      case TermLookup::Kind::term:
        return found(lookup.text, lexicon_.documents(field_, lookup.text));
      case TermLookup::Kind::phrase:
        return found(lookup.text, count_phrase(lookup.text));
      case TermLookup::Kind::prefix:
        return found(lookup.text, any_starts_with(lookup.text) ? 1 : 0);
      case TermLookup::Kind::completions:
        return find_completions(lookup.text);
      case TermLookup::Kind::spellings:
        return find_spellings({lookup.text, analysis::typos_allowed(lookup.text), analysis::SpellingWalk::Goal::terms});
      case TermLookup::Kind::beginnings:
        return find_beginnings({lookup.text, 1, analysis::SpellingWalk::Goal::beginnings});
      case TermLookup::Kind::splits:
        for (std::string& split : lexicon_.splits(field_, lookup.text)) found(std::move(split), 1);
        return;
    }
  }

  void found(std::string text, std::uint64_t documents) {
    if (documents > 0) answer_.found_terms.push_back({lookup_, field_, std::move(text), documents});
  }

  /// Called at each step of a walk.
  void mind_deadline() { deadline_.spend(8); }

  std::vector<index::TermCount> forms(std::string_view term) const {
    analysis::Stemmer& stemmer =
        analysis::Stemmer::of_this_thread(view_.collection(scope_.collection).fields[field_].language);
    return lexicon_.forms(field_, std::string(stemmer.stem(term)));
  }

  std::uint64_t count_phrase(std::string_view phrase) const {
    TextPlan::Alternative alternative{.field = field_, .constant = true};
    for (std::size_t from = 0, to = 0; from < phrase.size(); from = to + 1) {
      to = std::min(phrase.find(' ', from), phrase.size());
      std::string term(phrase.substr(from, to - from));
      if (lexicon_.documents(field_, term) == 0) return 0;
      alternative.slots.push_back(
          {.terms = {std::move(term)}, .offset = static_cast<std::uint32_t>(alternative.slots.size())});
    }
    if (alternative.slots.empty()) return 0;
    ColumnQuery query{.collection = scope_.collection, .filter = scope_.filter, .now = scope_.now, .limit = 0};
    query.text.clauses.push_back({.alternatives = {std::move(alternative)}});
    return search(view_, query, deadline_).total;
  }

  bool any_starts_with(std::string_view prefix) {
    index::Lexicon::Cursor cursor = lexicon_.terms(field_);
    for (cursor.seek(prefix); !cursor.done() && cursor.term().starts_with(prefix); cursor.next()) {
      if (cursor.documents() > 0) return true;
      mind_deadline();
    }
    return false;
  }

  void find_completions(std::string_view prefix) {
    index::Lexicon::Cursor cursor = lexicon_.terms(field_);
    for (cursor.seek(prefix); !cursor.done() && cursor.term().starts_with(prefix); cursor.next()) {
      found(std::string(cursor.term()), cursor.documents());
      if (answer_.found_terms.size() > kMaxCompletions) {
        throw TextLimitError("more than " + std::to_string(kMaxCompletions) + " words begin with \"" +
                             std::string(prefix) + "\": type another letter");
      }
      mind_deadline();
    }
  }

  /// Leaves one term found for each term among those from `first` on, which counts a document once.
  void unite_fields(std::size_t first) {
    if (stats_request_.fields.size() < 2) return;
    std::vector<FoundTerm>& found_terms = answer_.found_terms;
    std::ranges::sort(std::span(found_terms).subspan(first), {}, &FoundTerm::text);
    std::size_t kept = first;
    for (std::size_t at = first, next = 0; at < found_terms.size(); at = next) {
      for (next = at + 1; next < found_terms.size() && found_terms[next].text == found_terms[at].text;) ++next;
      FoundTerm united = std::move(found_terms[at]);
      united.field = stats_request_.fields.front();
      if (next - at > 1) united.documents = lexicon_.documents(stats_request_.fields, united.text);
      found_terms[kept++] = std::move(united);
      mind_deadline();
    }
    found_terms.resize(kept);
  }

  void walk_terms(analysis::SpellingWalk& walk, const auto& on_match) {
    index::Lexicon::Cursor cursor = lexicon_.terms(field_);
    for (cursor.seek(""); !cursor.done(); mind_deadline()) {
      const analysis::SpellingWalk::Step step = walk.visit(cursor.term());
      if (step.matched > 0) on_match(cursor, cursor.term().substr(0, step.matched));
      if (step.seek.empty()) {
        cursor.next();
      } else {
        cursor.seek(step.seek);
      }
    }
  }

  void find_spellings(analysis::SpellingWalk walk) {
    walk_terms(walk, [&](const index::Lexicon::Cursor& cursor, std::string_view term) {
      found(std::string(term), cursor.documents());
    });
  }

  void find_beginnings(analysis::SpellingWalk walk) {
    walk_terms(walk, [&](const index::Lexicon::Cursor&, std::string_view beginning) {
      found(std::string(beginning), any_starts_with(beginning) ? 1 : 0);
    });
  }

  const TermStatsRequest& stats_request_;
  const index::ReadView& view_;
  const ColumnQuery& scope_;
  Deadline deadline_;
  index::Lexicon lexicon_;
  TermStats answer_;
  std::uint32_t lookup_ = 0;
  FieldIndex field_ = 0;
};

}  // namespace

TermStats collect_term_stats(const TermStatsRequest& stats_request, const index::ReadView& view,
                             const ColumnQuery& scope, Deadline deadline) {
  const std::vector<Field>& fields = view.collection(scope.collection).fields;
  for (const FieldIndex field : stats_request.fields) {
    if (field >= fields.size() || !fields[field].has_terms()) {
      throw FormatError("a request for term statistics names field " + std::to_string(field) + ", which has no terms");
    }
  }
  return TermStatsCollector(stats_request, view, scope, deadline).answer();
}

}  // namespace freshet::execute
