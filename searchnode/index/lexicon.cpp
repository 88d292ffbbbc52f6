#include "searchnode/index/lexicon.h"

#include <algorithm>

#include "searchnode/index/column_state.h"
#include "searchnode/index/segment/word_splitter.h"

namespace freshet::index {

Lexicon::Lexicon(const ReadView& view, CollectionIndex collection) : state_(view.state(collection)) {}

Lexicon::Lexicon(const ReadView& view, CollectionIndex collection, Selections scope)
    : state_(view.state(collection)), scope_(std::move(scope)) {}

std::uint64_t Lexicon::documents() const {
  std::uint64_t sum = 0;
  for (std::size_t segment = 0; segment < state_.segments.size(); ++segment) {
    sum += scope_ ? (*scope_)[segment]->size() : state_.segments[segment]->live();
  }
  return sum;
}

FieldTotals Lexicon::totals(FieldIndex field) const {
  FieldTotals sum;
  for (std::size_t place = 0; place < state_.segments.size(); ++place) {
    const Segment& segment = *state_.segments[place];
    const FieldTotals own = scope_ ? (*scope_)[place]->totals(field)
                                   : FieldTotals{segment.documents_with_text(field), segment.total_length(field)};
    sum.documents += own.documents;
    sum.length += own.length;
  }
  return sum;
}

std::uint64_t Lexicon::count(std::size_t place, FieldIndex field, std::uint32_t term) const {
  const Segment& segment = *state_.segments[place];
  if (!scope_ || (*scope_)[place]->size() == segment.live()) return segment.doc_freq(field, term);
  return (*scope_)[place]->doc_freq(*segment.text(field), field, term);
}

bool Lexicon::counts(std::size_t place, DocId doc) const {
  return scope_ ? (*scope_)[place]->contains(doc) : !state_.segments[place]->is_deleted(doc);
}

std::uint64_t Lexicon::documents(FieldIndex field, std::string_view term) const {
  const std::uint64_t hash = StringTable::hash(term);
  std::uint64_t sum = 0;
  for (std::size_t segment = 0; segment < state_.segments.size(); ++segment) {
    const Ordinal ordinal = state_.segments[segment]->text(field)->terms.find(term, hash);
    sum += ordinal == kNoOrdinal ? 0 : count(segment, field, ordinal);
  }
  return sum;
}

std::uint64_t Lexicon::documents(std::span<const FieldIndex> fields, std::string_view term) const {
  std::uint64_t sum = 0;
  std::vector<DocId> docs;
  for (std::size_t place = 0; place < state_.segments.size(); ++place) {
    const Segment& segment = *state_.segments[place];
    docs.clear();
    for (const FieldIndex field : fields) {
      const TextIndex& text = *segment.text(field);
      const Ordinal ordinal = text.terms.find(term);
      if (ordinal == kNoOrdinal || (scope_ && (*scope_)[place]->size() == 0)) {
        continue;
      }
      text.postings.for_each(ordinal, [&](DocId doc, std::uint32_t /*tf*/) {
        if (counts(place, doc)) {
          docs.push_back(doc);
        }
      });
    }
    sort_unique(docs);
    sum += docs.size();
  }
  return sum;
}

std::vector<TermCount> Lexicon::forms(FieldIndex field, std::string_view stem) const {
  const std::uint64_t hash = StringTable::hash(stem);
  std::vector<TermCount> found;
  for (std::size_t segment = 0; segment < state_.segments.size(); ++segment) {
    const TextIndex& text = *state_.segments[segment]->text(field);
    text.stems.for_each_form(text.terms, stem, hash, [&](Ordinal ordinal) {
      const std::string_view term = text.terms[ordinal];
      if (const std::uint64_t documents = count(segment, field, ordinal); documents != 0) {
        auto place = std::ranges::lower_bound(found, term, {}, &TermCount::term);
        if (place == found.end() || place->term != term) {
          place = found.insert(place, {std::string(term)});
        }
        place->documents += documents;
      }
    });
  }
  return found;
}

bool Lexicon::may_meet(std::size_t place, FieldIndex field, const Split& split) const {
  const auto& [words, left, right, example] = split;
  if (example != kNoDoc && counts(place, example)) return true;
  const TextIndex& text = *state_.segments[place]->text(field);
  if (!is_pair_quick(text, left, right)) return count(place, field, left) != 0 && count(place, field, right) != 0;
  std::vector<DocId> buffer;
  return std::ranges::any_of(find_pair(text, left, right, buffer), [&](DocId doc) { return counts(place, doc); });
}

std::vector<std::string> Lexicon::splits(FieldIndex field, std::string_view word) const {
  WordSplitter splitter(word);
  std::vector<std::string> found;
  for (std::size_t place = 0; place < state_.segments.size(); ++place) {
    for (const Split& split : splitter.splits_in(*state_.segments[place]->text(field))) {
      if (std::ranges::count(found, split.text) == 0 && may_meet(place, field, split)) found.push_back(split.text);
    }
  }
  std::ranges::sort(found);
  return found;
}

Lexicon::Cursor::Cursor(const Lexicon& lexicon, FieldIndex field) : lexicon_(&lexicon), field_(field) {
  for (std::uint32_t segment = 0; segment < lexicon.state_.segments.size(); ++segment) {
    if (!lexicon.scope_ || (*lexicon.scope_)[segment]->size() != 0) {
      places_.push_back({&lexicon.state_.segments[segment]->text(field)->terms.list(), segment});
    }
  }
}

void Lexicon::Cursor::seek(std::string_view term) {
  const bool forward = !done_ && term >= term_;
  for (Place& place : places_) {
    place.ordinal = forward ? place.terms->lower_bound_from(place.ordinal, term) : place.terms->lower_bound(term);
  }
  find_least();
}

void Lexicon::Cursor::next() {
  for (Place& place : places_) {
    place.ordinal += is_at_term(place) ? 1 : 0;
  }
  find_least();
}

bool Lexicon::Cursor::is_at_term(const Place& place) const {
  return place.ordinal < place.terms->size() && (*place.terms)[place.ordinal] == term_;
}

void Lexicon::Cursor::find_least() {
  done_ = true;
  for (const Place& place : places_) {
    if (place.ordinal < place.terms->size() && (done_ || (*place.terms)[place.ordinal] < term_)) {
      term_ = (*place.terms)[place.ordinal];
      done_ = false;
    }
  }
}

std::uint64_t Lexicon::Cursor::documents() const {
  std::uint64_t sum = 0;
  for (const Place& place : places_) {
    sum += is_at_term(place) ? lexicon_->count(place.segment, field_, place.ordinal) : 0;
  }
  return sum;
}

}  // namespace freshet::index
