#include "worker/alerts/alert_store.h"

#include <fmt/core.h>
#include <xxhash.h>

#include "common/json/json_writer.h"
#include "common/pg/sql_text.h"
#include "common/runtime/crypto.h"
#include "worker/alerts/acquire.sql.h"
#include "worker/runtime/report.h"

namespace freshet::alerts {
namespace {

/// How long a frozen or cut-off worker keeps an alert. One whose connection has ended loses it at once.
constexpr std::string_view kAlertLease = "5 seconds";
/// Two of them must fit an entry of a B-tree.
constexpr std::size_t kLongestStoredId = 1000;
constexpr std::string_view kHashedId = "too long: ";

std::string stored_id(const std::string& id) {
  if (id.size() <= kLongestStoredId) return id;
  const XXH128_hash_t hash = XXH3_128bits(id.data(), id.size());
  return fmt::format("{}{:016x}{:016x}", kHashedId, hash.high64, hash.low64);
}

std::string event_key(const Findings::Match& match) {
  std::string key;
  JsonWriter(key).begin_array().string(match.search).string(match.document).end_array();
  return key;
}

/// An element is null where `text_of` gives an empty optional.
template <typename Items, typename TextOf>
pg::Param array_of(const Items& items, TextOf text_of) {
  pg::ArrayText array;
  for (const auto& item : items) {
    const std::optional<std::string> text = text_of(item);
    text ? array.add(*text) : array.add_null();
  }
  return array.str();
}

}  // namespace

AlertStore::AlertStore(pg::Connection& primary, std::string name)
    : primary_(primary), name_(std::move(name)), token_(static_cast<std::int64_t>(random_u64() >> 1)) {}

std::optional<AlertStore::Acquired> AlertStore::acquire() {
  const pg::Result rows = primary_.exec(embedded::worker_alerts_acquire_sql, {name_, token_, kAlertLease});
  if (rows.empty()) {
    if (!primary_.exec("select from freshet.alerts where name = $1", {name_}).empty()) return std::nullopt;
    throw std::runtime_error("the primary does not know this alert; run `freshetctl init`");
  }
  Acquired acquired{
      {.floor = static_cast<std::uint64_t>(rows[0].integer(1)), .poll = static_cast<std::uint64_t>(rows[0].integer(2))},
      rows[0].boolean(3)};
  if (rows[0].is_null(0)) return acquired;
  acquired.position.generation = static_cast<GenerationId>(rows[0].integer(0));
  for (const pg::Row row : rows) acquired.position.next.push_back(static_cast<Sequence>(row.integer(4)));
  return acquired;
}

AlertStore::Saved AlertStore::save(const AlertPosition& position, const AlertReport& report, const Findings& findings) {
  const pg::Param null = std::nullopt;
  const auto text = [&](const std::string& any) { return any.empty() ? null : worker::storable(primary_, any); };
  const auto poll_of = [](const auto& found) { return std::to_string(found.poll); };
  const pg::Result saved = primary_.exec_prepared(
      "select * from freshet.advance_alert($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, "
      "$18, $19, $20, $21, $22)",
      {name_,
       token_,
       kAlertLease,
       position.generation ? raw(*position.generation) : null,
       array_of(position.next, [](Sequence next) { return std::to_string(raw(next)); }),
       position.floor,
       position.poll,
       report.is_caught_up,
       report.as_of ? format_time(*report.as_of) : null,
       text(report.waits_for),
       report.searches ? *report.searches : null,
       text(report.gap),
       array_of(findings.gone_searches, [](const auto& gone) { return stored_id(gone.id); }),
       array_of(findings.gone_searches, poll_of),
       array_of(findings.gone_documents, stored_id),
       report.is_reloaded,
       array_of(findings.problems, [](const auto& entry) { return stored_id(entry.first); }),
       array_of(findings.problems,
                [&](const auto& entry) {
                  return entry.second ? std::optional(worker::storable(primary_, *entry.second)) : std::nullopt;
                }),
       array_of(findings.matches, [](const auto& match) { return stored_id(match.search); }),
       array_of(findings.matches, [](const auto& match) { return stored_id(match.document); }),
       array_of(findings.matches, event_key),
       array_of(findings.matches, poll_of)});
  if (saved.empty()) throw std::runtime_error("another worker has taken this alert over");
  return {saved[0].integer(0), saved[0].integer(1)};
}

void AlertStore::for_each_remembered(Side side, const std::function<void(const std::string&)>& visit) {
  const std::string sql = fmt::format(
      "select distinct {0} from freshet.alert_pairs where alert = (select id from freshet.alerts where name = $1) "
      "and ($2::text is null or {0} > $2) order by 1 limit 5000",
      side == Side::search ? "search" : "document");
  for (pg::Param after = std::nullopt;;) {
    const pg::Result ids = primary_.exec(sql, {name_, after});
    if (ids.empty()) return;
    for (const pg::Row row : ids) {
      if (!row.view(0).starts_with(kHashedId)) visit(row.text(0));
    }
    after = ids[ids.size() - 1].text(0);
  }
}

}  // namespace freshet::alerts
