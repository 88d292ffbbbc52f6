#include "searchnode/live/anchor_index.h"

#include <algorithm>
#include <functional>

#include "searchnode/execute/field_reader.h"

namespace freshet::live {
namespace {

/// Verifying a query costs about as much as analysing this many words.
constexpr std::size_t kWordsPerVerification = 64;

std::uint64_t hash_of(const ScalarView& value) {
  return std::hash<ScalarView>{}(value);
}

bool is_prefix(Anchor::Kind kind) {
  return kind == Anchor::Kind::term_prefix || kind == Anchor::Kind::value_prefix;
}

}  // namespace

/// Finds the queries of one source.
class AnchorIndex::Lookup {
 public:
  Lookup(const Source& source, const Postings& postings, std::vector<Id>& found)
      : source_(source), postings_(postings), found_(found) {}

  void run(std::span<const DocRef> docs) {
    const bool takes_all = source_.kind == Anchor::Kind::always || (is_of_text() && !is_worth_analysing(docs));
    std::vector<Feature> features;
    for (const DocRef& doc : docs) {
      const std::optional<double> number = number_in(doc);
      if (!number) continue;
      for (const std::uint64_t hash : takes_all ? Hashes{0} : hashes_in(doc)) features.push_back({hash, *number});
    }
    std::ranges::sort(features);
    if (takes_all) {
      for (const auto& [hash, entries] : postings_.by_hash) take(entries, features);
      return;
    }
    for (auto first = features.begin(), end = first; first != features.end(); first = end) {
      end = std::ranges::upper_bound(first, features.end(), first->hash, {}, &Feature::hash);
      if (const auto at = postings_.by_hash.find(first->hash); at != postings_.by_hash.end())
        take(at->second, {first, end});
    }
  }

 private:
  using Hashes = std::vector<std::uint64_t>;
  using Values = std::vector<ScalarView>;

  /// One of a document's terms or values, with the document's number in the field of the ranges.
  struct Feature {
    std::uint64_t hash = 0;
    double number = 0;

    auto operator<=>(const Feature&) const = default;
  };

  bool is_of_text() const { return source_.kind != Anchor::Kind::value && source_.kind != Anchor::Kind::value_prefix; }

  bool is_worth_analysing(std::span<const DocRef> docs) const {
    std::size_t words = 0;
    for (const DocRef& ref : docs) words += ref.segment->text(source_.field)->lengths[ref.doc];
    return words <= kWordsPerVerification * postings_.entries;
  }

  std::optional<double> number_in(const DocRef& ref) const {
    return source_.ranged ? as_double(execute::FieldReader(*ref.segment, {*source_.ranged}).value(ref.doc)) : 0.0;
  }

  Hashes hashes_in(const DocRef& ref) const {
    Hashes hashes;
    for (const ScalarView& value : is_of_text() ? terms_in(ref) : values_in(ref)) {
      if (!is_prefix(source_.kind)) hashes.push_back(hash_of(value));
      for (const std::size_t size : postings_.prefix_sizes) {
        hashes.push_back(hash_of(std::get<std::string_view>(value).substr(0, size)));
      }
    }
    return hashes;
  }

  Values terms_in(const DocRef& ref) const {
    Values terms;
    const index::TextIndex& text = *ref.segment->text(source_.field);
    for (const index::Ordinal term : ref.segment->terms_of(ref.doc, source_.field)) {
      const auto stem = source_.kind == Anchor::Kind::stem ? text.stems.of(term) : std::nullopt;
      terms.emplace_back(stem.value_or(text.terms[term]));
    }
    return terms;
  }

  Values values_in(const DocRef& ref) const {
    Values values;
    const execute::FieldReader reader(*ref.segment, {source_.field, source_.member});
    if (reader.lists() == nullptr) {
      values.push_back(reader.value(ref.doc));
    } else {
      for (const index::Ordinal entry : reader.entries(ref.doc)) {
        if (const auto text = reader.lists()->parts(entry).second) values.emplace_back(*text);
      }
    }
    std::erase_if(values, is_null);
    return values;
  }

  /// `features` have one hash, and ascend.
  void take(const std::vector<Entry>& entries, std::span<const Feature> features) {
    for (const Entry& entry : entries) {
      const auto least = std::ranges::lower_bound(features, entry.low, {}, &Feature::number);
      if (least != features.end() && least->number <= entry.high) found_.push_back(entry.id);
    }
  }

  const Source& source_;
  const Postings& postings_;
  std::vector<Id>& found_;
};

void AnchorIndex::add(Id id, CollectionIndex collection, FieldMask read, const Anchors& anchors) {
  for (const Anchor& anchor : anchors) {
    const FieldRange range = anchor.range.value_or(FieldRange{});
    const std::optional<FieldIndex> ranged = anchor.range ? std::optional(range.field) : std::nullopt;
    const auto source =
        sources_.try_emplace({collection, read, anchor.kind, anchor.field.field, anchor.field.member, ranged}).first;
    Postings& postings = source->second;
    const std::uint64_t hash = hash_of(view_of(anchor.value));
    postings.by_hash[hash].push_back({id, range.low, range.high});
    ++postings.entries;
    places_[id].emplace_back(source, hash);
    if (is_prefix(anchor.kind)) postings.prefix_sizes.insert(std::get<std::string>(anchor.value).size());
  }
}

void AnchorIndex::remove(Id id) {
  const auto places = places_.extract(id);
  if (places.empty()) return;
  for (const auto& [source, hash] : places.mapped()) {
    Postings& postings = source->second;
    std::vector<Entry>& entries = postings.by_hash.at(hash);
    *std::ranges::find(entries, id, &Entry::id) = entries.back();
    entries.pop_back();
    if (entries.empty()) postings.by_hash.erase(hash);
    if (--postings.entries == 0) sources_.erase(source);
  }
}

void AnchorIndex::find(CollectionIndex collection, std::span<const DocRef> docs, std::vector<Id>& found) const {
  std::vector<DocRef> bearing;
  for (auto at = sources_.lower_bound({collection}); at != sources_.end() && at->first.collection == collection; ++at) {
    bearing.clear();
    for (const DocRef& doc : docs) {
      if ((doc.changed & at->first.read) != 0) bearing.push_back(doc);
    }
    if (!bearing.empty()) Lookup(at->first, at->second, found).run(bearing);
  }
}

}  // namespace freshet::live
