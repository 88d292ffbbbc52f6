#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <string>
#include <string_view>

namespace freshet::analysis {

/// A language's articles and prepositions, with its "and" and "or". They are indexed like any word, but a query does
/// not insist on them. Words that turn the meaning, such as "without", "not" and "under", are none. Immutable.
class StopWords {
 public:
  explicit StopWords(std::string_view code);
  StopWords(const StopWords&) = delete;
  StopWords& operator=(const StopWords&) = delete;

  bool has(std::string_view term) const { return spellings_.contains(term); }
  /// The same for a term that was typed so. With other accents it is another word: `uña` is not `una`.
  bool has(std::string_view term, std::string_view typed) const;
  /// Whether the term says too little to be searched for alone, as a pronoun does.
  bool is_function_word(std::string_view term) const;
  /// The term for `&`. Empty if the language has no list.
  std::string_view conjunction() const { return terms_.empty() ? std::string_view() : terms_.front(); }
  /// Whether a stop word of one letter can only be an article, which seldom follows a noun.
  bool letters_are_articles() const { return english_; }

 private:
  bool english_;
  std::deque<std::string> terms_;
  boost::unordered_flat_map<std::string_view, std::string, std::hash<std::string_view>> spellings_;
};

/// Whether a letter after this term names a kind, as in `vitamin a` and `tipo e`.
bool takes_a_letter(std::string_view term);

}  // namespace freshet::analysis
