#include "searchdb/base.h"

#include "common/wire/bytes.h"
#include "searchdb/block.h"
#include "searchdb/sql/base_chunks.sql.h"

namespace freshet::searchdb {

std::string base_key(CollectionIndex collection, std::string_view key) {
  std::string result;
  wire::append(result, static_cast<std::uint16_t>(collection));
  return result.append(key);
}

std::vector<Chunk> read_chunks(pg::Connection& connection, LogId log, const std::string& after, int limit) {
  std::vector<Chunk> chunks;
  for (const pg::Row& row :
       connection.exec(embedded::searchdb_sql_base_chunks_sql,
                       {raw(log.generation), raw(log.column), pg::Param::binary(after), limit}, pg::Format::binary)) {
    chunks.push_back({row.text(0), decode_block(row.view(1))});
  }
  return chunks;
}

Sequence read_folded(pg::Connection& connection, LogId log) {
  const pg::Result rows = connection.exec("select next from freshet_search.fold where generation = $1 and col = $2",
                                          {raw(log.generation), raw(log.column)});
  return static_cast<Sequence>(rows.empty() ? 0 : rows[0].integer(0));
}

}  // namespace freshet::searchdb
