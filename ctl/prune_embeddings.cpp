#include <fmt/format.h>

#include "common/runtime/error.h"
#include "ctl/commands.h"
#include "feeder/capture/source/definition.h"
#include "feeder/capture/source/embedded_text.h"
#include "feeder/capture/source/source.h"
#include "searchdb/generations.h"
#include "worker/embedding/embedding_schema.h"

namespace freshet::ctl {

int prune_embeddings(const Config& config, bool dry_run) {
  pg::Connection primary = capture::connect_for_reading(config.primary_url(), {"freshetctl"});
  pg::Connection search(config.searchdb_url(), {"freshetctl"});
  embedding::require_schema(primary);
  const std::vector<searchdb::StoredGeneration> live = searchdb::live_generations(search);
  if (live.empty()) throw UsageError("the search DB has no collections, so nothing tells which vectors are in use");

  std::vector<std::string> used{"select null::bytea as hash"};
  for (const searchdb::StoredGeneration& stored : live) {
    const capture::Definition definition = capture::decode_definition(stored.definition);
    for (std::size_t i = 0; i < definition.sources.size(); ++i) {
      const Collection& collection = definition.schema.collections[i];
      const CollectionSource& source = definition.sources[i];
      for (const Field& field : collection.fields) {
        if (field.from.empty()) continue;
        const std::vector<capture::SqlColumn> columns = capture::describe_columns(primary, source.query);
        used.push_back(fmt::format("select {} from {} s",
                                   capture::embedding_hash_expression(collection, source, field, columns),
                                   capture::subquery(source.query)));
      }
    }
  }
  // One statement, so that a vector which is stored meanwhile is as unseen as the row that it is for.
  primary.script("set enable_nestloop = off");
  const pg::Result unused = primary.exec(
      fmt::format("{} from freshet.embeddings e where not exists (select from ({}) used where used.hash = e.hash)",
                  dry_run ? "select count(*)" : "delete", fmt::join(used, " union all ")));
  const std::int64_t count = dry_run ? unused[0].integer(0) : unused.affected();
  fmt::print("{} {} vector{} that no document has\n", dry_run ? "would delete" : "deleted", count,
             count == 1 ? "" : "s");
  return 0;
}

}  // namespace freshet::ctl
