#include "searchnode/analysis/hunspell.h"

#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <fstream>
#include <optional>
#include <sstream>

#include "common/runtime/error.h"
#include "searchnode/analysis/analyzer.h"
#include "searchnode/analysis/made_once.h"
#include "searchnode/analysis/utf8.h"

namespace freshet::analysis {
namespace {

constexpr std::size_t kLongestAffixBytes = 20;
constexpr std::string_view kAffixBlanks = " \t\r";

std::string bytes_in(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  std::ostringstream bytes;
  if (!(bytes << file.rdbuf())) throw UsageError("cannot read the dictionary " + path.string());
  return std::move(bytes).str();
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

std::vector<std::string_view> words_of_line(std::string_view line) {
  std::vector<std::string_view> words;
  for (std::size_t at = 0; (at = line.find_first_not_of(kAffixBlanks, at)) != std::string_view::npos;) {
    words.push_back(line.substr(at, line.find_first_of(kAffixBlanks, at) - at));
    at += words.back().size();
  }
  return words;
}

std::string encoding_of(std::string_view affix_file) {
  while (!affix_file.empty()) {
    const std::vector<std::string_view> words = words_of_line(take_until(affix_file, '\n'));
    if (words.size() >= 2 && words[0] == "SET") return std::string(words[1]);
  }
  return "ISO8859-1";
}

std::string as_utf8(std::string_view bytes, const std::string& encoding) {
  if (encoding == "UTF-8") return std::string(bytes);
  std::string text;
  return icu::UnicodeString(bytes.data(), static_cast<std::int32_t>(bytes.size()), encoding.c_str()).toUTF8String(text);
}

}  // namespace

/// Folds words as the analyzer does, but letter by letter from a table, which is many times faster.
class Hunspell::Folder {
 public:
  Folder() : letters_(kLetters) {
    Analyzer analyzer;
    for (char32_t letter = 0; letter < kLetters; ++letter) {
      const std::span<const Token> tokens = analyzer.analyze(utf8_of(letter));
      if (tokens.size() == 1 && tokens[0].kind == TokenKind::word) letters_[letter] = tokens[0].term;
    }
  }

  /// False if the word is not one term.
  bool append(std::string_view word, std::string& out) const {
    for (std::size_t at = 0; at < word.size();) {
      const char32_t letter = next_letter(word, at);
      if (letter == U'\'') continue;
      if (letter >= kLetters || letters_[letter].empty()) return false;
      out += letters_[letter];
    }
    return true;
  }

  std::optional<std::string> affix(std::string_view text) const {
    std::string folded;
    return text == "0" || append(text, folded) ? std::optional(folded) : std::nullopt;
  }

