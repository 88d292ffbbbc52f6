#include "searchnode/analysis/stemmer.h"

#include <libstemmer.h>

#include <algorithm>
#include <array>
#include <deque>
#include <new>

#include "common/runtime/error.h"
#include "searchnode/analysis/dictionary_stems.h"

namespace freshet::analysis {
namespace {

/// Snowball expects accents, which terms have lost. These endings stem wrongly unless they get them back.
struct Ending {
  std::string_view code;
  std::string_view folded;
  std::string_view restored;
};

// clang-format off
constexpr auto kEndings = std::to_array<Ending>({
    {"es", "cion", "ción"}, {"es", "ia", "ía"}, {"es", "ias", "ías"},
    {"fr", "ee", "ée"}, {"fr", "ees", "ées"}, {"fr", "iere", "ière"}, {"fr", "ieres", "ières"},
    {"it", "ita", "ità"},
    {"pt", "cao", "ção"}, {"pt", "coes", "ção"}, {"pt", "ao", "ão"}, {"pt", "oes", "ão"},
});
// clang-format on

/// Müller may be written Mueller.
void drop_umlaut_e(std::string& word) {
  for (std::size_t at = 1; at < word.size(); ++at) {
    const char vowel = word[at - 1];
    const bool in_diphthong =
        at >= 2 && vowel == 'u' && std::string_view("aeq").find(word[at - 2]) != std::string::npos;
    if (word[at] == 'e' && (vowel == 'a' || vowel == 'o' || vowel == 'u') && !in_diphthong) word.erase(at, 1);
  }
}

void replace_from(std::string& word, std::size_t at, std::string_view letter, std::string_view with) {
  for (at = word.find(letter, at); at != std::string::npos; at = word.find(letter, at)) {
    word.replace(at, letter.size(), with);
  }
}

/// By vowel harmony, an i that follows an a had no dot, and an o or u before an e had two.
void restore_turkish_vowels(std::string& word) {
  const std::size_t last = word.find_last_of("aeou");
  if (last == std::string::npos) return;
  if (word[last] == 'a') {
    replace_from(word, last, "i", "ı");
  } else if (word[last] == 'e') {
    replace_from(word, 0, "o", "ö");
    replace_from(word, 0, "u", "ü");
  }
}

void fold_turkish_vowels(std::string& word) {
  replace_from(word, 0, "ı", "i");
  replace_from(word, 0, "ö", "o");
  replace_from(word, 0, "ü", "u");
}

void restore_spelling(std::string_view code, std::string& word) {
  if (code == "de") drop_umlaut_e(word);
  if (code == "tr") restore_turkish_vowels(word);
  for (const Ending& ending : kEndings) {
    if (ending.code == code && word.ends_with(ending.folded)) {
      word.replace(word.size() - ending.folded.size(), ending.folded.size(), ending.restored);
      return;
    }
  }
}

/// Numbers and words with signs are left as they are.
bool can_inflect(std::string_view term) {
  return term.size() > 2 && std::ranges::none_of(term, [](unsigned char c) { return c < 'a'; });
}

}  // namespace

void Stemmer::Deleter::operator()(sb_stemmer* stemmer) const {
  sb_stemmer_delete(stemmer);
}

Stemmer::Stemmer(std::string_view language) : language_(language), code_(language_code(language)) {
  if (language == "none") return;
  if (const DictionarySource* source = dictionary_of(code_);
      source != nullptr && source->use == DictionarySource::Use::stems) {
    dictionary_ = &Hunspell::of(*source);
    return;
  }
  snowball_.reset(sb_stemmer_new(language_.c_str(), "UTF_8"));
  if (!snowball_) {
    throw UsageError("there is no stemmer for language \"" + language_ +
                     "\": name a Snowball language, such as \"en\" or \"german\", or \"none\"");
  }
}

Stemmer& Stemmer::of_this_thread(std::string_view language) {
  thread_local std::deque<Stemmer> stemmers;
  const auto found = std::ranges::find(stemmers, language, &Stemmer::language_);
  return found != stemmers.end() ? *found : stemmers.emplace_back(language);
}

std::string_view Stemmer::stem(std::string_view term) {
  if ((!snowball_ && dictionary_ == nullptr) || !can_inflect(term)) return term;
  Stemmed& recent = recent_[std::hash<std::string_view>()(term) % recent_.size()];
  if (recent.term != term) {
    recent.term.clear();
    const std::string word(term);  // which may be the very stem that is replaced
    find_stem(word, recent.stem);
    recent.term = word;
  }
  return recent.stem;
}

void Stemmer::find_stem(std::string_view term, std::string& stem) {
  if (dictionary_ != nullptr) {
    stem = code_ == "he" ? hebrew_stem(*dictionary_, term) : slavic_stem(*dictionary_, term);
    return;
  }
  stem = term;
  if (code_ != "en") restore_spelling(code_, stem);
  const sb_symbol* letters =
      sb_stemmer_stem(snowball_.get(), reinterpret_cast<const sb_symbol*>(stem.data()), static_cast<int>(stem.size()));
  if (letters == nullptr) throw std::bad_alloc();
  stem.assign(reinterpret_cast<const char*>(letters), sb_stemmer_length(snowball_.get()));
  if (code_ == "tr") fold_turkish_vowels(stem);
  if (stem.empty()) stem = term;
}

}  // namespace freshet::analysis
