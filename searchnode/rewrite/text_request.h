#pragma once

#include <cstddef>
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

/// What a shopper typed, and how to read it.
struct TextRequest {
  std::string q;
  std::vector<FieldIndex> fields;  ///< the fields to search, without repeats; with none, words match nothing
  WordMatch match = WordMatch::all;
  TypoMode typos = TypoMode::fallback;
  bool prefix = false;    ///< the last word may be unfinished
  bool operators = true;  ///< `"a phrase"`, `-word` and `prefix*` have their meaning
  DropOrder drop_order = DropOrder::least_telling;
};

}  // namespace freshet::rewrite
