#include "feeder/capture/feed/backlog.h"

#include <algorithm>
#include <set>

#include "common/pg/sql_text.h"
#include "feeder/capture/outbox/triggers.h"

namespace freshet::capture {
namespace {

constexpr std::size_t kKeysPerExpansion = 500;
constexpr std::size_t kMaxDeferredKeys = 2'000'000;
constexpr std::size_t kMaxDeferredTasks = 10'000;
/// Each may hold a page of keys.
constexpr std::size_t kMostTasksUnderWay = 16;

/// Joins the texts of two arrays that are not empty.
void append_array(std::string& array, std::string_view more) {
  array.back() = ',';
  array.append(more.substr(1));
}

template <typename T>
void sort_distinct(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

}  // namespace

std::vector<pg::Param> KeyExpansion::arrays() const {
  std::vector<std::string> joined = pieces.front().arrays;
  for (const Piece& piece : std::span(pieces).subspan(1)) {
    for (std::size_t i = 0; i < joined.size(); ++i) append_array(joined[i], piece.arrays[i]);
  }
  return {joined.begin(), joined.end()};
}

std::vector<Xid> KeyExpansion::xids() const {
  std::vector<Xid> all;
  all.reserve(pieces.size());
  for (const Piece& piece : pieces) all.push_back(piece.xid);
  return all;
}

void Changes::add_keys(KeyTypes types, const OutboxEntry& entry) {
  std::vector<std::string_view> parts;
  for (std::size_t at = 0; at + types.size() <= entry.parts.size(); at += types.size()) {
    parts.clear();
    for (const auto& part : std::span(entry.parts).subspan(at, types.size())) {
      if (part) parts.push_back(*part);
    }
    if (parts.size() < types.size()) continue;
    if (std::optional<Key> key = key_from_parts(types, parts)) keys.push_back(std::move(*key));
  }
}

void Changes::add_expansion(const Watch& watch, const OutboxEntry& entry) {
  const std::size_t width = watch.key.size();
  if (entry.parts.size() < width) return;
  std::vector<pg::ArrayText> arrays(width);
  for (std::size_t i = 0; i < entry.parts.size(); ++i) {
    entry.parts[i] ? arrays[i % width].add(*entry.parts[i]) : arrays[i % width].add_null();
  }
  KeyExpansion::Piece piece{entry.xid, {}};
  for (const pg::ArrayText& array : arrays) piece.arrays.push_back(array.str());
  add({.expansions = {{&watch, {std::move(piece)}, entry.parts.size() / width}}});
}

void Changes::add(Changes more) {
  std::ranges::move(more.keys, std::back_inserter(keys));
  for (KeyExpansion& expansion : more.expansions) {
    const auto open = std::ranges::find_if(expansions, [&](const KeyExpansion& gathered) {
      return gathered.watch == expansion.watch && gathered.keys < kKeysPerExpansion && !gathered.after;
    });
    if (open == expansions.end()) {
      expansions.push_back(std::move(expansion));
      continue;
    }
    std::ranges::move(expansion.pieces, std::back_inserter(open->pieces));
    open->keys += expansion.keys;
  }
}

void Backlog::add(Xid xid, Changes changes) {
  for (const Key& key : changes.keys) writers_.emplace_back(std::hash<Key>()(key), xid);
  urgent_.add(std::move(changes));
  sorted_ = false;
}

std::unordered_map<std::size_t, Xid> Backlog::last_writers() const {
  std::unordered_map<std::size_t, Xid> last;
  for (const auto* writers : {&writers_, &affecters_}) {
    for (const auto& [hash, xid] : *writers) last[hash] = std::max(last[hash], xid);
  }
  return last;
}

const KeyExpansion* Backlog::next_expansion() const {
  return urgent_.expansions.empty() ? nullptr : &urgent_.expansions.back();
}

void Backlog::resolve_expansion(std::vector<Key> keys) {
  const std::vector<Xid> xids = urgent_.expansions.back().xids();
  std::ranges::copy(xids, std::back_inserter(expanded_));
  const Xid latest = std::ranges::max(xids);
  for (const Key& key : keys) affecters_.emplace_back(std::hash<Key>()(key), latest);
  urgent_.expansions.pop_back();
  urgent_.add({std::move(keys)});
  sorted_ = false;
  forget_writers_if_done();
}

bool Backlog::split_expansion() {
  KeyExpansion& whole = urgent_.expansions.back();
  std::vector<KeyExpansion::Piece>& pieces = whole.pieces;
  if (std::ranges::all_of(pieces, [&](const auto& piece) { return piece.xid == pieces.front().xid; })) return false;
  const auto middle = pieces.begin() + std::ssize(pieces) / 2;
  KeyExpansion half{whole.watch, {std::make_move_iterator(middle), std::make_move_iterator(pieces.end())}, whole.keys};
  pieces.erase(middle, pieces.end());
  urgent_.expansions.push_back(std::move(half));
  return true;
}

void Backlog::defer_expansion(const Position& since) {
  KeyExpansion expansion = std::move(urgent_.expansions.back());
  urgent_.expansions.pop_back();
  forget_writers_if_done();
  std::string signature = std::to_string(raw(watch_id(*expansion.watch))) + expansion.watch->affects;
  for (const pg::Param& array : expansion.arrays()) signature += *array.value;
  std::vector<Xid> xids = expansion.xids();
  // One that has not begun will see this change too.
  const auto twin = std::ranges::find_if(
      deferred_, [&](const auto& task) { return task->turns == 0 && task->signature == signature; });
  if (twin != deferred_.end()) {
    std::ranges::copy(xids, std::back_inserter(*(*twin)->xids));
    (*twin)->last_joined = since.appends;
  } else {
    defer({since, std::move(xids), {.expansions = {std::move(expansion)}}, {}, std::move(signature)});
  }
}

std::span<const Key> Backlog::next_keys(std::size_t limit) {
  if (!std::exchange(sorted_, true)) sort_distinct(urgent_.keys);
  return std::span(urgent_.keys).last(std::min(limit, urgent_.keys.size()));
}

void Backlog::pop_keys(std::size_t count, std::vector<Key> postponed, const Position& since) {
  urgent_.keys.resize(urgent_.keys.size() - count);
  if (!postponed.empty()) {
    std::set<std::size_t> hashes;
    for (const Key& key : postponed) hashes.insert(std::hash<Key>()(key));
    std::vector<Xid> xids = expanded_;
    for (const auto& [hash, xid] : writers_) {
      if (hashes.contains(hash)) xids.push_back(xid);
    }
    sort_distinct(xids);
    defer({since, std::move(xids), {std::move(postponed)}});
  }
  forget_writers_if_done();
}

void Backlog::defer_urgent(const Position& since) {
  if (urgent_.empty()) return;
  const bool last_is_open = !deferred_.empty() && !deferred_.back()->xids && deferred_.back()->turns == 0;
  (last_is_open ? *deferred_.back() : defer({since})).changes.add(std::exchange(urgent_, {}));
  forget_writers_if_done();
}

void Backlog::defer_rest(const OutboxRest& rest, const Position& since) {
  defer({since, std::vector{rest.xid}, {}, rest});
}

Deferred& Backlog::defer(Deferred task) {
  return *deferred_.emplace_back(std::make_shared<Deferred>(std::move(task)));
}

void Backlog::forget_writers_if_done() {
  if (!urgent_.empty()) return;
  writers_.clear();
  expanded_.clear();
  affecters_.clear();
}

std::shared_ptr<Deferred> Backlog::next_deferred() {
  if (deferred_.empty()) return nullptr;
  std::shared_ptr<Deferred> chosen = deferred_.front();
  oldest_had_turn_ = !oldest_had_turn_;
  if (!oldest_had_turn_) {
    std::multiset<std::string_view> under_way;
    for (const auto& task : deferred_) {
      if (task->turns > 0) under_way.insert(task->signature);
    }
    for (const auto& task : deferred_) {
      // While its twin is under way, a task stays open to further changes of the same kind.
      const bool may_begin =
          under_way.size() < kMostTasksUnderWay && (task->signature.empty() || !under_way.contains(task->signature));
      if (task->turns < chosen->turns && (task->turns > 0 || may_begin)) chosen = task;
    }
  }
  if (chosen->turns++ == 0) sort_distinct(chosen->changes.keys);
  return chosen;
}

void Backlog::drop_done() {
  std::erase_if(deferred_, [](const auto& task) { return task->is_done(); });
}

std::optional<std::vector<Xid>> Backlog::deferred_xids() const {
  std::vector<Xid> xids;
  for (const auto& task : deferred_) {
    if (!task->xids) return std::nullopt;
    std::ranges::copy(*task->xids, std::back_inserter(xids));
  }
  return xids;
}

bool Backlog::is_overfull() const {
  return deferred_.size() > kMaxDeferredTasks ||
         size() - urgent_.keys.size() - urgent_.expansions.size() > kMaxDeferredKeys;
}

std::size_t Backlog::size() const {
  std::size_t size = urgent_.keys.size() + urgent_.expansions.size();
  for (const auto& task : deferred_) {
    size += task->changes.keys.size() + (task->rest ? 1 : 0);
    for (const KeyExpansion& expansion : task->changes.expansions) size += expansion.pieces.size();
  }
  return size;
}

}  // namespace freshet::capture
