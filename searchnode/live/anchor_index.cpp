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
    switch (source_.kind) {
      case Anchor::Kind::always:
        return take_all();
      case Anchor::Kind::range:
        return compare_ranges(values_in(docs));
      case Anchor::Kind::value:
      case Anchor::Kind::value_prefix:
        return look_up(values_in(docs));
      default:
        return is_worth_analysing(docs) ? look_up(terms_in(docs)) : take_all();
    }
  }

 private:
  using Values = std::vector<ScalarView>;

  static bool comes_before(const ScalarView& a, const ScalarView& b) { return compare_views(a, b) < 0; }

  bool is_worth_analysing(std::span<const DocRef> docs) const {
    std::size_t words = 0;
    for (const auto [segment, doc, changed] : docs) words += segment->text(source_.field)->lengths[doc];
    return words <= kWordsPerVerification * postings_.entries;
  }

  Values terms_in(std::span<const DocRef> docs) const {
    Values terms;
    for (const auto [segment, doc, changed] : docs) {
      const index::TextIndex& text = *segment->text(source_.field);
      for (const index::Ordinal term : segment->terms_of(doc, source_.field)) {
        const auto stem = source_.kind == Anchor::Kind::stem ? text.stems.of(term) : std::nullopt;
        terms.emplace_back(stem.value_or(text.terms[term]));
      }
    }
    return terms;
  }

  Values values_in(std::span<const DocRef> docs) const {
    Values values;
    for (const auto [segment, doc, changed] : docs) {
      const execute::FieldReader reader(*segment, {source_.field, source_.member});
      if (reader.lists() == nullptr) {
        values.push_back(reader.value(doc));
        continue;
      }
      for (const index::Ordinal entry : reader.entries(doc)) {
        if (const auto text = reader.lists()->parts(entry).second) values.emplace_back(*text);
      }
    }
    std::erase_if(values, is_null);
    return values;
  }

  void look_up(const Values& values) {
    std::vector<std::uint64_t> hashes;
    for (const ScalarView& value : values) {
      if (!is_prefix(source_.kind)) hashes.push_back(hash_of(value));
      for (const std::size_t size : postings_.prefix_sizes) {
        hashes.push_back(hash_of(std::get<std::string_view>(value).substr(0, size)));
      }
    }
    std::ranges::sort(hashes);
    hashes.erase(std::ranges::unique(hashes).begin(), hashes.end());
    for (const std::uint64_t hash : hashes) {
      if (const auto at = postings_.by_hash.find(hash); at != postings_.by_hash.end()) {
        found_.insert(found_.end(), at->second.begin(), at->second.end());
      }
    }
  }

  void compare_ranges(Values values) {
    std::ranges::sort(values, comes_before);
    for (const auto& [id, range] : postings_.ranges) {
      const ScalarView low = view_of(range.first);
      const auto least = is_null(low) ? values.begin() : std::ranges::lower_bound(values, low, comes_before);
      // Null comes after every value.
      if (least != values.end() && !comes_before(view_of(range.second), *least)) found_.push_back(id);
    }
  }

  void take_all() {
    for (const auto& [hash, ids] : postings_.by_hash) found_.insert(found_.end(), ids.begin(), ids.end());
  }

  const Source& source_;
  const Postings& postings_;
  std::vector<Id>& found_;
};

void AnchorIndex::add(Id id, CollectionIndex collection, FieldMask read, const Anchors& anchors) {
  for (const Anchor& anchor : anchors) {
    const auto source =
        sources_.try_emplace({collection, read, anchor.kind, anchor.field.field, anchor.field.member}).first;
    Postings& postings = source->second;
    const std::uint64_t hash = hash_of(view_of(anchor.value));
    if (postings.by_hash[hash].insert(id).second) {
      places_[id].emplace_back(source, hash);
      ++postings.entries;
    }
    if (anchor.kind == Anchor::Kind::range) postings.ranges.emplace(id, std::pair(anchor.value, anchor.high));
    if (is_prefix(anchor.kind)) postings.prefix_sizes.insert(std::get<std::string>(anchor.value).size());
  }
}

void AnchorIndex::remove(Id id) {
  const auto places = places_.extract(id);
  if (places.empty()) return;
  for (const auto& [source, hash] : places.mapped()) {
    Postings& postings = source->second;
    postings.ranges.erase(id);
    const auto at = postings.by_hash.find(hash);
    at->second.erase(id);
    if (at->second.empty()) postings.by_hash.erase(at);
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
