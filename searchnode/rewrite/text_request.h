#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "common/schema/schema.h"

namespace freshet::rewrite {

inline constexpr std::size_t kMaxQueryBytes = 4096;
/// Words, numbers and Chinese or Japanese characters each count as one.
inline constexpr std::size_t kMaxQueryTokens = 256;

/// Cursors hash the numbers of these two.
enum class WordMatch { all, any, relax };
enum class TypoMode { fallback, always, off };
/// Which words `WordMatch::relax` does without. With `all_words`, any one of them will do.
enum class DropOrder { least_telling, last_words, first_words, all_words };

/// Takes the place of a field's configured weight.
struct FieldWeight {
  FieldIndex field = 0;
  double weight = 1;
};

/// What a shopper typed, and how to read it.
struct TextRequest {
  std::string q;
  std::vector<FieldIndex> fields;  ///< the fields to search, without repeats; with none, words match nothing
  WordMatch match = WordMatch::all;
  TypoMode typos = TypoMode::fallback;
  bool prefix = false;    ///< the last word may be unfinished
  bool operators = true;  ///< `"a phrase"`, `-word` and `prefix*` have their meaning
  DropOrder drop_order = DropOrder::least_telling;
  std::vector<FieldWeight> weights = {};
};

/// The last of `weights` that is for the field, or else the collection's.
inline double weight_of(const Collection& collection, std::span<const FieldWeight> weights, FieldIndex field) {
  double weight = collection.fields[field].weight;
  for (const FieldWeight& own : weights) weight = own.field == field ? own.weight : weight;
  return weight;
}

}  // namespace freshet::rewrite
