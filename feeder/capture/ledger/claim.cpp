#include "feeder/capture/ledger/claim.h"

#include <fmt/core.h>
#include <libpq-fe.h>

#include "common/runtime/error.h"
#include "feeder/capture/ledger/schema_1.sql.h"
#include "feeder/capture/ledger/write_claim.sql.h"

namespace freshet::capture {

std::vector<std::string_view> schema_migrations() {
  return {embedded::feeder_capture_ledger_schema_1_sql};
}

std::size_t installed_version(pg::Connection& primary, std::string_view part) {
  if (primary.exec("select pg_catalog.to_regclass('freshet.versions')")[0].is_null(0)) return 0;
  const pg::Result version = primary.exec("select version from freshet.versions where part = $1", {part});
  return version.empty() ? 0 : version[0].integer(0);
}

std::string Claim::refusal(const Claim& other) const {
  return fmt::format(
      "this primary already feeds the search DB at {}, and can feed only one; to move it to {} and leave the other "
      "stale, run `freshetctl init --take-over`",
      address, other.address);
}

std::string address_of(const pg::Connection& search) {
  return fmt::format("{}:{}/{}", PQhost(search.native()), PQport(search.native()), PQdb(search.native()));
}

std::optional<Claim> read_claim(pg::Connection& primary) {
  const std::size_t version = installed_version(primary, kSchemaPart);
  const std::size_t known = schema_migrations().size();
  if (version > known) {
    throw UsageError(fmt::format("the schema freshet has version {}, but this build knows only {}; upgrade Freshet",
                                 version, known));
  }
  if (version < known) return std::nullopt;
  const pg::Result claim =
      primary.exec("select cluster, address, definition from freshet.capture_claim", {}, pg::Format::binary);
  if (claim.empty()) return std::nullopt;
  return Claim{static_cast<std::uint64_t>(claim[0].integer(0)), claim[0].text(1), claim[0].text(2)};
}

void write_claim(pg::Connection& primary, const Claim& claim) {
  primary.exec(embedded::feeder_capture_ledger_write_claim_sql,
               {claim.cluster, claim.address, pg::Param::binary(claim.definition)});
}

}  // namespace freshet::capture
