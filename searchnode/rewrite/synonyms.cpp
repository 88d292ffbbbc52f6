#include "searchnode/rewrite/synonyms.h"

#include <algorithm>
#include <utility>

namespace freshet::rewrite {

void SynonymTable::add(const std::shared_ptr<const SynonymGroup>& group) {
  for (const Phrase& phrase : group->words) {
    ++lengths_[phrase.size()];
    for (const std::uint64_t hash : hashes_.of(phrase)) groups_.add(hash, group);
  }
}

void SynonymTable::remove(const std::shared_ptr<const SynonymGroup>& group) {
  for (const Phrase& phrase : group->words) {
    if (--lengths_[phrase.size()] == 0) lengths_.erase(phrase.size());
    for (const std::uint64_t hash : hashes_.of(phrase)) groups_.remove(hash, group);
  }
}

void SynonymTable::find(std::span<const std::string> terms, std::vector<Phrase>& found) const {
  if (groups_.empty()) return;
  for (const std::uint64_t hash : hashes_.of(terms)) {
    for (const auto& entry : groups_.find(hash)) {
      found.insert(found.end(), entry.value->words.begin(), entry.value->words.end());
      found.insert(found.end(), entry.value->finds.begin(), entry.value->finds.end());
    }
  }
}

Synonyms::Synonyms(const Collection& collection) {
  if (collection.synonyms.empty()) return;
  const auto table = std::make_shared<SynonymTable>(collection);
  for (const std::vector<std::string>& texts : collection.synonyms) {
    const auto group = std::make_shared<SynonymGroup>();
    for (const std::string& text : texts) {
      if (Phrase phrase = phrase_of(text); !phrase.empty()) group->words.push_back(std::move(phrase));
    }
    table->add(group);
  }
  longest_ = table->longest();
  configured_ = table;
}

Synonyms Synonyms::with(std::shared_ptr<const SynonymTable> rows) const {
  Synonyms all = *this;
  all.longest_ = std::max(longest_, rows->longest());
  all.rows_ = std::move(rows);
  return all;
}

std::vector<Phrase> Synonyms::of(std::span<const std::string> terms) const {
  std::vector<Phrase> found;
  if (configured_) configured_->find(terms, found);
  const auto configured = std::ssize(found);
  if (rows_) rows_->find(terms, found);
  // Rows reach each node in an order of its own, and all nodes must plan alike.
  std::sort(found.begin() + configured, found.end());
  std::vector<Phrase> others;
  for (Phrase& phrase : found) {
    if (!std::ranges::equal(phrase, terms) && std::ranges::find(others, phrase) == others.end()) {
      others.push_back(std::move(phrase));
    }
  }
  return others;
}

}  // namespace freshet::rewrite
