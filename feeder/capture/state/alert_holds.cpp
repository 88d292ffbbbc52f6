#include "feeder/capture/state/alert_holds.h"

#include <memory>
#include <optional>

#include "feeder/capture/state/alert_positions.sql.h"
#include "searchdb/generations.h"

namespace freshet::capture {
namespace {

std::vector<searchdb::Hold> read_holds(pg::Connection& primary, const std::vector<searchdb::StoredGeneration>& live) {
  std::vector<searchdb::Hold> holds;
  for (const pg::Row& row : primary.exec(embedded::feeder_capture_state_alert_positions_sql)) {
    const auto reading = static_cast<GenerationId>(row.integer(1));
    if (!row.is_null(1)) {
      holds.push_back({{reading, static_cast<Column>(row.integer(2))}, static_cast<Sequence>(row.integer(3))});
    }
    if (row.integer(2) != 0) continue;
    // It will read each other generation that has its searches from the start.
    for (const searchdb::StoredGeneration& stored : live) {
      const Generation& next = stored.generation;
      if (next.id == reading || !next.schema.find_collection(side_table_name(kAlertsKind, row.view(0)))) continue;
      for (std::uint32_t column = 0; column < next.columns; ++column) holds.push_back({{next.id, Column{column}}});
    }
  }
  return holds;
}

}  // namespace

searchdb::FindHolds alert_holds(std::string primary_url) {
  return [url = std::move(primary_url), primary = std::make_shared<std::optional<pg::Connection>>()](
             pg::Connection& search, const std::stop_token& stop) -> std::vector<searchdb::Hold> {
    const std::vector<searchdb::StoredGeneration> live = searchdb::live_generations(search);
    if (std::ranges::none_of(live, [](const auto& stored) { return has_alerts(stored.generation.schema); })) return {};
    if (!*primary || !(*primary)->is_open()) {
      primary->emplace(url, pg::ConnectOptions{"freshet compaction", stop, std::chrono::seconds(10)});
    }
    return read_holds(**primary, live);
  };
}

}  // namespace freshet::capture
