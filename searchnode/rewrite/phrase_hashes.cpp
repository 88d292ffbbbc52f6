#include "searchnode/rewrite/phrase_hashes.h"

#include <xxhash.h>

#include <algorithm>

#include "searchnode/analysis/analyzer.h"
#include "searchnode/analysis/stemmer.h"

namespace freshet::rewrite {
namespace {

/// Leaves out the spaces between letters.
void append_stem(analysis::Stemmer& stemmer, const std::string& term, std::string& stems) {
  if (static_cast<unsigned char>(term.front()) < 'a') stems += ' ';
  stems += stemmer.stem(term);
}

}  // namespace

Phrase phrase_of(std::string_view text) {
  Phrase phrase;
  for (const analysis::Token& token : analysis::Analyzer::of_this_thread().analyze(text)) {
    if (!token.overlay) phrase.emplace_back(token.term);
  }
  return phrase;
}

PhraseHashes::PhraseHashes(const Collection& collection) {
  for (const Field& field : collection.fields) {
    if (field.has_terms() && std::ranges::count(languages_, field.language) == 0) languages_.push_back(field.language);
  }
  if (languages_.empty()) languages_.emplace_back("none");
}

std::vector<std::uint64_t> PhraseHashes::of(std::span<const std::string> terms) const {
  std::vector<std::uint64_t> hashes(languages_.size());
  for (std::size_t language = 0; language < languages_.size(); ++language) {
    analysis::Stemmer& stemmer = analysis::Stemmer::of_this_thread(languages_[language]);
    std::string stems;
    for (const std::string& term : terms) append_stem(stemmer, term, stems);
    hashes[language] = XXH3_64bits_withSeed(stems.data(), stems.size(), language);
  }
  return hashes;
}

std::vector<std::uint64_t> PhraseHashes::of_runs(std::span<const std::string> terms, std::size_t longest) const {
  std::vector<std::uint64_t> hashes;
  std::vector<std::size_t> begins(terms.size());
  for (std::size_t language = 0; language < languages_.size(); ++language) {
    analysis::Stemmer& stemmer = analysis::Stemmer::of_this_thread(languages_[language]);
    std::string stems;
    for (std::size_t last = 0; last < terms.size(); ++last) {
      begins[last] = stems.size();
      append_stem(stemmer, terms[last], stems);
      for (std::size_t first = last + 1 - std::min(last + 1, longest); first <= last; ++first) {
        hashes.push_back(XXH3_64bits_withSeed(stems.data() + begins[first], stems.size() - begins[first], language));
      }
    }
  }
  return hashes;
}

}  // namespace freshet::rewrite
