#include "searchnode/percolate/percolator.h"

#include <xxhash.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <deque>
#include <unordered_map>
#include <utility>

#include "searchnode/index/column_state.h"
#include "searchnode/parse/search_request.h"
#include "searchnode/percolate/features.h"
#include "searchnode/percolate/single_document.h"
#include "searchnode/percolate/thresholds.h"

namespace freshet::percolate {
namespace {

constexpr std::size_t kMaxSavedSearchBytes = 64 << 10;
constexpr FieldIndex kNoRange = FieldRef::kKey;
/// A filter that reads differently at these two depends on the clock.
constexpr WallTime kSomeTime{std::chrono::days(20'000)};
constexpr WallTime kAnotherTime{std::chrono::days(21'000) + std::chrono::minutes(77)};

std::string json_object(const SavedSearch& search) {
  std::string object;
  const auto add = [&](std::string_view name, std::string_view json) {
    if (!json.empty()) object.append(object.empty() ? "{\"" : ",\"").append(name).append("\":").append(json);
  };
  add("q", search.q);
  add("filter", search.filter);
  add("params", search.params);
  add("match", search.match);
  return object.empty() ? object : object + "}";
}

/// One search. Most filters are a price limit, which is all here, and of many others a part is.
struct Member {
  std::int64_t low = 0;
  std::int64_t high = 0;
  Percolator::Id id = 0;
  FieldIndex field = kNoRange;

  bool in_range(const Update& document) const {
    if (field == kNoRange) return true;
    const auto* value = std::get_if<std::int64_t>(&value_of(document, field));
    return value != nullptr && low <= *value && *value <= high;
  }
};

/// The searches that have the same text and need the same values. They are looked up and verified once for all.
struct SearchGroup {
  std::string q;
  std::uint64_t hash = 0;
  boost::container::small_vector<Member, 1> members;
  rewrite::WordMatch match = rewrite::WordMatch::all;
  bool is_blank = false;
};

struct Place {
  QueryIndex::Id group = 0;
  std::uint32_t member = 0;
};

/// A document before or after a change.
struct Version {
  SingleDocument index;
  std::optional<DocumentFeatures> features = {};
};

}  // namespace

class Percolator::Parts {
 public:
  Parts(const Schema& schema, const std::string& collection, const parse::Scope& scope,
        std::shared_ptr<const parse::SideRows> synonyms)
      : catalog_(std::make_shared<parse::Catalog>(Generation{.schema = schema})),
        scope_(std::make_shared<parse::Scope>(scope)),
        shown_(std::make_shared<parse::Scope>(parse::Scope{.fields = scope.fields})),
        name_(collection),
        scoped_({.catalog = catalog_, .scope = shown_, .now = kSomeTime, .side_rows = std::move(synonyms)}, name_),
        empty_(catalog_->generation(), Column{}),
        request_{.fields = scoped_.text_fields(), .typos = rewrite::TypoMode::off},
        extractor_(scoped_.collection(), request_.fields, scoped_.synonyms()),
        thresholds_(scoped_.collection()) {
    catalog_->check({.collections = std::vector{name_}, .filters = scope.filters});
    count_filter(scope_filter(kSomeTime), scope_filter(kAnotherTime), 1);
  }

  void observe(const Update& document) { index_.observe(extractor_.features_of(document).all); }

  Id add(const SavedSearch& search) {
    const std::string whole = json_object(search);
    if (whole.size() > kMaxSavedSearchBytes) {
      throw QueryError("it has " + std::to_string(whole.size()) + " bytes, and the limit is " +
                       std::to_string(kMaxSavedSearchBytes));
    }
    const parse::SearchSpec spec = read(whole, kSomeTime);
    if (spec.text.match != rewrite::WordMatch::all && spec.text.match != rewrite::WordMatch::any) {
      throw QueryError("the match of a saved search must be all or any");
    }
    const Filter& filter = spec.query.filter;
    std::string conditions = json_object({.filter = search.filter, .params = search.params});
    const Filter later = filter.passes_all() ? filter : read(conditions, kAnotherTime).query.filter;
    const bool is_fixed = filter == later;
    const QueryIndex::Id group = group_of(spec.text, is_fixed ? extractor_.needs_of(filter) : Needs());

    const Id id = take_id();
    const std::optional<IntegerRange> all = is_fixed ? IntegerRange::of(scoped_.collection(), filter) : std::nullopt;
    const std::optional<IntegerRange> range = all || !is_fixed ? all : needed_range(filter);
    places_[id] = {group, static_cast<std::uint32_t>(groups_[group].members.size())};
    groups_[group].members.push_back(range ? Member{range->low, range->high, id, range->field} : Member{.id = id});
    if (all) {
      thresholds_.count(*all, 1);
    } else if (!filter.passes_all()) {
      count_filter(filter, later, 1);
      conditions_.emplace(id, std::move(conditions));
    }
    return id;
  }

  void remove(Id id) {
    const Place place = places_[id];
    SearchGroup& group = groups_[place.group];
    Member& member = group.members[place.member];
    if (const auto kept = conditions_.extract(id)) {
      count_filter(read(kept.mapped(), kSomeTime).query.filter, read(kept.mapped(), kAnotherTime).query.filter, -1);
    } else if (member.field != kNoRange) {
      thresholds_.count({member.field, member.low, member.high}, -1);
    }
    member = group.members.back();
    places_[member.id].member = place.member;
    group.members.pop_back();
    free_ids_.push_back(id);
    if (!group.members.empty()) return;
    group_by_hash_.erase(group.hash);
    index_.remove(place.group);
    group = {};
  }

  std::vector<Id> entered(const Update* before, const Update& after, WallTime now) {
    if (group_by_hash_.empty() || has_expired(after, now)) return {};
    if (before != nullptr && has_expired(*before, now)) before = nullptr;
    const bool same_text = before != nullptr && std::ranges::all_of(request_.fields, [&](FieldIndex field) {
                             return value_of(*before, field) == value_of(after, field);
                           });
    if (same_text && !thresholds_.may_enter(*before, after)) return {};

    Change change{{{empty_, after}}, std::nullopt, same_text, now};
    if (before != nullptr) change.before.emplace(Version{{empty_, *before}});
    if (!scope_->filters.empty()) {
      const Filter scope = scope_filter(now);
      if (!change.after.index.passes(scope)) return {};
      if (change.before && !change.before->index.passes(scope)) change.before.reset();
    }
    const std::vector<Feature>& features = features_of(change.after).all;
    if (before == nullptr) index_.observe(features);
    std::vector<Id> found;
    for (const QueryIndex::Id group : index_.find(features)) verify(groups_[group], change, found);
    return found;
  }

  std::uint64_t candidates() const { return candidates_; }

 private:
  struct Change {
    Version after;
    std::optional<Version> before;  ///< empty if no search could find it
    bool same_text;
    WallTime now;
  };

  parse::SearchSpec read(std::string_view json, WallTime now) const {
    try {
      return parse::read_matching({{catalog_, shown_, now}, name_}, parse::Parameters({.body = json}));
    } catch (const expression::ExpressionError& error) {
      throw QueryError(error.what());
    }
  }

  Filter scope_filter(WallTime now) const {
    return parse::ScopedCollection({catalog_, scope_, now}, name_).everything().filter;
  }

  void count_filter(const Filter& filter, const Filter& at_another_time, int change) {
    filter == at_another_time ? thresholds_.count(filter, change) : thresholds_.count_fields(filter, change);
  }

  /// One that every passing document is in.
  std::optional<IntegerRange> needed_range(const Filter& filter) const {
    if (filter.kind != Filter::Kind::all) return std::nullopt;
    for (const Filter& child : filter.children) {
      if (std::optional<IntegerRange> range = IntegerRange::of(scoped_.collection(), child)) return range;
    }
    return std::nullopt;
  }

  QueryIndex::Id group_of(const rewrite::TextRequest& text, Needs needs) {
    std::uint64_t hash = XXH3_64bits_withSeed(text.q.data(), text.q.size(), raw(text.match));
    for (const std::vector<Feature>& clause : needs) {
      hash = XXH3_64bits_withSeed(clause.data(), clause.size() * sizeof(Feature), hash);
    }
    for (auto known = group_by_hash_.find(hash); known != group_by_hash_.end(); known = group_by_hash_.find(++hash)) {
      if (groups_[known->second].q == text.q) return known->second;
    }
    try {
      std::ranges::move(extractor_.needs_of(text), std::back_inserter(needs));
    } catch (const TextLimitError& error) {
      throw QueryError(error.what());
    }
    const QueryIndex::Id id = index_.add(needs);
    if (id == groups_.size()) groups_.emplace_back();
    groups_[id] = {text.q, hash, {}, text.match, rewrite::is_blank(text)};
    group_by_hash_.emplace(hash, id);
    return id;
  }

  Id take_id() {
    if (free_ids_.empty()) {
      places_.emplace_back();
      return places_.size() - 1;
    }
    const Id id = free_ids_.back();
    free_ids_.pop_back();
    return id;
  }

  bool has_expired(const Update& document, WallTime now) const {
    const std::optional<FieldIndex> field = scoped_.collection().expires;
    const auto* ends = field ? std::get_if<std::int64_t>(&value_of(document, *field)) : nullptr;
    return ends != nullptr && *ends <= now.time_since_epoch().count();
  }

  const DocumentFeatures& features_of(Version& version) const {
    if (!version.features) version.features = extractor_.features_of(version.index.document());
    return *version.features;
  }

  bool has_text(const SearchGroup& group, Version& version) {
    if (group.is_blank) return true;
    request_.q = group.q;
    request_.match = group.match;
    return extractor_.has_typed_words(request_, features_of(version)) ||
           version.index.matches(request_, scoped_.synonyms());
  }

  /// Cheap tests come first, and the text is tested at most once on each side.
  void verify(const SearchGroup& group, Change& change, std::vector<Id>& found) {
    std::optional<bool> text_matches;
    std::optional<bool> text_matched = change.same_text ? std::optional(true) : std::nullopt;
    for (const Member& member : group.members) {
      ++candidates_;
      if (!member.in_range(change.after.index.document())) continue;
      bool passed = change.before && member.in_range(change.before->index.document());
      const auto conditions = conditions_.find(member.id);
      if (passed && change.same_text && conditions == conditions_.end()) continue;
      if (!text_matches) text_matches = has_text(group, change.after);
      if (!*text_matches) return;
      if (conditions != conditions_.end()) {
        const Filter filter = filter_at(conditions->second, change.now);
        if (!change.after.index.passes(filter)) continue;
        passed = passed && change.before->index.passes(filter);
      }
      if (passed && !text_matched) text_matched = has_text(group, *change.before);
      if (!passed || !*text_matched) found.push_back(member.id);
    }
  }

  /// One that can no longer be read, because a time has left its range, passes nothing.
  Filter filter_at(std::string_view conditions, WallTime now) const {
    try {
      return read(conditions, now).query.filter;
    } catch (const QueryError&) {
      return {.kind = Filter::Kind::any};
    }
  }

  const std::shared_ptr<const parse::Catalog> catalog_;
  const std::shared_ptr<const parse::Scope> scope_;
  const std::shared_ptr<const parse::Scope> shown_;  ///< the same without its filters, which are tested once for all
  const std::string name_;
  const parse::ScopedCollection scoped_;
  const index::ColumnState empty_;
  rewrite::TextRequest request_;
  FeatureExtractor extractor_;
  Thresholds thresholds_;

  QueryIndex index_;
  std::deque<SearchGroup> groups_;  ///< by their ids in the index
  std::unordered_map<std::uint64_t, QueryIndex::Id> group_by_hash_;
  std::deque<Place> places_;  ///< by search
  std::vector<Id> free_ids_;
  /// Of the searches whose filter is more than their range. Its text is a fraction of its size once read.
  std::unordered_map<Id, std::string> conditions_;
  std::uint64_t candidates_ = 0;
};

Percolator::Percolator(const Schema& schema, const std::string& collection, const parse::Scope& scope,
                       std::shared_ptr<const parse::SideRows> synonyms)
    : parts_(std::make_unique<Parts>(schema, collection, scope, std::move(synonyms))) {}
Percolator::~Percolator() = default;

void Percolator::observe(const Update& document) {
  parts_->observe(document);
}

Percolator::Id Percolator::add(const SavedSearch& search) {
  return parts_->add(search);
}

void Percolator::remove(Id id) {
  parts_->remove(id);
}

std::vector<Percolator::Id> Percolator::entered(const Update* before, const Update& after, WallTime now) {
  return parts_->entered(before, after, now);
}

std::uint64_t Percolator::candidates() const {
  return parts_->candidates();
}

}  // namespace freshet::percolate
