#include "worker/import/read/json_source.h"

#include <fmt/core.h>

#include "worker/import/read/import_error.h"
#include "worker/import/read/json_members.h"

namespace freshet::importing {

bool JsonSource::next(Record& record) {
  if (!lines_.next(record)) {
    return false;
  }
  const std::string json = std::move(record.cells[0].text);
  record.cells.assign(names_.size(), {});
  try {
    split(json, record);
  } catch (const BadValue& error) {
    record.problem = fmt::format(R"("{:.40}" {})", json, error.what());
  }
  return true;
}

void JsonSource::split(std::string_view json, Record& record) {
  if (json[json.find_first_not_of(" \t")] != '{' || json[json.find_last_not_of(" \t")] == '{') {
    throw BadValue("is no object on one line; for other JSON, use the format document, or jq -c");
  }
  for (JsonMember& member : json_members(json)) {
    const auto [position, is_new] = positions_.try_emplace(member.name, names_.size());
    if (is_new) {
      if (names_.size() == kMaxColumns) {
        throw LineError(record.line, "the file has over 1500 different members");
      }
      names_.push_back(member.name);
      record.cells.emplace_back();
    }
    Cell& cell = record.cells[position->second];
    if (cell.kind != Cell::Kind::absent) {
      throw BadValue(fmt::format(R"(has the member "{}" twice)", member.name));
    }
    cell = std::move(member.value);
  }
}

}  // namespace freshet::importing
