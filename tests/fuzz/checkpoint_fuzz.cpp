// Checksums guard a checkpoint, so whatever is done to a real one must be refused, and the input alone too.

#include <cstdint>
#include <sstream>

#include "common/runtime/error.h"
#include "common/wire/bytes.h"
#include "searchnode/replica/record.h"
#include "tests/fuzz/fuzzed_items.h"

using namespace freshet;

namespace {

constexpr std::string_view kMagic = "FRESHETC";

std::string checkpoint_of(const index::ReadView& view, std::string_view head) {
  std::ostringstream out;
  replica::write_record(out, kMagic, head);
  view.write_checkpoint(out);
  return out.str();
}

/// Each edit takes a place and a length from the input, and then overwrites, cuts or repeats there.
std::string edited(std::string bytes, std::string_view input) {
  for (wire::ByteReader edits(input); !edits.rest().empty() && !bytes.empty();) {
    const std::size_t place = edits.read<std::uint16_t>() % bytes.size();
    const auto how = edits.read<std::uint8_t>();
    const std::size_t length = how / 3;
    if (how % 3 == 0) bytes.replace(place, length, edits.bytes(length));
    if (how % 3 == 1) bytes.erase(place, length);
    if (how % 3 == 2) bytes.insert(place, bytes.substr(place, length));
  }
  return bytes;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const index::ReadView view = testing::fuzzed_items().view(Column{});
  static const std::string real = checkpoint_of(view, "head");
  const std::string input(reinterpret_cast<const char*>(data), size);
  for (const std::string& bytes : {input, edited(real, input)}) {
    try {
      std::istringstream in(bytes);
      const std::string head = replica::read_record(in, kMagic);
      const index::ColumnIndex index(view.generation(), Column{}, in, {.background = false});
      invariant(checkpoint_of(index.read(), head) == real, "what opens is what was written");
    } catch (const FormatError&) {
      invariant(bytes != real, "a sound checkpoint opens");
    }
  }
  return 0;
}
