#include <algorithm>

#include "common/runtime/error.h"
#include "searchnode/query/execute/execute.h"
#include "searchnode/query/plan/lexicon_question.h"
#include "searchnode/query/plan/spellings.h"
#include "searchnode/text/stemmer.h"

namespace freshet {
namespace {

using plan::SpellingWalk;

Lexicon lexicon_of(const ReadView& view, const ColumnQuery& scope, TimePoint deadline) {
  const bool expiring = scope.now && view.collection(scope.collection).expires;
  if (scope.filter.passes_all() && scope.text.clauses.empty() && !expiring) return {view, scope.collection};
  return {view, scope.collection, select(view, scope, deadline)};
}

/// Answers one question, a probe and a field at a time.
class Respondent {
 public:
  Respondent(const LexiconQuestion& question, const ReadView& view, const ColumnQuery& scope, TimePoint deadline)
      : question_(question),
        view_(view),
        scope_(scope),
        deadline_(deadline),
        lexicon_(lexicon_of(view, scope, deadline)) {}

  LexiconAnswer answer() {
    answer_.documents = lexicon_.documents();
    for (const FieldIndex field : question_.fields) {
      const FieldTotals totals = lexicon_.totals(field);
      answer_.fields.push_back({totals.documents, totals.length});
    }
    answer_.findings.reserve(question_.probes.size() * question_.fields.size());
    for (probe_ = 0; probe_ < question_.probes.size(); ++probe_) {
      const std::size_t before = answer_.findings.size();
      for (const FieldIndex field : question_.fields) {
        field_ = field;
        run(question_.probes[probe_]);
      }
      if (question_.probes[probe_].kind == Probe::Kind::completions) unite_fields(before);
    }
    if (!std::ranges::is_sorted(answer_.findings)) std::ranges::sort(answer_.findings);
    return std::move(answer_);
  }

 private:
  void run(const Probe& probe) {
    switch (probe.kind) {
      case Probe::Kind::forms:
        for (TermCount& form : forms(probe.text)) found(std::move(form.term), form.documents);
        return;
      case Probe::Kind::term:
        return found(probe.text, lexicon_.documents(field_, probe.text));
      case Probe::Kind::phrase:
        return found(probe.text, count_phrase(probe.text));
      case Probe::Kind::prefix:
        return found(probe.text, any_starts_with(probe.text) ? 1 : 0);
      case Probe::Kind::completions:
        return find_completions(probe.text);
      case Probe::Kind::spellings:
        return find_spellings({probe.text, plan::typos_allowed(probe.text), SpellingWalk::Goal::terms});
      case Probe::Kind::beginnings:
        return find_beginnings({probe.text, 1, SpellingWalk::Goal::beginnings});
      case Probe::Kind::splits:
        return find_splits(probe.text);
    }
  }

  void found(std::string text, std::uint64_t documents) {
    if (documents > 0) answer_.findings.push_back({probe_, field_, std::move(text), documents});
  }

  /// Called at each step of a walk.
  void mind_deadline() {
    if (++steps_ % 256 == 0 && TimePoint::clock::now() > deadline_) throw DeadlineExceeded();
  }

  std::vector<TermCount> forms(std::string_view term) const {
    Stemmer& stemmer = Stemmer::of_this_thread(view_.collection(scope_.collection).fields[field_].language);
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
    return execute(view_, query, deadline_).total;
  }

  bool any_starts_with(std::string_view prefix) {
    Lexicon::Cursor cursor = lexicon_.terms(field_);
    for (cursor.seek(prefix); !cursor.done() && cursor.term().starts_with(prefix); cursor.next()) {
      if (cursor.documents() > 0) return true;
      mind_deadline();
    }
    return false;
  }

  void find_completions(std::string_view prefix) {
    Lexicon::Cursor cursor = lexicon_.terms(field_);
    for (cursor.seek(prefix); !cursor.done() && cursor.term().starts_with(prefix); cursor.next()) {
      found(std::string(cursor.term()), cursor.documents());
      if (answer_.findings.size() > kMaxCompletions) {
        throw TextLimitError("more than " + std::to_string(kMaxCompletions) + " words begin with \"" +
                             std::string(prefix) + "\": type another letter");
      }
      mind_deadline();
    }
  }

  /// Leaves one finding for each term among those from `first` on, which counts a document once.
  void unite_fields(std::size_t first) {
    if (question_.fields.size() < 2) return;
    std::vector<Finding>& findings = answer_.findings;
    std::ranges::sort(std::span(findings).subspan(first), {}, &Finding::text);
    std::size_t kept = first;
    for (std::size_t at = first, next = 0; at < findings.size(); at = next) {
      for (next = at + 1; next < findings.size() && findings[next].text == findings[at].text;) ++next;
      Finding united = std::move(findings[at]);
      united.field = question_.fields.front();
      if (next - at > 1) united.documents = lexicon_.documents(question_.fields, united.text);
      findings[kept++] = std::move(united);
      mind_deadline();
    }
    findings.resize(kept);
  }

  void walk_terms(SpellingWalk& walk, const auto& on_match) {
    Lexicon::Cursor cursor = lexicon_.terms(field_);
    for (cursor.seek(""); !cursor.done(); mind_deadline()) {
      const SpellingWalk::Step step = walk.visit(cursor.term());
      if (step.matched > 0) on_match(cursor, cursor.term().substr(0, step.matched));
      if (step.seek.empty()) {
        cursor.next();
      } else {
        cursor.seek(step.seek);
      }
    }
  }

  void find_spellings(SpellingWalk walk) {
    walk_terms(walk, [&](const Lexicon::Cursor& cursor, std::string_view term) {
      found(std::string(term), cursor.documents());
    });
  }

  void find_beginnings(SpellingWalk walk) {
    walk_terms(walk, [&](const Lexicon::Cursor&, std::string_view beginning) {
      found(std::string(beginning), any_starts_with(beginning) ? 1 : 0);
    });
  }

  void find_splits(std::string_view word) {
    for (std::size_t cut = 1; cut < word.size(); ++cut) {
      const std::string_view left = word.substr(0, cut);
      if (!plan::starts_character(word[cut]) || lexicon_.documents(field_, left) == 0) continue;
      for (const TermCount& form : forms(word.substr(cut))) found(std::string(left) + ' ' + form.term, 1);
    }
  }

  const LexiconQuestion& question_;
  const ReadView& view_;
  const ColumnQuery& scope_;
  TimePoint deadline_;
  Lexicon lexicon_;
  LexiconAnswer answer_;
  std::uint32_t probe_ = 0;
  FieldIndex field_ = 0;
  std::uint32_t steps_ = 0;
};

}  // namespace

LexiconAnswer answer_question(const LexiconQuestion& question, const ReadView& view, const ColumnQuery& scope,
                              TimePoint deadline) {
  const std::vector<Field>& fields = view.collection(scope.collection).fields;
  for (const FieldIndex field : question.fields) {
    if (field >= fields.size() || fields[field].type != FieldType::text) {
      throw FormatError("a lexicon question names field " + std::to_string(field) + ", which is not a text field");
    }
  }
  return Respondent(question, view, scope, deadline).answer();
}

}  // namespace freshet
