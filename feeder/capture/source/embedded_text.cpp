#include "feeder/capture/source/embedded_text.h"

#include <fmt/format.h>

#include "common/pg/sql_text.h"

namespace freshet::capture {
namespace {

std::string without_pattern(const std::string& text, std::string_view pattern) {
  return fmt::format("pg_catalog.regexp_replace({}, {}, ' ', 'gi')", text, pg::quote_literal(pattern));
}

/// A field's value as one would read it out; null if that is blank.
std::string readable_text(const Field& field, const SqlColumn& column) {
  std::string text = field_expression(field, column);
  if (field.array) text = fmt::format("pg_catalog.array_to_string({}, ', ')", text);
  text = fmt::format(R"(({}) collate "C")", text);
  if (field.type == FieldType::attributes) {
    text = fmt::format(R"(pg_catalog.translate(nullif({}, 'null'), '{{}}[]"', ''))", text);
  }
  if (field.html) {
    text = without_pattern(without_pattern(text, "<script.*?</script>"), "<style.*?</style>");
    text = without_pattern(text, R"((<[a-z/!][^>]*>|&nbsp;|\s)+)");
  }
  return fmt::format(R"(nullif(pg_catalog.btrim({}, E' \t\r\n'), ''))", text);
}

/// This is part of the stored format: were it to change, every text would be embedded again.
std::string embedded_text(const Collection& collection, const CollectionSource& source, const Field& field,
                          const std::vector<SqlColumn>& columns) {
  std::vector<std::string> parts;
  for (const std::string& name : field.from) {
    const FieldIndex index = collection.find_field(name).value();
    parts.push_back(
        readable_text(collection.fields[index], find_column(columns, source.columns[index][0], "`source`")));
  }
  return fmt::format(
      R"(pg_catalog.substr(pg_catalog.convert_to({} || nullif(pg_catalog.concat_ws(E'\n', {}), ''), 'UTF8'), 1, {}))",
      pg::quote_literal(field.document_prefix), fmt::join(parts, ", "), kMaxEmbeddedBytes);
}

std::string hash_of_text(const Field& field, std::string_view text) {
  return fmt::format("freshet.embedding_hash({}, {}, {})", pg::quote_literal(field.model), field.dimensions, text);
}

}  // namespace

std::string embedding_hash_expression(const Collection& collection, const CollectionSource& source, const Field& field,
                                      const std::vector<SqlColumn>& columns) {
  return hash_of_text(field, embedded_text(collection, source, field, columns));
}

std::string embedding_expression(const Collection& collection, const CollectionSource& source, const Field& field,
                                 const std::vector<SqlColumn>& columns) {
  if (field.from.empty()) return "null::bytea";
  return fmt::format(
      "(select coalesce((select pg_catalog.array_send(e.vector) from freshet.embeddings e where e.hash = {}), t.text) "
      "from (select {} as text offset 0) t)",
      hash_of_text(field, "t.text"), embedded_text(collection, source, field, columns));
}

}  // namespace freshet::capture
