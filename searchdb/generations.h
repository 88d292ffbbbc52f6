#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/pg/connection.h"
#include "common/schema/schema.h"

namespace freshet::searchdb {

/// At most one generation is building, and one current. A retired one is no longer fed, and compaction removes it.
enum class GenerationState { building, current, retired };

struct StoredGeneration {
  Generation generation;
  GenerationState state = GenerationState::current;
  std::string definition;  ///< the feeder's own bytes: where the rows come from
  bool scanned = false;    ///< its first scan is logged in full
};

/// The current generation, then the building one, as far as they exist.
std::vector<StoredGeneration> live_generations(pg::Connection& connection);

GenerationId new_generation_id();

/// Adds a generation with an empty log: as current if there is none, else as building, retiring any that was building.
GenerationState add_generation(pg::Connection& connection, const Generation& generation, std::string definition);

/// Replaces the schema and the definition by ones that differ only in the collections' settings.
void change_settings(pg::Connection& connection, GenerationId id, const Schema& schema, std::string definition);

void mark_scanned(pg::Connection& connection, GenerationId id);

/// Why a building generation cannot become current yet, such as "column 2 has no ready node"; empty if it can. It must
/// be scanned, and every live node that serves a column which it keeps must be ready on it too. Unless no node is alive
/// at all, each of its columns needs a ready node.
std::optional<std::string> promotion_obstacle(pg::Connection& connection, GenerationId id);

/// Makes a building generation current, and retires the one that was. False if it is not building.
bool promote(pg::Connection& connection, GenerationId id);

void retire(pg::Connection& connection, GenerationId id);

}  // namespace freshet::searchdb
