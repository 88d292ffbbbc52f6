#include "feeder/capture/feed/backlog.h"

#include <algorithm>

#include "common/pg/sql_text.h"

namespace freshet::capture {
namespace {

constexpr std::size_t kKeysPerExpansion = 500;
constexpr std::size_t kMaxDeferredKeys = 1'000'000;
constexpr std::size_t kMaxDeferredTasks = 10'000;

/// Joins the texts of two arrays that are not empty.
void append_array(std::string& array, std::string_view more) {
  array.back() = ',';
  array.append(more.substr(1));
}

}  // namespace

void Backlog::add_keys(KeyTypes types, const OutboxEntry& note) {
  std::vector<std::string_view> parts;
  for (std::size_t at = 0; at + types.size() <= note.parts.size(); at += types.size()) {
    parts.clear();
    for (const auto& part : std::span(note.parts).subspan(at, types.size())) {
      if (part) parts.push_back(*part);
    }
    if (parts.size() < types.size()) continue;
    if (std::optional<Key> key = key_from_parts(types, parts)) keys_.push_back(std::move(*key));
  }
  sorted_ = false;
}

void Backlog::add_keys(std::vector<Key> keys) {
  std::ranges::move(keys, std::back_inserter(keys_));
  sorted_ = false;
}

void Backlog::add_expansions(const Watch& watch, const OutboxEntry& note) {
  const std::size_t width = watch.key.size();
  if (note.parts.size() < width) return;
  std::vector<pg::ArrayText> arrays(width);
  for (std::size_t i = 0; i < note.parts.size(); ++i) {
    note.parts[i] ? arrays[i % width].add(*note.parts[i]) : arrays[i % width].add_null();
  }
  auto open = std::ranges::find_if(expansions_, [&](const Gathered& gathered) {
    return gathered.expansion.watch == &watch && gathered.keys < kKeysPerExpansion;
  });
  if (open == expansions_.end()) {
    open = expansions_.insert(open, {{&watch}});
    for (const pg::ArrayText& array : arrays) open->expansion.arrays.push_back(array.str());
  } else {
    for (std::size_t i = 0; i < width; ++i) append_array(open->expansion.arrays[i], arrays[i].str());
  }
  open->keys += note.parts.size() / width;
}

void Backlog::defer_expansion(const Position& since) {
  Expansion& expansion = expansions_.back().expansion;
  // One that has not begun will see this change too.
  if (std::ranges::find(deferred_, std::optional(expansion), &Deferred::expansion) == deferred_.end()) {
    deferred_.push_back({since, {}, std::move(expansion)});
  }
  pop_expansion();
}

std::span<const Key> Backlog::next_keys(std::size_t limit) {
  if (!sorted_) {
    std::ranges::sort(keys_);
    keys_.erase(std::ranges::unique(keys_).begin(), keys_.end());
    sorted_ = true;
  }
  return std::span(keys_).last(std::min(limit, keys_.size()));
}

void Backlog::defer_urgent(const Position& since) {
  while (!expansions_.empty()) defer_expansion(since);
  if (keys_.empty()) return;
  if (deferred_.empty() || deferred_.back().expansion) deferred_.push_back({since});
  std::ranges::move(keys_, std::back_inserter(deferred_.back().keys));
  keys_.clear();
}

bool Backlog::is_overfull() const {
  return deferred_.size() > kMaxDeferredTasks || size() - keys_.size() > kMaxDeferredKeys;
}

std::size_t Backlog::size() const {
  std::size_t size = keys_.size() + expansions_.size();
  for (const Deferred& task : deferred_) size += task.keys.size() + (task.expansion ? 1 : 0);
  return size;
}

}  // namespace freshet::capture
