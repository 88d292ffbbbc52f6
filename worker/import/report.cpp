#include <fmt/core.h>

#include "common/json/json_writer.h"
#include "worker/import/import.h"
#include "worker/runtime/report.h"

namespace freshet::importing {

std::string Report::text() const {
  std::string text =
      table.empty() ? fmt::format("{} rows read", read)
                    : fmt::format("{}: {} inserted, {} updated, {} unchanged", table, inserted, updated, unchanged);
  if (bad > 0) {
    text += fmt::format(", {} set aside", bad);
  }
  for (const std::string& note : notes) {
    text += "\n  " + worker::printable(note);
  }
  return text;
}

std::string Report::json() const {
  std::string text;
  JsonWriter json(text);
  json.begin_object().key("read").integer(read);
  if (!table.empty()) {
    json.key("table").string(table).key("inserted").integer(inserted).key("updated").integer(updated);
    json.key("unchanged").integer(unchanged);
  }
  json.key("bad").integer(bad).key("notes").begin_array();
  for (const std::string& note : notes) {
    json.string(note);
  }
  json.end_array().end_object();
  return text;
}

}  // namespace freshet::importing
