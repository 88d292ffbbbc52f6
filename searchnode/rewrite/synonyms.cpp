#include "searchnode/rewrite/synonyms.h"

#include <algorithm>

#include "searchnode/analysis/analyzer.h"
#include "searchnode/analysis/stemmer.h"

namespace freshet::rewrite {
namespace {

/// Leaves out the spaces between letters, so that `t-shirt` and `tshirts` have the same synonyms.
std::string synonym_key(const std::string& language, std::span<const std::string> terms) {
  std::string key = language + ':';
  for (const std::string& term : terms) {
    if (static_cast<unsigned char>(term.front()) < 'a') key += ' ';
    key += analysis::Stemmer::of_this_thread(language).stem(term);
  }
  return key;
}

std::vector<Synonyms::Phrase> analysed(const std::vector<std::string>& group) {
  std::vector<Synonyms::Phrase> phrases;
  for (const std::string& synonym : group) {
    Synonyms::Phrase phrase;
    for (const analysis::Token& token : analysis::Analyzer::of_this_thread().analyze(synonym)) {
      if (!token.overlay) phrase.emplace_back(token.term);
    }
    if (!phrase.empty()) phrases.push_back(std::move(phrase));
  }
  return phrases;
}

}  // namespace

Synonyms::Synonyms(const Collection& collection) {
  for (const Field& field : collection.fields) {
    if (field.has_terms() && std::ranges::find(languages_, field.language) == languages_.end()) {
      languages_.push_back(field.language);
    }
  }
  for (const std::vector<std::string>& group : collection.synonyms) {
    const std::vector<Phrase> phrases = analysed(group);
    for (const Phrase& phrase : phrases) {
      longest_ = std::max(longest_, phrase.size());
      for (const std::string& language : languages_) {
        std::vector<Phrase>& others = by_stems_[synonym_key(language, phrase)];
        others.insert(others.end(), phrases.begin(), phrases.end());
      }
    }
  }
}

std::vector<Synonyms::Phrase> Synonyms::of(std::span<const std::string> terms) const {
  std::vector<Phrase> others;
  for (const std::string& language : languages_) {
    const auto found = by_stems_.find(synonym_key(language, terms));
    if (found == by_stems_.end()) continue;
    for (const Phrase& phrase : found->second) {
      if (!std::ranges::equal(phrase, terms) && std::ranges::find(others, phrase) == others.end()) {
        others.push_back(phrase);
      }
    }
  }
  return others;
}

}  // namespace freshet::rewrite
