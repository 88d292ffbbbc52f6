#include "searchdb/settings.h"

#include <fmt/core.h>

#include "common/runtime/crypto.h"
#include "common/runtime/error.h"
#include "searchdb/settings.pb.h"

namespace freshet::searchdb {
namespace {

constexpr std::uint32_t kSettingsVersion = 1;

// The column is no part of the schema's version, so that nodes which do not know it go on serving.
constexpr std::string_view kReadSettings = "select pg_catalog.to_jsonb(c) ->> 'settings' from freshet_search.cluster c";

}  // namespace

std::string encode_settings(const Settings& settings) {
  if (settings.revision == 0) return "";
  pb::Settings stored;
  stored.set_version(kSettingsVersion);
  stored.set_revision(settings.revision);
  stored.set_config(settings.config);
  for (const EarlierSettings& earlier : settings.earlier) {
    pb::Settings::Earlier& entry = *stored.add_earlier();
    entry.set_fields(earlier.fields);
    entry.set_whole(earlier.whole);
    entry.set_boost(earlier.boost);
  }
  stored.set_copying(raw(settings.copying));
  return stored.SerializeAsString();
}

Settings decode_settings(std::string_view bytes) {
  pb::Settings stored;
  if (!stored.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    throw FormatError("the stored settings are damaged; set freshet_search.cluster.settings to null, and apply again");
  }
  if (stored.version() > kSettingsVersion) {
    throw FormatError(fmt::format("the stored settings have format {}, but this build reads {}; upgrade Freshet",
                                  stored.version(), kSettingsVersion));
  }
  Settings settings{stored.revision(), stored.config(), {}, GenerationId{stored.copying()}};
  for (const pb::Settings::Earlier& entry : stored.earlier()) {
    settings.earlier.push_back({entry.fields(), entry.whole(), entry.boost()});
  }
  return settings;
}

Settings read_settings(pg::Connection& connection) {
  const pg::Result rows = connection.exec(kReadSettings);
  if (rows.empty() || rows[0].is_null(0)) return {};
  return decode_settings(decode_base64(rows[0].view(0)).value_or("?"));
}

void write_settings(pg::Connection& connection, const Settings& settings) {
  if (connection.exec("select from freshet_search.cluster c where pg_catalog.to_jsonb(c) ? 'settings'").empty()) {
    // Nodes read the table all the time, and would queue behind a long wait, as for a running pg_dump.
    connection.script("set local lock_timeout = '2s'; alter table freshet_search.cluster add column settings text");
  }
  connection.exec("update freshet_search.cluster set settings = $1", {base64url(encode_settings(settings))});
}

}  // namespace freshet::searchdb
