#include "common/http/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <memory>
#include <new>

namespace freshet::http {

std::optional<std::string> gunzip(std::string_view packed, std::size_t limit) {
  constexpr int kGzipHeader = 16;
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(packed.data()),
                  .avail_in = static_cast<uInt>(packed.size())};
  if (inflateInit2(&stream, MAX_WBITS + kGzipHeader) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
  std::string text;
  int status = Z_OK;
  while (status == Z_OK && text.size() <= limit) {
    const std::size_t done = text.size();
    text.resize(std::min(2 * done + 4096, limit + 1));
    stream.next_out = reinterpret_cast<Bytef*>(&text[done]);
    stream.avail_out = text.size() - done;
    status = inflate(&stream, Z_NO_FLUSH);
    text.resize(stream.total_out);
  }
  if (status != Z_OK && (status != Z_STREAM_END || stream.avail_in != 0)) return std::nullopt;
  return text;
}

}  // namespace freshet::http
