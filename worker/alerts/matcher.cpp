#include "worker/alerts/matcher.h"

#include <xxhash.h>

#include <tuple>

#include "common/schema/side_table.h"
#include "searchnode/percolate/thresholds.h"
#include "searchnode/query/query_error.h"

namespace freshet::alerts {
namespace {

constexpr std::size_t kSampledDocuments = 20'000;

parse::Scope scope_of(const AlertConfig& alert) {
  parse::Scope scope;
  if (alert.key["filter"]) scope.filters = {alert.key["filter"].string()};
  if (alert.key["fields"]) scope.fields = alert.key["fields"].strings();
  return scope;
}

std::uint64_t hash_search(const percolate::SavedSearch& search) {
  std::uint64_t hash = 0;
  for (const std::string_view part : {search.q, search.filter, search.params, search.match}) {
    hash = XXH3_64bits_withSeed(part.data(), part.size(), hash);
  }
  return hash;
}

bool holds_same_values(const Field& a, const Field& b) {
  return std::tie(a.type, a.scale, a.array, a.fold, a.collation) ==
         std::tie(b.type, b.scale, b.array, b.fold, b.collation);
}

}  // namespace

bool Matcher::fits(const AlertConfig& alert, const Schema& schema) {
  return schema.find_collection(alert.collection) && schema.find_collection(side_table_name(kAlertsKind, alert.name));
}

Matcher::Matcher(const AlertConfig& alert, Schema schema, std::size_t columns,
                 std::shared_ptr<const parse::SideRows> synonyms)
    : schema_(std::move(schema)),
      documents_index_(*schema_.find_collection(alert.collection)),
      searches_index_(*schema_.find_collection(side_table_name(kAlertsKind, alert.name))),
      percolator_(schema_, alert.collection, scope_of(alert), std::move(synonyms)),
      documents_(columns),
      current_(0, ByKey{&searches_}, ByKey{&searches_}) {}

std::string Matcher::document_id(const Key& key) const {
  return key_to_id(collection().key, key);
}

bool Matcher::has_document(std::string_view id) const {
  const std::optional<Key> key = key_from_id(collection().key, id);
  return key && find_document(*key) != nullptr;
}

const std::string* Matcher::find_document(const Key& key) const {
  for (const Documents& documents : documents_) {
    if (const auto found = documents.find(key); found != documents.end()) return &found->second;
  }
  return nullptr;
}

bool Matcher::has_search(std::string_view id) const {
  const std::optional<Key> key = key_from_id(search_table().key, id);
  return key && has_search_key(*key);
}

bool Matcher::has_search_key(const Key& key) const {
  return current_.contains(std::string_view(key)) || set_aside_.contains(key);
}

bool Matcher::store(const Update& update, Documents& documents) {
  const auto known = documents.find(update.key);
  const bool existed = known != documents.end();
  if (existed) codec_.decode(known->second, before_);
  if (update.kind == Update::Kind::erase) {
    if (existed) documents.erase(known);
  } else if (update.kind == Update::Kind::put) {
    after_ = update;
    documents[update.key] = codec_.encode(after_);
  } else if (existed) {
    after_ = before_;
    apply_patch(after_, update);
    known->second = codec_.encode(after_);
  }
  return existed;
}

void Matcher::load_document(const Update& update, Column column) {
  if (update.collection == documents_index_) store(update, documents_[raw(column)]);
}

void Matcher::sample_documents() {
  for (const Documents& documents : documents_) {
    std::size_t left = kSampledDocuments / documents_.size();
    for (auto at = documents.begin(); at != documents.end() && left > 0; ++at, --left) {
      codec_.decode(at->second, after_);
      percolator_.observe(after_);
    }
  }
}

void Matcher::change_document(const Update& update, Column column, Origin origin, WallTime now, Findings& findings) {
  bool existed = store(update, documents_[raw(column)]);
  if (update.kind == Update::Kind::erase) {
    if (existed) findings.gone_documents.push_back(document_id(update.key));
    return;
  }
  if (!existed && update.kind == Update::Kind::patch) return;
  // It may have moved here with its group.
  for (std::size_t other = 0; !existed && collection().distinct && other < documents_.size(); ++other) {
    if (other != raw(column)) existed = store({Update::Kind::erase, documents_index_, update.key}, documents_[other]);
  }
  if (origin != Origin()) match(existed ? &before_ : nullptr, origin, now, findings);
}

void Matcher::match(const Update* before, Origin origin, WallTime now, Findings& findings) {
  std::optional<std::string> document;
  for (const Id id : percolator_.entered(before, after_, now)) {
    const Search& search = searches_[id];
    const auto replaced = replaced_.find(id);
    if (origin <= search.saved) continue;
    if (replaced != replaced_.end() && (replaced->second <= origin || !has_search_key(search.key))) continue;
    if (!document) document = *findings.matched_documents.insert(document_id(after_.key)).first;
    findings.matches.push_back({key_to_id(search_table().key, search.key), *document, origin.poll});
  }
}

percolate::SavedSearch Matcher::read_search(const Update& row) const {
  const auto column = [&](std::string_view name) {
    const std::optional<FieldIndex> field = search_table().find_field(name);
    const auto* json = field ? std::get_if<std::string>(&percolate::value_of(row, *field)) : nullptr;
    return json != nullptr ? std::string_view(*json) : std::string_view();
  };
  return {column("q"), column("filter"), column("params"), column("match")};
}

/// The feeder logs a saved search whole, never as a patch.
void Matcher::change_search(const Update& update, Origin origin, Findings& findings) {
  if (update.collection != searches_index_) return;
  const percolate::SavedSearch search = read_search(update);
  const std::uint64_t content = hash_search(search);
  const bool is_gone = update.kind == Update::Kind::erase;
  const auto known = current_.find(std::string_view(update.key));
  const bool was_good = known != current_.end();
  if (was_good && !is_gone && searches_[*known].content == content) return;
  if (was_good) {
    replaced_.emplace(*known, is_gone ? Origin() : origin);
    current_.erase(known);
  }
  const bool was_bad = set_aside_.erase(update.key) > 0;
  const auto id = [&] { return key_to_id(search_table().key, update.key); };
  if (was_bad) findings.problems[id()] = std::nullopt;
  if (is_gone) {
    if (was_good || was_bad) findings.gone_searches.push_back({id(), origin.poll});
    return;
  }
  try {
    const Id added = percolator_.add(search);
    if (added == searches_.size()) searches_.emplace_back();
    searches_[added] = {update.key, content, origin};
    current_.insert(added);
  } catch (const QueryError& error) {
    set_aside_.insert(update.key);
    findings.problems[id()] = error.what();
  }
}

void Matcher::settle() {
  for (const auto& [id, origin] : std::exchange(replaced_, {})) percolator_.remove(id);
}

void Matcher::match_differences(const Matcher& earlier, Origin origin, WallTime now, Findings& findings,
                                const worker::Heartbeat& heartbeat) {
  std::vector<std::pair<FieldIndex, FieldIndex>> common;  // here, and there
  for (FieldIndex field = 0; field < collection().fields.size(); ++field) {
    const std::optional<FieldIndex> there = earlier.collection().find_field(collection().fields[field].name);
    if (there && holds_same_values(collection().fields[field], earlier.collection().fields[*there])) {
      common.emplace_back(field, *there);
    }
  }
  Update old;
  for (const Documents& documents : documents_) {
    for (const auto& [key, bytes] : documents) {
      codec_.decode(bytes, after_);
      const std::optional<Key> old_key = key_from_id(earlier.collection().key, document_id(key));
      const std::string* known = old_key ? earlier.find_document(*old_key) : nullptr;
      if (known != nullptr) {
        codec_.decode(*known, old);
        Update undo;
        for (const auto& [here, there] : common) undo.values.push_back({here, percolate::value_of(old, there)});
        before_ = after_;
        apply_patch(before_, undo);
      }
      match(known != nullptr ? &before_ : nullptr, origin, now, findings);
      heartbeat();
    }
  }
}

}  // namespace freshet::alerts
