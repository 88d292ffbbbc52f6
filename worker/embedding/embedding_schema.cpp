#include "worker/embedding/embedding_schema.h"

#include <array>

#include "worker/embedding/schema_v1.sql.h"
#include "worker/events/event_schema.h"
#include "worker/runtime/statement.h"

namespace freshet::embedding {
namespace {

constexpr std::string_view kPart = "embeddings";
constexpr std::array kMigrations = {embedded::worker_embedding_schema_v1_sql};

}  // namespace

migration::SchemaPart schema_part() {
  return {.name = std::string(kPart), .migrations = {kMigrations.begin(), kMigrations.end()}};
}

void require_schema(pg::Connection& primary) {
  events::require_schema(primary);
  worker::require_version(primary, kPart, kMigrations.size());
}

}  // namespace freshet::embedding
