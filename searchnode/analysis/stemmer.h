#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>

struct sb_stemmer;

namespace freshet::analysis {

class Hunspell;

/// Reduces the analyzer's terms to stems. Not thread-safe.
class Stemmer {
 public:
  /// Takes a language as a schema names it. Throws `UsageError` for any other, or if its dictionary is not installed.
  explicit Stemmer(std::string_view language);

  /// The calling thread's stemmer for a language, made on first use.
  static Stemmer& of_this_thread(std::string_view language);

  /// A term that has no stem is its own. The view is valid until the next call, and no longer than `term` is.
  std::string_view stem(std::string_view term);

 private:
  struct Deleter {
    void operator()(sb_stemmer* stemmer) const;
  };

  struct Stemmed {
    std::string term;
    std::string stem;
  };

  void find_stem(std::string_view term, std::string& stem);

  std::string language_;
  std::string code_;                               ///< two letters
  std::unique_ptr<sb_stemmer, Deleter> snowball_;  ///< null for "none"
  const Hunspell* dictionary_ = nullptr;           ///< takes its place where Snowball lacks the language
  std::array<Stemmed, 128> recent_;  ///< by hash. Rules, synonyms and the planner all stem a query's words.
};

}  // namespace freshet::analysis
