#include "worker/import/load/stage.h"

#include <fmt/core.h>

#include <algorithm>

namespace freshet::importing {

Stage::Stage(pg::Connection& primary, const ColumnMatcher& matcher, const Options& options, ValueReader& values,
             Reject reject)
    : matcher_(matcher),
      options_(options),
      values_(values),
      reject_(std::move(reject)),
      writer_(primary, [this](std::int64_t line, const pg::Error& error) { reject_(line, explain(error)); }) {
  std::string definitions;
  for (std::size_t i = 0; i < matcher.table().columns.size(); ++i) {
    definitions += fmt::format(", {} {}", Column{i}.name(), matcher.table().columns[i].type);
  }
  primary.exec(fmt::format(
      "create temp table freshet_stage (position bigint, line bigint, given text{}) on commit drop", definitions));
}

void Stage::learn_names(const RecordSource& source) {
  if (indexes_.size() == source.names().size()) {
    return;
  }
  while (indexes_.size() < source.names().size()) {
    const std::string& header = source.names()[indexes_.size()];
    const std::optional<std::size_t> target = header == "_line" ? std::nullopt : matcher_.find(header);
    if (!target) {
      ignored_.push_back(header);
      indexes_.emplace_back();
      continue;
    }
    const std::size_t index = std::ranges::find(columns_, *target, &Column::target) - columns_.begin();
    if (index == columns_.size()) {
      columns_.push_back({.target = *target, .always_given = positions_ == 0});
      headers_.push_back(header);
    } else if (source.has_header()) {
      throw std::runtime_error(
          fmt::format(R"(the headers "{}" and "{}" both stand for the column {}; rename one, or use {})",
                      headers_[index], header, matcher_.table().columns[*target].name, options_.spelled("map")));
    }
    indexes_.emplace_back(index);
  }
  std::string names;
  for (const Column& column : columns_) {
    names += column.name() + ", ";
  }
  writer_.set_target(fmt::format("pg_temp.freshet_stage ({}given, position, line)", names));
}

void Stage::add(const Record& record) {
  try {
    if (!record.problem.empty()) {
      throw BadValue(record.problem);
    }
    gather_cells(record);
    write_row(record.line);
  } catch (const BadValue& error) {
    writer_.discard_row();
    reject_(record.line, error.what());
  }
}

std::int64_t Stage::finish() {
  // A header has been checked for this, but JSON shows its names only row by row.
  for (const std::size_t column : matcher_.required_key()) {
    if (positions_ > 0 && std::ranges::count(columns_, column, &Column::target) == 0) {
      throw std::runtime_error(fmt::format("no row has the key, {}; if the file calls it otherwise, use {}; {}",
                                           matcher_.key_names(), options_.spelled("map"),
                                           matcher_.missing_key_advice(options_)));
    }
  }
  writer_.flush();
  return writer_.copied();
}

void Stage::gather_cells(const Record& record) {
  cells_.assign(columns_.size(), nullptr);
  for (std::size_t i = 0; i < std::min(indexes_.size(), record.cells.size()); ++i) {
    if (indexes_[i] && record.cells[i].kind != Cell::Kind::absent) {
      if (cells_[*indexes_[i]] != nullptr) {
        throw BadValue(fmt::format(R"(two members stand for "{}")", headers_[*indexes_[i]]));
      }
      cells_[*indexes_[i]] = &record.cells[i];
    }
  }
}

void Stage::write_row(std::int64_t line) {
  std::string given(columns_.size(), '1');
  bool keyless = false;
  std::vector<std::size_t> empty_key = matcher_.key();
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const std::optional<std::string_view> value = cells_[i] == nullptr ? std::nullopt : read_cell(i, line);
    if (cells_[i] == nullptr || (!value && has_default(matcher_.table().columns[columns_[i].target]))) {
      given[i] = '0';
      columns_[i].always_given = false;
    }
    if (value) {
      std::erase(empty_key, columns_[i].target);
    }
    writer_.add(value);
  }
  for (const std::size_t column : empty_key) {
    if (!has_default(matcher_.table().columns[column])) {
      throw BadValue(fmt::format("the key, {}, is missing or empty; {}", matcher_.key_names(),
                                 matcher_.missing_key_advice(options_)));
    }
    keyless = keyless || generates_values(matcher_.table().columns[column]);
  }
  keyless_rows_ += keyless ? 1 : 0;
  writer_.add(given);
  writer_.add(std::to_string(positions_++));
  writer_.add(std::to_string(line));
  writer_.end_row(line);
}

std::optional<std::string_view> Stage::read_cell(std::size_t index, std::int64_t line) {
  const auto described = [&](const BadValue& error) {
    const std::string_view text = cells_[index]->text;  // a NUL in it would end the message
    return fmt::format(R"(column "{}": "{:.100}" {})", headers_[index], text.substr(0, text.find('\0')), error.what());
  };
  try {
    return values_.read(*cells_[index], columns_[index].target);
  } catch (const AmbiguousValue& error) {
    throw LineError(line, described(error));
  } catch (const BadValue& error) {
    throw BadValue(described(error));
  }
}

std::string Stage::explain(const pg::Error& error) const {
  // In any language, the context ends with `freshet_c3: "the value"`.
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const std::string name = columns_[i].name() + ":";
    if (const std::size_t at = error.context().find(name); at != std::string::npos) {
      return fmt::format(R"(column "{}":{}: {})", headers_[i], error.context().substr(at + name.size()), error.what());
    }
  }
  return error.what();
}

}  // namespace freshet::importing
