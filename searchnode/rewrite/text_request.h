#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "common/schema/schema.h"

namespace freshet::rewrite {

inline constexpr std::size_t kMaxQueryBytes = 4096;
/// Words, numbers and Chinese or Japanese characters each count as one.
inline constexpr std::size_t kMaxQueryTokens = 256;

enum class WordMatch { all, any };
enum class TypoMode { fallback, always, off };

/// What a shopper typed, and how to read it.
struct TextRequest {
  std::string q;
  std::vector<FieldIndex> fields;  ///< the text fields to search, without repeats; with none, words match nothing
  WordMatch match = WordMatch::all;
  TypoMode typos = TypoMode::fallback;
  bool prefix = false;    ///< the last word may be unfinished
  bool operators = true;  ///< `"a phrase"`, `-word` and `prefix*` have their meaning
};

}  // namespace freshet::rewrite
