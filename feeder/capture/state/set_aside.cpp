#include "feeder/capture/state/set_aside.h"

#include "common/pg/sql_text.h"
#include "common/runtime/log.h"
#include "feeder/capture/state/release.sql.h"
#include "feeder/capture/state/set_aside.sql.h"

namespace freshet::capture {
namespace {

constexpr std::size_t kMaxRememberedKeys = 100'000;
constexpr std::size_t kLoggedKeys = 100;
constexpr int kRetriedAtOnce = 50;

}  // namespace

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
  if (erased_.empty() && retried_.empty()) return;
  if (erased_.erase(key) + retried_.erase(key) > 0) unsaved_[key].reset();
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

std::vector<Key> SetAside::oldest() {
  const pg::Result rows = connection_.exec_prepared(
      "select id, count(*) over () from freshet.set_aside where generation = $1 and collection = $2 "
      "order by tried_at limit $3",
      {raw(generation_), collection_.name, kRetriedAtOnce});
  count_ = rows.empty() ? 0 : rows[0].integer(1);
  retried_.clear();
  for (const pg::Row& row : rows) {
    if (std::optional<Key> key = key_from_id(collection_.key, row.view(0))) retried_.insert(std::move(*key));
  }
  return {retried_.begin(), retried_.end()};
}

}  // namespace freshet::capture
