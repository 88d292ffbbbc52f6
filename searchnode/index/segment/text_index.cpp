#include "searchnode/index/segment/text_index.h"

#include <algorithm>
#include <numeric>

#include "searchnode/analysis/stemmer.h"
#include "searchnode/index/segment/field_terms.h"
#include "searchnode/index/storage/merge_sorted.h"
#include "searchnode/index/storage/radix_sort.h"

namespace freshet::index {
namespace {

struct TermOccurrence {
  Ordinal term;
  Occurrence occurrence;
};

/// A counting sort by the rank of the term, which keeps each term's occurrences in order.
Postings invert(std::span<const TermOccurrence> tokens, std::span<const Ordinal> ranks,
                std::span<const Length> lengths) {
  std::vector<std::uint32_t> ends(ranks.size() + 1);
  for (const TermOccurrence& token : tokens) {
    ++ends[ranks[token.term] + 1];
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Occurrence> by_term(tokens.size());
  for (const TermOccurrence& token : tokens) {
    by_term[ends[ranks[token.term]]++] = token.occurrence;
  }
  PostingsWriter writer(lengths);
  for (std::uint32_t term = 0, begin = 0; term < ranks.size(); begin = ends[term++]) {
    writer.add_list(std::span(by_term).subspan(begin, ends[term] - begin));
  }
  return std::move(writer).finish();
}

/// Gives the occurrences from `begin` on their new documents, and drops those that have none.
void renumber(std::vector<Occurrence>& occurrences, std::size_t begin, std::span<const DocId> targets) {
  std::size_t kept = begin;
  for (std::size_t i = begin; i < occurrences.size(); ++i) {
    const Occurrence moved{targets[occurrences[i].doc], occurrences[i].position};
    occurrences[kept] = moved;
    kept += moved.doc == kNoDoc ? 0 : 1;
  }
  occurrences.resize(kept);
}

}  // namespace

TextIndex::TextIndex(const Field& indexed, ValuesByDoc values) : field(indexed), lengths(values.size()) {
  StringTable seen;
  std::vector<TermOccurrence> tokens;
  for (DocId doc = 0; doc < values.size(); ++doc) {
    const std::uint32_t length = for_each_term(field, *values[doc], [&](std::string_view term, std::uint32_t position) {
      tokens.push_back({seen.intern(term), {doc, position}});
    });
    lengths[doc] = std::min<std::uint32_t>(length, std::numeric_limits<Length>::max());
  }
  std::vector<Ordinal> ranks;
  terms = seen.sorted(ranks);
  postings = invert(tokens, ranks, lengths);

  analysis::Stemmer& stemmer = analysis::Stemmer::of_this_thread(field.language);
  for (Ordinal term = 0; term < terms.size(); ++term) {
    const std::string_view stem = stemmer.stem(terms[term]);
    stems.push_back(stem == terms[term] ? std::nullopt : std::optional(stem));
  }
  derive();
}

TextIndex::TextIndex(std::span<const TextIndex* const> sources, const DocMap& map) : field(sources.front()->field) {
  lengths.reserve(map.origins.size());
  for (const auto [source, doc] : map.origins) {
    lengths.push_back(sources[source]->lengths[doc]);
  }

  StringList kept;
  PostingsWriter writer(lengths);
  std::string_view term;
  std::optional<std::string_view> stem;
  std::vector<Occurrence> occurrences;
  const auto finish_term = [&] {
    if (occurrences.empty()) {
      return;
    }
    if (!std::ranges::is_sorted(occurrences, {}, &Occurrence::doc)) {
      radix_sort(occurrences, std::bit_width(lengths.size()), [](const Occurrence& one) { return one.doc; });
    }
    writer.add_list(occurrences);
    kept.push_back(term);
    stems.push_back(stem);
    occurrences.clear();
  };

  std::vector<const StringList*> lists(sources.size());
  std::ranges::transform(sources, lists.begin(), [](const TextIndex* source) { return &source->terms.list(); });
  merge_sorted(lists, [&](std::string_view next, std::uint32_t source, Ordinal ordinal) {
    if (next != term) {
      finish_term();
      term = next;
      stem = sources[source]->stems.of(ordinal);
    }
    const std::size_t begin = occurrences.size();
    sources[source]->postings.list_occurrences(ordinal, occurrences);
    renumber(occurrences, begin, map.targets[source]);
  });
  finish_term();
  terms = StringTable(std::move(kept));
  postings = std::move(writer).finish();
  derive();
}

void TextIndex::derive() {
  shortcuts = Shortcuts(postings);
  vectors = TermVectors(postings, lengths);
  pairs = PairFilter(*this);
  for (const Length length : lengths) {
    documents_with_text += length == 0 ? 0 : 1;
    total_length += length;
  }
}

std::size_t TextIndex::memory_bytes() const {
  return terms.memory_bytes() + stems.memory_bytes() + postings.memory_bytes() + vectors.memory_bytes() +
         pairs.memory_bytes() + bytes_of(lengths);
}

void TextIndex::save(ArchiveWriter& out) const {
  terms.save(out);
  stems.save(out);
  postings.save(out);
  out.array(lengths);
}

void TextIndex::restore(ArchiveReader& in, const Field& indexed, DocId documents) {
  field = indexed;
  terms.restore(in);
  stems.restore(in, terms.size());
  postings.restore(in, terms.size(), documents);
  in.array(lengths);
  in.require(lengths.size() == documents, "a text field has the wrong size");
  derive();
}

}  // namespace freshet::index
