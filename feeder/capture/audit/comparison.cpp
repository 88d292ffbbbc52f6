#include "feeder/capture/audit/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <map>
#include <numeric>
#include <utility>

#include "common/pg/sql_text.h"
#include "feeder/capture/derive/derivation.h"
#include "feeder/capture/outbox/triggers.h"

namespace freshet::audit {
namespace {

using capture::Document;

constexpr std::size_t kSuspectsAtOnce = 500;
constexpr std::size_t kKeysPerRepairRow = 500;
/// A value that flips back and forth can pass one round by chance, at most one time in four.
constexpr int kRounds = 16;
/// Once there is drift, the verdict stands, and a rare false entry in the list costs only a needless repair.
constexpr int kRoundsAfterDrift = 2;

/// A document's values, or none if there is no document.
using Contents = std::optional<std::vector<Value>>;

/// With `holder`, only those that belong on that node.
std::map<Key, Contents> by_key(std::vector<Document> documents, const NodeReader* holder = nullptr) {
  std::map<Key, Contents> contents;
  for (Document& document : documents) {
    if (holder != nullptr ? holder->should_hold(document) : document.state == Document::State::present) {
      contents[document.key] = std::move(document.values);
    }
  }
  return contents;
}

/// An array's elements or a text's words, sorted.
std::vector<std::string_view> sorted_items(const Value& value) {
  std::vector<std::string_view> items;
  if (const auto* elements = std::get_if<std::vector<std::string>>(&value)) {
    items.assign(elements->begin(), elements->end());
  } else if (const auto* text = std::get_if<std::string>(&value)) {
    const auto is_in_word = [](unsigned char c) { return c >= 0x80 || std::isalnum(c) != 0; };
    for (auto end = text->begin(); end != text->end();) {
      const auto start = std::find_if(end, text->end(), is_in_word);
      end = std::find_if_not(start, text->end(), is_in_word);
      if (start != end) items.emplace_back(start, end);
    }
  }
  std::ranges::sort(items);
  return items;
}

bool differ_in_order_alone(const Value& a, const Value& b) {
  const std::vector<std::string_view> items = sorted_items(a);
  return items.size() > 1 && items == sorted_items(b);
}

}  // namespace

struct Comparison::Suspect {
  Key key;
  Contents primary;                ///< at the first look
  std::vector<FieldIndex> fields;  ///< in which the node has differed in every round
  bool on_node = false;

  /// Takes a round's evidence, and returns whether that clears it.
  bool cleared_by(const Contents& node, const Contents& primary_after,
                  const std::function<bool(FieldIndex, const Value&, const Value&)>& is_excused) {
    on_node = node.has_value();
    if (primary.has_value() != primary_after.has_value()) return true;
    if (!primary || !node) return !primary && !node;
    std::erase_if(fields, [&](FieldIndex i) {
      const Value& value = (*primary)[i];
      return value != (*primary_after)[i] || value == (*node)[i] || is_excused(i, value, (*node)[i]);
    });
    return fields.empty();
  }
};

std::vector<Drift> Comparison::confirm(NodeReader& node, std::span<const Key> suspects) {
  std::vector<Drift> drift;
  for (std::size_t at = 0; at < suspects.size(); at += kSuspectsAtOnce) {
    const std::span<const Key> batch = suspects.subspan(at, std::min(kSuspectsAtOnce, suspects.size() - at));
    std::ranges::move(confirm_batch(node, batch, drift.empty() ? kRounds : kRoundsAfterDrift),
                      std::back_inserter(drift));
  }
  return drift;
}

std::vector<Drift> Comparison::confirm_batch(NodeReader& node, std::span<const Key> keys, int rounds) {
  std::vector<FieldIndex> all_fields(collection_.fields.size());
  std::iota(all_fields.begin(), all_fields.end(), 0);
  std::map<Key, Contents> first = by_key(source_.read(keys), &node);
  rows_read_ += keys.size();
  std::vector<Suspect> suspects;
  for (const Key& key : keys) suspects.push_back({key, std::move(first[key]), all_fields});
  const bool embeds = std::ranges::any_of(collection_.fields, [](const Field& field) { return !field.from.empty(); });

  for (; rounds > 0 && !suspects.empty(); --rounds) {
    std::vector<Key> open;
    open.reserve(suspects.size());
    for (const Suspect& suspect : suspects) open.push_back(suspect.key);
    // Before the barrier: once a request is gone, the node is waited for.
    const bool embedding_is_due =
        embeds && primary_.exec("select exists (select from freshet.embedding_requests)")[0].boolean(0);
    const auto excuse = [&](FieldIndex field, const Value& primary, const Value& held) {
      return is_excused(field, primary, held, embedding_is_due);
    };
    std::map<Key, Contents> on_node = by_key(node.read(open, commit_barrier()));
    std::map<Key, Contents> after = by_key(source_.read(open), &node);
    rows_read_ += open.size();
    std::vector<Suspect> remaining;
    for (Suspect& suspect : suspects) {
      if (!suspect.cleared_by(on_node[suspect.key], after[suspect.key], excuse))
        remaining.push_back(std::move(suspect));
    }
    suspects = std::move(remaining);
  }
  std::vector<Drift> drift;
  drift.reserve(suspects.size());
  for (const Suspect& suspect : suspects) drift.push_back({suspect.key, describe(suspect)});
  return drift;
}

/// Whether two values can differ although capture has missed nothing.
bool Comparison::is_excused(FieldIndex field, const Value& primary, const Value& node, bool embedding_is_due) {
  if (collection_.fields[field].from.empty()) return differ_in_order_alone(primary, node) && leaves_order_open();
  // Another document with the same text has had its turn at the embedder, and this one has not.
  if (std::holds_alternative<std::monostate>(node)) return embedding_is_due;
  return leaves_order_open();  // in another order it is another text
}

bool Comparison::leaves_order_open() {
  if (!leaves_order_open_) leaves_order_open_ = derive::derive_watches(primary_, defined_).leaves_order_open;
  return *leaves_order_open_;
}

std::vector<Drift> Comparison::repair(NodeReader& node, std::span<const Drift> drift) {
  std::vector<Key> keys;
  pg::ArrayText parts;
  for (const Drift& entry : drift) {
    keys.push_back(entry.key);
    for (const std::string& part : key_parts(collection_.key, entry.key)) parts.add(part);
    if (keys.size() % kKeysPerRepairRow != 0 && keys.size() < drift.size()) continue;
    primary_.exec("insert into freshet.outbox (tap, keys) values ($1, $2)",
                  {raw(capture::repair_watch_id(collection_.name)), std::exchange(parts, {}).str()});
  }
  return confirm(node, keys);
}

Xid Comparison::commit_barrier() {
  return Xid{static_cast<std::uint64_t>(primary_.exec("select pg_catalog.pg_current_xact_id()")[0].integer(0))};
}

std::string Comparison::describe(const Suspect& suspect) const {
  if (!suspect.primary) return "should not be there";
  if (!suspect.on_node) return "is missing";
  std::vector<std::string_view> names;
  names.reserve(suspect.fields.size());
  for (const FieldIndex field : suspect.fields) names.push_back(collection_.fields[field].name);
  return fmt::format("differs in {}", fmt::join(names, ", "));
}

}  // namespace freshet::audit
