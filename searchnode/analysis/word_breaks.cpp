#include "searchnode/analysis/word_breaks.h"

#include <unicode/brkiter.h>
#include <unicode/uscript.h>

#include <algorithm>
#include <memory>

#include "common/runtime/error.h"

namespace freshet::analysis {
namespace {

icu::BreakIterator& dictionary_breaks() {
  thread_local const std::unique_ptr<icu::BreakIterator> breaks = [] {
    UErrorCode status = U_ZERO_ERROR;
    std::unique_ptr<icu::BreakIterator> made(icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
    invariant(U_SUCCESS(status), "ICU has its word dictionaries");
    return made;
  }();
  return *breaks;
}

/// A Chinese character means something by itself. Any two syllables of a foreign name are likely to be a word too.
int shortest_word_between(UChar32 before, UChar32 after) {
  const auto both = [&](UScriptCode script) {
    return uscript_hasScript(before, script) && uscript_hasScript(after, script);
  };
  if (uscript_hasScript(before, USCRIPT_HAN) || uscript_hasScript(after, USCRIPT_HAN)) return 1;
  return both(USCRIPT_KATAKANA) || both(USCRIPT_HIRAGANA) ? 3 : 2;
}

}  // namespace

std::size_t shortest_word(std::string_view before, std::string_view after) {
  const auto first_of = [](std::string_view text) { return icu::UnicodeString::fromUTF8(text).char32At(0); };
  return shortest_word_between(first_of(before), first_of(after));
}

std::vector<std::size_t> word_breaks(std::string_view run) {
  const icu::UnicodeString text = icu::UnicodeString::fromUTF8(run);
  icu::BreakIterator& breaks = dictionary_breaks();
  breaks.setText(text);
  std::vector<std::int32_t> bounds;
  for (std::int32_t at = breaks.first(); at != icu::BreakIterator::DONE; at = breaks.next()) bounds.push_back(at);

  const auto characters = [&](std::int32_t from, std::int32_t to) { return text.countChar32(from, to - from); };
  std::vector<std::size_t> cuts;
  std::int32_t last_cut = 0;
  for (std::size_t i = 1; i + 1 < bounds.size(); ++i) {
    const std::int32_t at = bounds[i];
    const int shortest = std::max(2, shortest_word_between(text.char32At(at - 1), text.char32At(at)));
    const bool between_singles = characters(bounds[i - 1], at) == 1 && characters(at, bounds[i + 1]) == 1;
    if (between_singles || characters(last_cut, at) < shortest || characters(at, text.length()) < shortest) continue;
    std::string before;
    cuts.push_back(text.tempSubString(0, at).toUTF8String(before).size());
    last_cut = at;
  }
  return cuts;
}

}  // namespace freshet::analysis
