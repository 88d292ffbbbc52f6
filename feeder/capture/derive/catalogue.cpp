#include "feeder/capture/derive/catalogue.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "common/pg/binary.h"
#include "common/pg/sql_text.h"
#include "common/runtime/error.h"
#include "feeder/capture/derive/attributes.sql.h"
#include "feeder/capture/derive/equality.sql.h"
#include "feeder/capture/derive/function_reads.sql.h"
#include "feeder/capture/derive/relation.sql.h"
#include "feeder/capture/derive/type.sql.h"

namespace freshet::derive {
namespace {

constexpr Oid kBool = 16;
constexpr Oid kInt8 = 20;
constexpr Oid kInt2 = 21;
constexpr Oid kInt4 = 23;
constexpr Oid kText = 25;
constexpr Oid kBpchar = 1042;
constexpr Oid kVarchar = 1043;
constexpr Oid kUuid = 2950;
constexpr Oid kAnyEnum = 3500;
constexpr std::size_t kVarlenaHeaderBytes = 4;

/// A datum is written as its length, then its bytes in square brackets, as they lie in the server's memory.
std::string bytes_of(const TreeNode& constant) {
  const std::span<const TreeNode> tokens = constant["constvalue"].children;
  std::string bytes;
  for (std::size_t i = 2; i + 1 < tokens.size(); ++i) bytes += static_cast<char>(tokens[i].integer());
  return bytes;
}

std::int64_t number_of(std::string bytes, bool little_endian) {
  if (little_endian) std::ranges::reverse(bytes);
  std::uint64_t number = 0;
  for (const char byte : bytes) number = number << 8 | static_cast<unsigned char>(byte);
  return static_cast<std::int64_t>(number);
}

}  // namespace

bool ValueComparison::is_integer() const {
  return type != nullptr && type->oid == kInt8;
}

bool ValueComparison::is_text() const {
  return type != nullptr && type->oid == kText;
}

bool ValueComparison::is_uuid() const {
  return type != nullptr && type->oid == kUuid;
}

bool ValueComparison::is_exact() const {
  if (type == nullptr || collation != 0) return false;
  return is_integer() || is_text() || is_uuid() || type->oid == kBool || type->oid == kBpchar ||
         type->category == 'E' || type->sql == "date" || type->sql.starts_with("timestamp ");
}

const TreeNode& Catalogue::analyse(std::string_view columns, std::string_view from) {
  // The constant shows the server's byte order.
  const std::string query = fmt::format("select 1 as freshet_one, {} from {}", columns, from);
  if (const auto known = queries_.find(query); known != queries_.end()) return known->second;
  const pg::Transaction rolled_back(connection_, "begin read write");
  const pg::Result session = connection_.exec(
      "select pg_catalog.has_database_privilege(pg_catalog.current_database(), 'temp'), pg_catalog.pg_backend_pid()");
  const bool temporary = session[0].boolean(0);
  const std::string schema = temporary ? "pg_temp" : "freshet_analysis_" + session[0].text(1);
  if (!temporary) connection_.exec("create schema " + schema);
  const std::string view = schema + ".freshet_analysis";
  connection_.exec(fmt::format("create view {} as {}", view, query));
  const pg::Result rule =
      connection_.exec("select ev_action from pg_catalog.pg_rewrite where ev_class = $1::regclass", {view});
  const TreeNode& tree = queries_[query] = read_node_tree(rule[0].view(0)).nth(1);
  little_endian_ = bytes_of(tree["targetList"].nth(1)["expr"]).starts_with('\1');
  return tree;
}

const Relation& Catalogue::relation(Oid oid) {
  if (const auto known = relations_.find(oid); known != relations_.end()) return known->second;
  const pg::Result found = connection_.exec(embedded::feeder_capture_derive_relation_sql, {oid}, pg::Format::binary);
  if (found.empty()) throw UsageError("a table or view was dropped while `source` was being analysed");
  Relation relation{found[0].text(0), found[0].view(1).front(), pg::array_strings(found[0].view(2))};
  if (!found[0].is_null(3)) relation.query = read_node_tree(found[0].view(3)).nth(1);
  for (const pg::Row& row : connection_.exec(embedded::feeder_capture_derive_attributes_sql, {oid})) {
    TableAttribute attribute{row.text(1), row.text(2), &type(row.integer(3)), row.boolean(4), row.boolean(5)};
    if (!row.is_null(6)) attribute.generated_by = read_node_tree(row.view(6));
    relation.attributes.emplace(row.integer(0), std::move(attribute));
  }
  return relations_[oid] = std::move(relation);
}

const Type& Catalogue::type(Oid oid) {
  if (const auto known = types_.find(oid); known != types_.end()) return known->second;
  const pg::Result found = connection_.exec(embedded::feeder_capture_derive_type_sql, {oid});
  if (found.empty()) throw UsageError("a type was dropped while `source` was being analysed");
  const pg::Row row = found[0];
  return types_[oid] = {static_cast<Oid>(row.integer(0)), row.text(1), row.view(2).front(),
                        static_cast<Oid>(row.integer(3))};
}

ValueComparison Catalogue::comparison(Oid type_oid, Oid collation) {
  const Type& base = type(type_oid);
  if (base.category == 'A' || base.category == 'C' || base.category == 'P') return {};
  Oid compared_as = base.oid == kVarchar ? kText : base.oid;
  if (base.oid == kInt2 || base.oid == kInt4) compared_as = kInt8;
  if (collation != 0 && !deterministic_.contains(collation)) {
    const char* const sql = "select from pg_catalog.pg_collation where oid = $1 and collisdeterministic";
    deterministic_[collation] = !connection_.exec(sql, {collation}).empty();
  }
  return {&type(compared_as), collation == 0 || deterministic_[collation] ? 0 : collation};
}

bool Catalogue::is_equality(Oid operator_oid, const ValueComparison& compared) {
  if (compared.type == nullptr) return false;
  if (!equality_operands_.contains(operator_oid)) {
    std::vector<Oid> operands;
    for (const pg::Row& row : connection_.exec(embedded::feeder_capture_derive_equality_sql, {operator_oid})) {
      operands.push_back(row.integer(0));
    }
    equality_operands_[operator_oid] = std::move(operands);
  }
  const std::vector<Oid>& operands = equality_operands_[operator_oid];
  return !operands.empty() && std::ranges::all_of(operands, [&](Oid operand) {
    return operand == kAnyEnum || comparison(operand, 0).type == compared.type;
  });
}

std::optional<std::string> Catalogue::literal(const TreeNode& constant) {
  if (constant["constisnull"].boolean()) return std::nullopt;
  const Type& base = type(constant["consttype"].oid());
  const std::string bytes = bytes_of(constant);
  if (base.oid == kText || base.oid == kVarchar || base.oid == kBpchar) {
    const std::string text = bytes.substr(kVarlenaHeaderBytes);
    const bool ascii = std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
    return ascii ? std::optional(pg::quote_literal(text)) : std::nullopt;
  }
  if (!constant["constbyval"].boolean()) return std::nullopt;
  const std::int64_t number = number_of(bytes, little_endian_);
  if (base.oid == kBool) return number == 0 ? "false" : "true";
  if (base.oid == kInt2) return std::to_string(static_cast<std::int16_t>(number));
  if (base.oid == kInt4) return std::to_string(static_cast<std::int32_t>(number));
  if (base.oid == kInt8) return std::to_string(number);
  if (base.category != 'E') return std::nullopt;
  const pg::Result label =
      connection_.exec("select enumlabel from pg_catalog.pg_enum where oid = $1", {static_cast<Oid>(number)});
  return label.empty() ? std::nullopt : std::optional(pg::quote_literal(label[0].view(0)));
}

FunctionReads Catalogue::reads_of(const std::set<Oid>& functions) {
  pg::ArrayText oids;
  for (const Oid oid : functions) oids.add(std::to_string(oid));
  FunctionReads reads;
  for (const pg::Row& row : connection_.exec(embedded::feeder_capture_derive_function_reads_sql, {oids.str()})) {
    const std::string_view finding = row.view(0);
    if (finding == "relation") reads.relations.try_emplace(row.integer(1), row.text(2));
    if (finding == "function") reads.functions.insert(row.integer(1));
    if (finding == "unknowable") reads.unknowable.insert(row.text(2));
    reads.clock |= finding == "clock";
  }
  return reads;
}

}  // namespace freshet::derive
