#pragma once

#include <unicode/ucnv.h>

#include <optional>
#include <string>
#include <vector>

#include "worker/import/read/import_options.h"
#include "worker/import/read/input_file.h"

namespace freshet::importing {

constexpr std::size_t kMaxRowBytes = 16 << 20;

struct Line {
  std::int64_t number = 0;
  std::string_view text;
  std::string_view ending;  ///< LF, CRLF, CR or nothing
};

/// A file's lines as UTF-8. The file must outlive it. Throws `LineError` for bytes that its encoding does not have.
class LineReader {
 public:
  LineReader(const InputFile& file, const Options& options);

  /// Valid until the next call.
  std::optional<Line> next();
  /// All further lines, up to 64 MB.
  std::string rest();
  std::uint64_t bytes_read() const { return offset_; }

 private:
  /// Adds to `text_`, unless the file has ended.
  bool decode_more();
  std::string why_unreadable(bool is_nul) const;

  const InputFile& file_;
  const std::string encoding_;
  const std::string encoding_option_;  ///< as the user would write it
  icu::LocalUConverterPointer source_;
  icu::LocalUConverterPointer utf8_;
  std::vector<UChar> pivot_ = std::vector<UChar>(4096);
  UChar* pivot_source_ = pivot_.data();
  UChar* pivot_target_ = pivot_.data();
  std::uint64_t offset_ = 0;
  bool ended_ = false;
  bool undecodable_ = false;  ///< what follows `text_`

  std::string text_;
  std::size_t start_ = 0;  ///< of the next line in `text_`
  std::int64_t number_ = 0;
  std::size_t max_line_bytes_ = kMaxRowBytes;
};

}  // namespace freshet::importing
