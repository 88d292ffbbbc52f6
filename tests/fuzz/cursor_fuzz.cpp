// A cursor is not signed, so whatever it holds behind a right checksum must give a page or a refusal.

#include <xxhash.h>

#include <cstdint>

#include "common/runtime/crypto.h"
#include "tests/fuzz/fuzzed_items.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace freshet;
  constexpr std::size_t kChecksumBytes = 4;
  const std::string search =
      R"({"q": "brass lamp", "match": "any", "sort": "_score,a.a,k", "highlight": "t", "limit": 1)";
  const testing::LocalColumns& items = testing::fuzzed_items();
  static const std::string real = *decode_base64(items.search(search + "}").find("next")->text);

  // The input is laid over a real cursor, so that few bytes reach deep.
  std::string bytes = real.substr(0, real.size() - kChecksumBytes);
  bytes.resize(std::max(bytes.size(), size));
  for (std::size_t i = 0; i < size; ++i) {
    bytes[i] = static_cast<char>(bytes[i] ^ data[i]);
  }
  const std::uint64_t checksum = XXH3_64bits(bytes.data(), bytes.size());
  for (std::size_t i = 0; i < kChecksumBytes; ++i) {
    bytes.push_back(static_cast<char>(checksum >> 8 * i));
  }
  try {
    items.search(search + R"(, "cursor": ")" + base64url(bytes) + "\"}");
  } catch (const QueryError&) {
    return 0;
  }
  return 0;
}
