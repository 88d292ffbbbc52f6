#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "common/runtime/time.h"
#include "common/schema/schema.h"

namespace freshet {

class ReadView;
struct ColumnQuery;

/// The most terms of one column that `suggest` ranks. A prefix in a search may stand for any number.
inline constexpr std::size_t kMaxCompletions = 500'000;

/// A query that passes one of the stated limits. The message names the limit and is meant for the client.
class TextLimitError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One thing that the planner wants to know of every column.
struct Probe {
  /// The numbers are sent between nodes: add to them, never reorder them.
  enum class Kind : std::uint8_t {
    forms,        ///< the terms that share the stem of `text`
    term,         ///< `text` alone
    phrase,       ///< the terms of `text`, which spaces separate, one after the other
    prefix,       ///< whether any term starts with `text`; not counted
    completions,  ///< every term that starts with `text`, counted over all fields and listed under the first
    spellings,    ///< the terms that are a typo or two away from `text`
    beginnings,   ///< the beginnings of terms that are a typo away from `text`; not counted
    splits,       ///< `text` as a term and a form of another, whether or not they ever meet; not counted
  };

  Kind kind = Kind::term;
  std::string text;

  bool operator==(const Probe&) const = default;
};

struct LexiconQuestion {
  std::vector<FieldIndex> fields;  ///< the text fields that count
  std::vector<Probe> probes;

  bool operator==(const LexiconQuestion&) const = default;
};

/// A term, or a phrase with spaces between its terms, that is in one field of at least one document.
struct Finding {
  std::uint32_t probe = 0;  ///< a position in `LexiconQuestion::probes`
  FieldIndex field = 0;
  std::string text;
  std::uint64_t documents = 0;

  auto operator<=>(const Finding&) const = default;
};

struct FieldSize {
  std::uint64_t documents = 0;  ///< that have text in the field
  std::uint64_t length = 0;     ///< summed over them

  bool operator==(const FieldSize&) const = default;
};

/// What one column knows, or several after `merge`.
struct LexiconAnswer {
  std::uint64_t documents = 0;
  std::vector<FieldSize> fields;  ///< one for each of the question's
  std::vector<Finding> findings;  ///< by probe, field and text

  /// Adds another column's answer to the same question. Their order does not matter. An empty answer is neutral.
  void merge(LexiconAnswer other);
  bool operator==(const LexiconAnswer&) const = default;
};

/// Answers from those documents of one column that match the collection, filter, `now` and text of `scope`. Throws
/// `TextLimitError`, `DeadlineExceeded`, or `FormatError` if the question does not fit the collection.
LexiconAnswer answer_question(const LexiconQuestion& question, const ReadView& view, const ColumnQuery& scope,
                              TimePoint deadline = TimePoint::max());

/// The versioned form between nodes. Decoding throws `FormatError`.
std::string encode_question(const LexiconQuestion& question);
LexiconQuestion decode_question(std::string_view bytes);
std::string encode_answer(const LexiconAnswer& answer);
LexiconAnswer decode_answer(std::string_view bytes);

}  // namespace freshet
