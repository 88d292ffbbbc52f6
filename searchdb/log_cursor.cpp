#include "searchdb/log_cursor.h"

#include <stdexcept>

namespace freshet::searchdb {

LogCursor::LogCursor(pg::Connection& connection, GenerationId generation, std::span<const Sequence> from,
                     std::span<const Sequence> to)
    : connection_(connection), generation_(generation) {
  for (std::size_t column = 0; column < from.size(); ++column) columns_.push_back({from[column], to[column]});
}

bool LogCursor::next() {
  if (current_ != nullptr) {
    current_->at += 1;
    if (current_->at < current_->end && current_->at < current_->rows.batches[current_->row].next()) return true;
  }
  const auto append_of = [](const Reader& reader) { return reader.rows.appends[reader.row]; };
  current_ = nullptr;
  for (Reader& reader : columns_) {
    if (reader.at >= reader.end) continue;
    seek(reader);
    if (current_ == nullptr || append_of(reader) < append_of(*current_)) current_ = &reader;
  }
  return current_ != nullptr;
}

void LogCursor::seek(Reader& reader) {
  while (reader.row < reader.rows.batches.size() && reader.rows.batches[reader.row].next() <= reader.at) ++reader.row;
  if (reader.row < reader.rows.batches.size()) return;
  reader.rows = read_rows(connection_, {generation_, static_cast<Column>(&reader - columns_.data())}, reader.at);
  reader.row = 0;
  if (reader.rows.batches.empty()) throw std::runtime_error("the log no longer has the updates that are to be read");
}

std::string_view LogCursor::update() const {
  const Batch& batch = current_->rows.batches[current_->row];
  return batch.updates[current_->at - batch.first];
}

}  // namespace freshet::searchdb
