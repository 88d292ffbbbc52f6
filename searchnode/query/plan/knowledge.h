#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "searchnode/query/plan/lexicon_question.h"

namespace freshet::plan {

using Findings = std::span<const Finding>;

/// What the columns have said so far, and what is yet to be asked. Planning code simply looks up what it needs, and is
/// run again once the lookups that missed have been answered. Not thread-safe.
class Knowledge {
 public:
  explicit Knowledge(std::vector<FieldIndex> fields) : question_{.fields = std::move(fields)} {}

  /// Empty until the probe is answered. Findings are valid as long as this object.
  Findings find(Probe::Kind kind, std::string_view text);

  /// The lookups that missed, or null.
  const LexiconQuestion* question() const { return question_.probes.empty() ? nullptr : &question_; }
  void accept(LexiconAnswer merged);

  const std::vector<FieldIndex>& fields() const { return question_.fields; }
  /// The first answer, for the sizes of the collection and its fields. Null before it.
  const LexiconAnswer* sizes() const { return answers_.empty() ? nullptr : &answers_.front(); }

 private:
  struct Answered {
    Probe probe;
    Findings findings;
  };

  LexiconQuestion question_;
  std::vector<Answered> answered_;
  std::vector<LexiconAnswer> answers_;
};

/// The findings of one probe that are in `field`.
Findings in_field(Findings findings, FieldIndex field);

/// How many documents have any of the findings, estimated as the sum in the field where that is greatest. One figure
/// for all fields keeps a word that is rare only in titles from outweighing the others.
std::uint64_t frequency(Findings findings);

}  // namespace freshet::plan