 private:
  /// Latin, Cyrillic and Hebrew lie below.
  static constexpr char32_t kLetters = 0x600;
  std::vector<std::string> letters_;
};

const Hunspell& Hunspell::of(const DictionarySource& source) {
  static MadeOnce<Hunspell> dictionaries;
  return dictionaries.get(source.name, [&] {
    return std::make_unique<Hunspell>(bytes_in(source.file(".aff")), bytes_in(source.file(".dic")));
  });
}

Hunspell::Hunspell(std::string_view affix_file, std::string_view word_file)
    : checksum_(XXH32(word_file.data(), word_file.size(), XXH32(affix_file.data(), affix_file.size(), 0))) {
  const std::string encoding = encoding_of(affix_file);
  const Folder folder;
  read_affixes(as_utf8(affix_file, encoding), folder);
  words_ = as_utf8(word_file, encoding);
  read_words(folder);
}

void Hunspell::read_affixes(std::string_view text, const Folder& folder) {
  // The Danish file says what a flag means only after the affixes that use it.
  std::vector<std::string_view> affixes;
  while (!text.empty()) {
    const std::string_view line = take_until(text, '\n');
    const std::vector<std::string_view> words = words_of_line(line);
    if (words.size() < 2) continue;
    if (words[0] == "FLAG") {
      flag_form_ = words[1] == "long" ? FlagForm::pair : words[1] == "num" ? FlagForm::number : FlagForm::character;
    } else if (words[0] == "FORBIDDENWORD") {
      forbidden_flag_ = words[1];
    } else if (words[0] == "NEEDAFFIX" || words[0] == "ONLYINCOMPOUND") {
      bound_flags_.emplace_back(words[1]);
    } else if (words[0] == "COMPOUNDBEGIN" || words[0] == "COMPOUNDFLAG") {
      beginning_flags_.emplace_back(words[1]);
    } else if ((words[0] == "SFX" || words[0] == "PFX") && words.size() >= 5 && !words[4].starts_with('#')) {
      affixes.push_back(line);
    }
  }
  for (const std::string_view line : affixes) read_affix(words_of_line(line), folder);
}

/// SFX flag stripped added[/further flags] condition
void Hunspell::read_affix(const std::vector<std::string_view>& words, const Folder& folder) {
  std::string_view further = words[3];
  const std::optional<std::string> added = folder.affix(take_until(further, '/'));
  const std::optional<std::string> stripped = folder.affix(words[2]);
  if (!added || !stripped) return;
  if (words[0] == "PFX") {
    if (stripped->empty()) prefix_flags_[*added].emplace_back(words[1]);
  } else if (added->empty() && stripped->empty()) {
    // Such a suffix only hands on flags.
    if (begins_compounds({.flags = further})) beginning_flags_.emplace_back(words[1]);
  } else {
    suffixes_[*added][*stripped].push_back({std::string(words[1]), parse_condition(words[4])});
  }
}

void Hunspell::read_words(const Folder& folder) {
  // No letter folds into more bytes than it had, so entries may point into the terms while they grow.
  terms_.reserve(words_.size());
  const std::size_t lines = std::ranges::count(words_, '\n') + 1;
  entries_.reserve(lines);
  chained_.reserve(lines);
  buckets_.resize(std::bit_ceil(lines));
  std::string term;
  for (std::string_view rest = words_; !rest.empty();) {
    std::string_view flags = take_until(rest, '\n');
    flags = flags.substr(0, flags.find_first_of(kAffixBlanks));
    const std::string_view spelling = take_until(flags, '/');
    term.clear();
    if (!folder.append(spelling, term) || term.empty() || term.size() > spelling.size()) continue;
    if (has_flag(flags, forbidden_flag_)) continue;
    std::size_t first = 0;
    terms_ += term;
    entries_.push_back({std::string_view(terms_).substr(terms_.size() - term.size()), spelling, flags,
                        u_isupper(static_cast<UChar32>(next_letter(spelling, first))) != 0});
    std::uint32_t& bucket = buckets_[XXH3_64bits(term.data(), term.size()) & (buckets_.size() - 1)];
    chained_.push_back(std::exchange(bucket, entries_.size()));
  }
}

std::vector<Hunspell::Letters> Hunspell::parse_condition(std::string_view pattern) {
  std::vector<Letters> condition;
  bool in_brackets = false;
  for (const char32_t letter : letters_of(pattern)) {
    if (!in_brackets) condition.push_back({.negated = letter == U'.'});
    if (letter == U'[' || letter == U']') {
      in_brackets = letter == U'[';
    } else if (letter == U'^' && in_brackets) {
      condition.back().negated = true;
    } else if (letter != U'.') {
      condition.back().listed += letter;
    }
  }
  return condition;
}

bool Hunspell::ends_as(std::string_view spelling, const std::vector<Letters>& condition) {
  const std::u32string letters = letters_of(spelling);
  return letters.size() >= condition.size() &&
         std::equal(condition.rbegin(), condition.rend(), letters.rbegin(),
                    [](const Letters& allowed, char32_t letter) {
                      return (allowed.listed.find(letter) == std::u32string::npos) == allowed.negated;
                    });
}

bool Hunspell::has_flag(std::string_view flags, std::string_view flag) const {
  if (flag.empty()) return false;
  if (flag_form_ == FlagForm::character) return flags.find(flag) != std::string_view::npos;
  while (!flags.empty()) {
    if (flag_form_ == FlagForm::number ? take_until(flags, ',') == flag : flags.starts_with(flag)) return true;
    if (flag_form_ == FlagForm::pair) flags.remove_prefix(std::min<std::size_t>(2, flags.size()));
  }
  return false;
}

void Hunspell::for_each_entry(std::string_view term, const auto& visit) const {
  std::uint32_t next = buckets_[XXH3_64bits(term.data(), term.size()) & (buckets_.size() - 1)];
  for (; next != 0; next = chained_[next - 1]) {
    if (entries_[next - 1].term == term) visit(entries_[next - 1]);
  }
}

Hunspell::Entries Hunspell::lemmas(std::string_view term) const {
  Entries found;
  for_each_entry(term, [&](const Entry& entry) { found.push_back(&entry); });
  std::string lemma;
  for (std::size_t length = 0; length < term.size() && length <= kLongestAffixBytes; ++length) {
    const auto added = suffixes_.find(term.substr(term.size() - length));
    if (added == suffixes_.end()) continue;
    for (const auto& by_stripped : added->second) {
      lemma.assign(term, 0, term.size() - length).append(by_stripped.first);
      for_each_entry(lemma, [&](const Entry& entry) {
        const auto fits = [&](const Suffix& suffix) {
          return has_flag(entry.flags, suffix.flag) && ends_as(entry.spelling, suffix.condition);
        };
        if (std::ranges::any_of(by_stripped.second, fits)) found.push_back(&entry);
      });
    }
  }
  return found;
}

bool Hunspell::has(std::string_view term) const {
  bool found = false;
  for_each_entry(term, [&](const Entry& entry) { found = found || !is_bound(entry); });
  return found;
}

std::string_view Hunspell::without_prefix(std::string_view term) const {
  for (std::size_t length = 1; length < term.size() && length <= kLongestAffixBytes; ++length) {
    const auto prefix = prefix_flags_.find(term.substr(0, length));
    if (prefix == prefix_flags_.end()) continue;
    bool allowed = false;
    for_each_entry(term.substr(length), [&](const Entry& entry) {
      for (const std::string& flag : prefix->second) allowed = allowed || has_flag(entry.flags, flag);
    });
    if (allowed) return term.substr(length);
  }
  return {};
}

bool Hunspell::is_bound(const Entry& entry) const {
  return std::ranges::any_of(bound_flags_, [&](const std::string& flag) { return has_flag(entry.flags, flag); });
}

bool Hunspell::begins_compounds(const Entry& entry) const {
  return std::ranges::any_of(beginning_flags_, [&](const std::string& flag) { return has_flag(entry.flags, flag); });
}

}  // namespace freshet::analysis
