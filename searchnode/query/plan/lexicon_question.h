#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "common/schema/schema.h"

namespace freshet {

class Lexicon;

/// A query that passes one of the stated limits. The message names the limit and is meant for the client.
class TextLimitError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One thing that the planner wants to know of every column.
struct Probe {
  /// The numbers are sent between nodes: add to them, never reorder them.
  enum class Kind : std::uint8_t {
    forms,        ///< `text` and the terms that share its stem
    term,         ///< `text` alone
    phrase,       ///< the terms of `text`, which spaces separate, one after the other
    prefix,       ///< the first term that starts with `text`
    completions,  ///< every term that starts with `text`
    spellings,    ///< the terms that are a typo or two away from `text`
    beginnings,   ///< the beginnings of terms that are a typo away from `text`
    splits,       ///< the ways in which `text` is two terms, each with the frequency of the rarer one
    phrases,      ///< those of the `splits` that stand next to each other, each with the frequency of the phrase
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

/// A term, or a phrase with spaces between its terms, that is in at least one document.
struct Finding {
  std::uint32_t probe = 0;  ///< a position in `LexiconQuestion::probes`
  std::string text;
  std::uint64_t documents = 0;

  bool operator==(const Finding&) const = default;
};

/// What one column knows, or several after `merge`.
struct LexiconAnswer {
  std::uint64_t documents = 0;
  std::vector<std::uint64_t> field_lengths;  ///< summed over the documents, for each of the question's fields
  std::vector<Finding> findings;             ///< by probe, then by text

  /// Adds another column's answer to the same question. Their order does not matter. An empty answer is neutral.
  void merge(LexiconAnswer other);
  bool operator==(const LexiconAnswer&) const = default;
};

/// Answers for one column. Throws `TextLimitError`, or `FormatError` if the question does not fit the collection.
LexiconAnswer answer_question(const LexiconQuestion& question, const Collection& collection, const Lexicon& lexicon);

/// The versioned form between nodes. Decoding throws `FormatError`.
std::string encode_question(const LexiconQuestion& question);
LexiconQuestion decode_question(std::string_view bytes);
std::string encode_answer(const LexiconAnswer& answer);
LexiconAnswer decode_answer(std::string_view bytes);

}  // namespace freshet
