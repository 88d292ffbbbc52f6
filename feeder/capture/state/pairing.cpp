#include "feeder/capture/state/pairing.h"

#include <fmt/core.h>
#include <libpq-fe.h>

#include "common/migration/migration.h"
#include "common/runtime/error.h"
#include "feeder/capture/state/schema_1.sql.h"
#include "feeder/capture/state/write_pairing.sql.h"

namespace freshet::capture {

std::vector<std::string_view> schema_migrations() {
  return {embedded::feeder_capture_state_schema_1_sql};
}

std::string Pairing::refusal(const Pairing& other) const {
  return fmt::format(
      "this primary already feeds the search DB at {}, and can feed only one; to move it to {} and leave the other "
      "stale, run `freshetctl init --take-over`",
      address, other.address);
}

std::string address_of(const pg::Connection& search) {
  return fmt::format("{}:{}/{}", PQhost(search.native()), PQport(search.native()), PQdb(search.native()));
}

std::optional<Pairing> read_pairing(pg::Connection& primary) {
  const std::size_t version = migration::installed_version(primary, kSchemaPart);
  const std::size_t known = schema_migrations().size();
  if (version > known) {
    throw UsageError(fmt::format("the schema freshet has version {}, but this build knows only {}; upgrade Freshet",
                                 version, known));
  }
  if (version < known) return std::nullopt;
  const pg::Result pairing =
      primary.exec("select cluster, address, definition from freshet.capture_claim", {}, pg::Format::binary);
  if (pairing.empty()) return std::nullopt;
  return Pairing{static_cast<std::uint64_t>(pairing[0].integer(0)), pairing[0].text(1), pairing[0].text(2)};
}

void write_pairing(pg::Connection& primary, const Pairing& pairing) {
  primary.exec(embedded::feeder_capture_state_write_pairing_sql,
               {pairing.cluster, pairing.address, pg::Param::binary(pairing.definition)});
}

}  // namespace freshet::capture
