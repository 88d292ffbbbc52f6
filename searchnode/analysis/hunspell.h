#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/schema/language.h"

namespace freshet::analysis {

/// A Hunspell dictionary that is searched by terms, which libhunspell cannot do, as they have lost their accents. It
/// follows one suffix or one prefix. Immutable, so any thread may use it.
class Hunspell {
 public:
  struct Entry {
    std::string_view term;
    std::string_view spelling;  ///< as the dictionary has it
    std::string_view flags;
    bool capitalized = false;
  };
  using Entries = boost::container::small_vector<const Entry*, 4>;

  /// Read on first use. Throws `UsageError` if it is not installed.
  static const Hunspell& of(const DictionarySource& source);
  /// From the bytes of the two files.
  Hunspell(std::string_view affix_file, std::string_view word_file);
  Hunspell(const Hunspell&) = delete;
  Hunspell& operator=(const Hunspell&) = delete;

  /// The entries that are `term` itself, and those that give it with a suffix.
  Entries lemmas(std::string_view term) const;
  bool has(std::string_view term) const;
  /// What is left of `term` without the shortest prefix that an entry allows. Empty if there is none.
  std::string_view without_prefix(std::string_view term) const;

  /// Whether the entry is only a part of words.
  bool is_bound(const Entry& entry) const;
  bool begins_compounds(const Entry& entry) const;
  /// A hash of both files.
  std::uint32_t checksum() const { return checksum_; }

 private:
  class Folder;
  enum class FlagForm { character, pair, number };

  /// What one place of a condition allows.
  struct Letters {
    std::u32string listed;
    bool negated = false;
  };
  struct Suffix {
    std::string flag;
    std::vector<Letters> condition;
  };
  template <typename T>
  using ByTerm = std::map<std::string, T, std::less<>>;

  static std::vector<Letters> parse_condition(std::string_view pattern);
  static bool ends_as(std::string_view spelling, const std::vector<Letters>& condition);
  void read_affixes(std::string_view text, const Folder& folder);
  void read_affix(const std::vector<std::string_view>& words, const Folder& folder);
  void read_words(const Folder& folder);
  bool has_flag(std::string_view flags, std::string_view flag) const;
  void for_each_entry(std::string_view term, const auto& visit) const;

  std::uint32_t checksum_;
  FlagForm flag_form_ = FlagForm::character;
  std::string forbidden_flag_;
  std::vector<std::string> bound_flags_;
  std::vector<std::string> beginning_flags_;
  ByTerm<ByTerm<std::vector<Suffix>>> suffixes_;  ///< by what is added, then by what is stripped
  ByTerm<std::vector<std::string>> prefix_flags_;

  std::string words_;  ///< the word file in UTF-8, into which entries point
  std::string terms_;
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> buckets_;  ///< by hash: an entry's place + 1, or 0
  std::vector<std::uint32_t> chained_;  ///< by entry: the same for the next of its bucket
};

}  // namespace freshet::analysis
