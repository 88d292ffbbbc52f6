#pragma once

#include <map>

#include "worker/import/read/text_source.h"

namespace freshet::importing {

/// JSON Lines: an object on each line, with a column for each member. The file must outlive it.
class JsonSource : public RecordSource {
 public:
  JsonSource(const InputFile& file, const Options& options) : lines_(file, options) {}

  bool next(Record& record) override;
  bool has_header() const override { return false; }
  std::uint64_t bytes_read() const override { return lines_.bytes_read(); }

 private:
  void split(std::string_view json, Record& record);

  TextSource lines_;
  std::map<std::string, std::size_t> positions_;  ///< in `names_`
};

}  // namespace freshet::importing
