#include "worker/import/read/line_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "common/runtime/error.h"
#include "worker/import/read/import_error.h"

namespace freshet::importing {
namespace {

constexpr std::size_t kMaxDocumentBytes = 64 << 20;
constexpr std::size_t kBlockBytes = 65536;

std::string encoding_of(const InputFile& file, const Options& options) {
  std::array<char, 4> start{};
  UErrorCode status = U_ZERO_ERROR;
  const char* marked =
      ucnv_detectUnicodeSignature(start.data(), static_cast<int>(file.read(0, start)), nullptr, &status);
  if (marked != nullptr && std::string_view(marked) != "UTF-7") {
    return marked;
  }
  return options.encoding.empty() ? "UTF-8" : options.encoding;
}

}  // namespace

LineReader::LineReader(const InputFile& file, const Options& options)
    : file_(file), encoding_(encoding_of(file, options)), encoding_option_(options.spelled("encoding")) {
  UErrorCode status = U_ZERO_ERROR;
  source_.adoptInstead(ucnv_open(encoding_.c_str(), &status));
  utf8_.adoptInstead(ucnv_open("UTF-8", &status));
  ucnv_setToUCallBack(source_.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  if (U_FAILURE(status)) {
    throw UsageError(fmt::format(R"(there is no encoding "{}"; name one like windows-1252 or shift_jis)", encoding_));
  }
}

std::optional<Line> LineReader::next() {
  std::size_t length = 0;
  do {
    length += std::strcspn(text_.c_str() + start_ + length, "\r\n");
    if (length > max_line_bytes_) {
      throw LineError(number_ + 1, fmt::format("the line is over {} MB", max_line_bytes_ >> 20));
    }
    // A CR at the very end may be half of a CRLF.
  } while ((start_ + length == text_.size() || (start_ + length + 1 == text_.size() && text_.back() == '\r')) &&
           decode_more());

  const std::string_view rest = std::string_view(text_).substr(start_);
  if (length < rest.size() ? rest[length] == '\0' : undecodable_) {
    throw LineError(number_ + 1, why_unreadable(length < rest.size()));
  }
  if (rest.empty() || rest == "\x1A") {  // DOS ends a file with Ctrl-Z
    return std::nullopt;
  }
  Line line{.number = ++number_,
            .text = rest.substr(0, length),
            .ending = rest.substr(length, rest.substr(length).starts_with("\r\n") ? 2 : 1)};
  start_ += length + line.ending.size();
  // Files that were joined have a byte-order mark at each seam.
  while (line.text.starts_with("\uFEFF")) {
    line.text.remove_prefix(3);
  }
  return line;
}

std::string LineReader::rest() {
  max_line_bytes_ = kMaxDocumentBytes;
  std::string all;
  while (const std::optional<Line> line = next()) {
    all.append(line->text).append(line->ending);
    if (all.size() > kMaxDocumentBytes) {
      throw LineError(line->number, "a file that is read whole may have 64 MB; split it");
    }
  }
  return all;
}

std::string LineReader::why_unreadable(bool is_nul) const {
  std::array<char, 8> bytes{};
  const std::string_view start(bytes.data(), file_.read(0, bytes));
  for (const std::string_view signature : {"PK\x03\x04", "\xD0\xCF\x11\xE0"}) {
    if (start.starts_with(signature)) {
      return "this is a workbook or an archive, not text; save it as CSV, or unpack it";
    }
  }
  if (start.starts_with("\x1F\x8B")) {
    return "this is compressed with gzip; unpack it, as in: gunzip -c FILE | freshetctl import -";
  }
  if (!is_nul) {
    return fmt::format(
        "this is not {} text; save the file as UTF-8, or name its own encoding with {}. Do not guess: a wrong one may "
        "store garbage without an error",
        encoding_, encoding_option_);
  }
  if (encoding_ == "UTF-8" && std::ranges::count(start, '\0') > 1) {
    return fmt::format("every other byte is NUL, as in UTF-16 without a byte-order mark; name {} with {}",
                       start[0] == '\0' ? "utf-16be" : "utf-16le", encoding_option_);
  }
  return "it holds a NUL byte (U+0000), which PostgreSQL cannot store; remove it, as with: tr -d '\\000'";
}

bool LineReader::decode_more() {
  if (ended_) {
    return false;
  }
  text_.erase(0, std::exchange(start_, 0));
  std::array<char, kBlockBytes> block;
  const std::size_t size = file_.read(offset_, block);
  offset_ += size;
  const char* source = block.data();
  UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
  while (status == U_BUFFER_OVERFLOW_ERROR) {
    status = U_ZERO_ERROR;
    std::array<char, kBlockBytes> decoded;
    char* target = decoded.data();
    ucnv_convertEx(utf8_.getAlias(), source_.getAlias(), &target, target + decoded.size(), &source, block.data() + size,
                   pivot_.data(), &pivot_source_, &pivot_target_, pivot_.data() + pivot_.size(), 0,
                   static_cast<UBool>(size == 0), &status);
    text_.append(decoded.data(), target);
  }
  undecodable_ = U_FAILURE(status);
  ended_ = undecodable_ || size == 0;
  return true;
}

}  // namespace freshet::importing
