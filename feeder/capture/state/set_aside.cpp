#include "feeder/capture/state/set_aside.h"

#include "common/pg/sql_text.h"
#include "common/runtime/log.h"
#include "feeder/capture/state/due.sql.h"
#include "feeder/capture/state/release.sql.h"
#include "feeder/capture/state/set_aside.sql.h"

namespace freshet::capture {
namespace {

constexpr std::size_t kMaxRememberedKeys = 100'000;
constexpr std::size_t kLoggedKeys = 100;
constexpr int kRetriedAtOnce = 50;

}  // namespace

SetAside::SetAside(pg::Connection& connection, GenerationId generation, const Collection& collection)
    : connection_(connection), generation_(generation), collection_(collection) {
  for (const pg::Row& row :
       connection_.exec("select id from freshet.set_aside where generation = $1 and collection = $2 limit $3",
                        {raw(generation_), collection_.name, kMaxRememberedKeys})) {
    if (std::optional<Key> key = key_from_id(collection_.key, row.view(0))) stored_.insert(std::move(*key));
  }
}

bool SetAside::add(const Key& key, std::string problem) {
  const bool is_new = !erased_.contains(key);
  if (is_new && erased_.size() < kLoggedKeys) {
    log::warn("collection {}: id {} is set aside: {}", collection_.name, key_to_id(collection_.key, key), problem);
  }
  if (erased_.size() < kMaxRememberedKeys) erased_.insert(key);
  unsaved_[key] = std::move(problem);
  return is_new;
}

void SetAside::release(const Key& key) {
  if (erased_.empty() && stored_.empty()) return;
  if (erased_.erase(key) + stored_.erase(key) > 0) unsaved_[key].reset();
}

void SetAside::save() {
  if (unsaved_.empty()) return;
  pg::ArrayText ids;
  pg::ArrayText problems;
  pg::ArrayText released;
  for (const auto& [key, problem] : unsaved_) {
    (problem ? ids : released).add(key_to_id(collection_.key, key));
    if (problem) problems.add(*problem);
  }
  const std::vector<pg::Query> queries{
      {embedded::feeder_capture_state_set_aside_sql, {raw(generation_), collection_.name, ids.str(), problems.str()}},
      {embedded::feeder_capture_state_release_sql, {raw(generation_), collection_.name, released.str()}}};
  connection_.pipeline(queries);
  unsaved_.clear();
}

std::vector<Key> SetAside::due() {
  const pg::Result rows = connection_.exec_prepared(embedded::feeder_capture_state_due_sql,
                                                    {raw(generation_), collection_.name, kRetriedAtOnce});
  count_ = rows[0].integer(0);
  std::vector<Key> keys;
  for (const pg::Row& row : rows) {
    std::optional<Key> key = row.is_null(1) ? std::nullopt : key_from_id(collection_.key, row.view(1));
    if (key) keys.push_back(std::move(*key));
  }
  stored_.insert(keys.begin(), keys.end());
  return keys;
}

}  // namespace freshet::capture
