#include "searchnode/index/segment/word_splitter.h"

#include "searchnode/analysis/stemmer.h"
#include "searchnode/analysis/utf8.h"

namespace freshet::index {

void WordSplitter::cut(const TextIndex& text) {
  analysis::Stemmer& stemmer = analysis::Stemmer::of_this_thread(text.field.language);
  for (std::size_t at = 1; at < word_.size(); ++at) {
    if (!analysis::starts_character(word_[at])) continue;
    const std::string_view left = word_.substr(0, at);
    const std::string_view stem = stemmer.stem(word_.substr(at));
    cuts_.push_back({left, StringTable::hash(left), std::string(stem), StringTable::hash(stem)});
    text.pairs.prefetch(cuts_.back().key());
  }
}

std::vector<Split> WordSplitter::possible_splits(const TextIndex& text) {
  if (cuts_.empty()) cut(text);
  std::vector<Split> splits;
  for (const Cut& cut : cuts_) {
    const Ordinal left = text.pairs.may_have(cut.key()) ? text.terms.find(cut.left, cut.left_hash) : kNoOrdinal;
    if (left == kNoOrdinal) continue;
    text.stems.for_each_form(text.terms, cut.stem, cut.stem_hash, [&](Ordinal right) {
      splits.push_back({std::string(cut.left).append(" ").append(text.terms[right]), left, right});
    });
  }
  return splits;
}

std::span<const Split> WordSplitter::splits_in(const TextIndex& text) {
  const Ordinal term = text.terms.find(word_);
  if (term == kNoOrdinal || !Shortcuts::is_long(text.postings, term)) return splits_ = possible_splits(text);
  return text.shortcuts.splits(text.postings, term, [&] {
    std::vector<Split> splits;
    std::vector<DocId> buffer;
    for (Split& split : possible_splits(text)) {
      if (is_pair_quick(text, split.left, split.right)) {
        const Docs docs = find_pair(text, split.left, split.right, buffer);
        if (docs.empty()) continue;
        split.example = docs.back();
      }
      splits.push_back(std::move(split));
    }
    return splits;
  });
}

}  // namespace freshet::index
