#include "feeder/capture/catalogue/fingerprint.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/pg/sql_text.h"
#include "feeder/capture/catalogue/catalogue_version.sql.h"
#include "feeder/capture/catalogue/family.sql.h"
#include "feeder/capture/catalogue/fingerprint.sql.h"
#include "feeder/capture/catalogue/table.h"
#include "feeder/capture/catalogue/trigger_modes.sql.h"
#include "feeder/capture/outbox/triggers.h"

namespace freshet::capture {
namespace {

enum class TriggerState { fires, broken, disabled };

TriggerState state_of(pg::Connection& primary, const CaptureTrigger& trigger) {
  const pg::Result modes =
      primary.exec(embedded::feeder_capture_catalogue_trigger_modes_sql, {trigger.table, trigger.name});
  TriggerState state = modes.empty() ? TriggerState::broken : TriggerState::fires;
  for (const pg::Row& mode : modes) {
    if (mode.view(0) == "D") return TriggerState::disabled;
    const auto firing = static_cast<Firing>(mode.view(0).front());
    if (firing != trigger.firing && firing != Firing::always) state = TriggerState::broken;
  }
  return state;
}

std::string oid_array(const std::set<derive::Oid>& oids) {
  pg::ArrayText array;
  for (const derive::Oid oid : oids) array.add(std::to_string(oid));
  return array.str();
}

}  // namespace

bool Inspection::differs_from(const Fingerprint& earlier) const {
  return !std::ranges::includes(fingerprint, earlier) || !std::ranges::includes(earlier, with_rows);
}

Inspection inspect(pg::Connection& primary, std::string_view query, const derive::Derivation& derivation) {
  Inspection inspection{{derivation.relations.begin(), derivation.relations.end()}, derivation.functions};
  for (const ReadRelation& relation : relations_read_by(primary, query)) {
    if (relation.lineage.size() == 1) inspection.relations.push_back(relation.name);
  }
  pg::ArrayText triggers;
  for (const Watch& watch : derivation.watches()) {
    inspection.relations.push_back(watch.table);
    const pg::Table table = find_watched_table(primary, watch.table);
    const bool has_document_keys = watch.affects.empty() && !watch.rescan;
    if (has_document_keys && inspection.estimated_rows == 0) inspection.estimated_rows = table.estimated_rows;
    for (const CaptureTrigger& trigger : capture_triggers(watch, table)) {
      triggers.add(trigger.name);
      const TriggerState state = state_of(primary, trigger);
      if (state == TriggerState::fires || inspection.is_disabled) continue;
      inspection.is_disabled = state == TriggerState::disabled;
      inspection.gap = fmt::format("a trigger on {} is missing or disabled; {}run `freshetctl init`", trigger.table,
                                   inspection.is_disabled ? "enable it, or " : "");
    }
  }
  pg::ArrayText relations;
  for (const std::string& name : inspection.relations) relations.add(name);
  pg::ArrayText columns;
  for (const std::string& name : derivation.columns) columns.add(name);
  for (const pg::Row& hash :
       primary.exec(embedded::feeder_capture_catalogue_fingerprint_sql,
                    {relations.str(), triggers.str(), oid_array(inspection.functions), columns.str()})) {
    inspection.fingerprint.push_back(hash.integer(0));
    if (hash.boolean(1)) inspection.with_rows.push_back(hash.integer(0));
  }
  for (Fingerprint* hashes : {&inspection.fingerprint, &inspection.with_rows}) {
    std::ranges::sort(*hashes);
    hashes->erase(std::ranges::unique(*hashes).begin(), hashes->end());
  }
  return inspection;
}

void DdlDetector::cover(pg::Connection& primary, const std::set<std::string>& relations,
                        const std::set<derive::Oid>& functions) {
  pg::ArrayText names;
  for (const std::string& name : relations) names.add(name);
  std::array<pg::ArrayText, 3> oids;
  for (const pg::Row& row : primary.exec(embedded::feeder_capture_catalogue_family_sql, {names.str()})) {
    oids.at(row.integer(0)).add(row.view(1));
  }
  std::vector<std::string> arrays{names.str(), oids[0].str(), oids[1].str(), oids[2].str(), oid_array(functions)};
  if (arrays != arrays_) answer_.reset();
  arrays_ = std::move(arrays);
}

pg::Query DdlDetector::query() const {
  return {embedded::feeder_capture_catalogue_catalogue_version_sql,
          {arrays_.begin(), arrays_.end()},
          pg::Format::text,
          true};
}

bool DdlDetector::has_changed(const pg::Result& answer) {
  if (answer_ == answer[0].view(0)) return false;
  answer_ = answer[0].text(0);
  return true;
}

}  // namespace freshet::capture
