#include "searchnode/index/segment/segment.h"

#include <algorithm>

#include "searchnode/index/segment/field_terms.h"

namespace freshet::index {

std::size_t Segment::keep_live(std::span<DocId> docs) const {
  if (!deletions_) {
    return docs.size();
  }
  return keep_where(docs, [&, &bits = deletions_->bits](std::size_t i) { return !has_bit(bits, docs[i]); });
}

DocId Segment::find(std::string_view key, std::uint64_t hash) const {
  // With serial keys, segments seldom overlap, and this spares most of them a cache miss.
  const std::uint64_t head = head_of(key);
  if (head < head_of(keys()[0]) || head > head_of(keys()[size() - 1])) {
    return kNoDoc;
  }
  const DocId doc = keys().find(key, hash);
  return doc == kNoOrdinal || is_deleted(doc) ? kNoDoc : doc;
}

void Segment::prefetch_places(DocId doc, std::span<const FieldIndex> fields) const {
  // Not in the arrays' own methods: GCC drops a call to a function that only prefetches.
  __builtin_prefetch(keys().list().place_of(doc));
  for (const FieldIndex field : fields) {
    if (vectors(field) != nullptr) continue;
    __builtin_prefetch(values_[field] ? values_[field]->numbers().place_of(doc)
                                      : stored(field)->entries().place_of(doc));
  }
}

void Segment::prefetch_strings(DocId doc, std::span<const FieldIndex> fields) const {
  for (const FieldIndex field : fields) {
    if (vectors(field) != nullptr) continue;
    std::string_view string;
    if (!values_[field]) {
      string = stored(field)->entries()[doc];
    } else if (const Number number = values_[field]->has_dictionary() ? values_[field]->numbers()[doc] : Number()) {
      string = values_[field]->dictionary()[*number];
    }
    if (!string.empty()) {
      __builtin_prefetch(&string.front());
      __builtin_prefetch(&string.back());
    }
  }
}

Value Segment::value(DocId doc, FieldIndex field) const {
  if (vectors(field) != nullptr) return (*vectors(field))[doc];
  return values_[field] ? (*values_[field])[doc] : (*stored(field))[doc];
}

void Segment::read(DocId doc, Update& put) const {
  put.kind = Update::Kind::put;
  put.key = keys()[doc];
  put.values.clear();
  for (FieldIndex field = 0; field < fields(); ++field) {
    if (Value found = value(doc, field); !std::holds_alternative<std::monostate>(found)) {
      put.values.push_back({field, std::move(found)});
    }
  }
}

std::uint32_t Segment::doc_freq(FieldIndex field, Ordinal term) const {
  return text(field)->postings.count(term, term + 1) -
         (deletions_ ? deletions_->text[field].doc_freq[term].value_or(0) : 0);
}

std::uint64_t Segment::documents_with_text(FieldIndex field) const {
  return text(field)->documents_with_text - (deletions_ ? deletions_->text[field].documents : 0);
}

std::uint64_t Segment::total_length(FieldIndex field) const {
  return text(field)->total_length - (deletions_ ? deletions_->text[field].length : 0);
}

void Segment::erase(DocId doc) {
  Deletions& deletions = deletions_.edit();
  if (deletions.count++ == 0) {
    deletions.bits = no_bits(size());
    deletions.text.resize(fields());
  }
  set_bit(deletions.bits, doc);
  for (FieldIndex field = 0; field < fields(); ++field) {
    if (text(field) != nullptr) {
      erase_text(doc, field, deletions.text[field]);
    }
  }
}

void Segment::erase_text(DocId doc, FieldIndex field, DeadText& dead) const {
  const TextIndex& index = *text(field);
  if (dead.doc_freq.size() != index.terms.size()) {
    dead.doc_freq = NumberArray(std::vector<Number>(index.terms.size()));
  }
  if (index.lengths[doc] == 0) {
    return;
  }
  ++dead.documents;
  dead.length += index.lengths[doc];
  for (const Ordinal term : terms_of(doc, field)) {
    dead.doc_freq.set(term, dead.doc_freq[term].value_or(0) + 1);
  }
}

std::vector<Ordinal> Segment::terms_of(DocId doc, FieldIndex field) const {
  const TextIndex& index = *text(field);
  if (index.lengths[doc] == 0) {
    return {};
  }

  std::vector<Ordinal> terms;
  for_each_term(index.field, value(doc, field), [&](std::string_view term, std::uint32_t /*position*/) {
    terms.push_back(index.terms.find(term));
    invariant(terms.back() != kNoOrdinal, "a text gives the same terms whenever it is analysed");
  });
  sort_unique(terms);
  return terms;
}

std::vector<DocId> Segment::deleted_since(const Segment& earlier) const {
  std::vector<DocId> docs;
  if (deleted() != earlier.deleted()) {
    Bits fresh = deletions_->bits;
    if (earlier.deletions_) {
      std::ranges::transform(fresh, earlier.deletions_->bits, fresh.begin(), std::bit_xor{});
    }
    list_bits(fresh, 0, size(), docs);
  }
  return docs;
}

std::size_t Segment::memory_bytes() const {
  const auto bytes = [](const auto* part) { return part != nullptr ? part->memory_bytes() : 0; };
  std::size_t sum = keys().memory_bytes() + (deletions_ ? bytes_of(deletions_->bits) : 0);
  for (FieldIndex field = 0; field < fields(); ++field) {
    sum += bytes(values(field)) + bytes(stored(field)) + bytes(text(field)) + bytes(lists(field)) +
           bytes(vectors(field)) + (deletions_ ? deletions_->text[field].doc_freq.memory_bytes() : 0);
  }
  return sum;
}

}  // namespace freshet::index
