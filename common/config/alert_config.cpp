#include "common/config/alert_config.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/runtime/near_miss.h"

namespace freshet {
namespace {

/// The member of `section` that `name` names.
ConfigValue named_member(const ConfigValue& name, const ConfigValue& section) {
  if (ConfigValue member = section[name.string()]) return member;
  const std::vector<ConfigValue> members = section.members();
  std::vector<std::string_view> names(members.size());
  std::ranges::transform(members, names.begin(), [](const ConfigValue& one) { return std::string_view(one.key()); });
  name.fail(fmt::format("there is no [{}.{}]{}", section.key(), name.string(), did_you_mean(name.string(), names)));
}

AlertConfig read_alert(const Config& config, const ConfigValue& table) {
  table.allow_only({"collection", "source", "watch", "event", "key", "again_after", "max_per_hour", "max_delay"});
  AlertConfig alert{.table = table,
                    .name = table.key(),
                    .collection = named_member(table["collection"], config["collections"]).key(),
                    .event = table["event"].string(),
                    .max_per_hour = table["max_per_hour"].integer(1, 1'000'000'000, 100),
                    .max_delay = table["max_delay"].duration(std::chrono::days(1))};
  if (alert.event.empty()) table["event"].fail("is empty");
  if (table["again_after"]) alert.again_after = table["again_after"].duration();
  if (table["key"]) {
    alert.key = named_member(table["key"], config["keys"]);
    if (alert.key["collections"] && std::ranges::count(alert.key["collections"].strings(), alert.collection) == 0) {
      table["key"].fail(fmt::format("this key may not see the collection {}", alert.collection));
    }
  }
  return alert;
}

}  // namespace

std::vector<AlertConfig> read_alerts(const Config& config) {
  std::vector<AlertConfig> alerts;
  for (const ConfigValue& table : config["alerts"].members()) alerts.push_back(read_alert(config, table));
  std::ranges::sort(alerts, {}, &AlertConfig::name);
  return alerts;
}

}  // namespace freshet
