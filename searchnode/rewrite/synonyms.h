#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "searchnode/rewrite/phrase_hashes.h"
#include "searchnode/rewrite/shared_multimap.h"

namespace freshet::rewrite {

/// Each of `words` finds the others, and `finds` too. No phrase is empty.
struct SynonymGroup {
  std::vector<Phrase> words;
  std::vector<Phrase> finds = {};
};

/// Groups by their words. It is copied as a `SharedMultimap` is.
class SynonymTable {
 public:
  explicit SynonymTable(const Collection& collection) : hashes_(collection) {}

  void add(const std::shared_ptr<const SynonymGroup>& group);
  void remove(const std::shared_ptr<const SynonymGroup>& group);

  /// Appends what `terms` find, with repeats.
  void find(std::span<const std::string> terms, std::vector<Phrase>& found) const;
  /// The most terms in any of the words.
  std::size_t longest() const { return lengths_.empty() ? 0 : lengths_.rbegin()->first; }

 private:
  PhraseHashes hashes_;
  SharedMultimap<SynonymGroup> groups_;
  std::map<std::size_t, std::size_t> lengths_;  ///< how many words have so many terms
};

/// A collection's synonyms: those of its config, and those of its `synonyms_from`. Immutable, and cheap to copy.
class Synonyms {
 public:
  using Phrase = rewrite::Phrase;

  Synonyms() = default;
  explicit Synonyms(const Collection& collection);
  Synonyms with(std::shared_ptr<const SynonymTable> rows) const;

  /// What else `terms`, in any of their forms, may be called.
  std::vector<Phrase> of(std::span<const std::string> terms) const;
  /// The most terms in anything that has synonyms.
  std::size_t longest() const { return longest_; }

 private:
  std::shared_ptr<const SynonymTable> configured_;  ///< either may be null
  std::shared_ptr<const SynonymTable> rows_;
  std::size_t longest_ = 0;
};

}  // namespace freshet::rewrite
