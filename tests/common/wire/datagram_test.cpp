#include <fmt/core.h>

#include "common/wire/seal.h"
#include "tests/support/catch.h"

namespace freshet::wire {
namespace {

using namespace std::string_view_literals;

constexpr Channel kChannel{GenerationId{0x0102030405060708}, Column{3}};
constexpr Range kRange{{Sequence{16}, 2}, {Sequence{17}, 1}};

const Datagram kData{kChannel, Epoch{9}, Data{kRange, "\x00\x02id\x80\x01x"sv}};
const Datagram kHeartbeat{kChannel, Epoch{9}, Heartbeat{5, kRange, {4, Sequence{18}, 3, 1, "wm"}}};
const Datagram kNak{kChannel, Epoch{9}, Nak{{kRange}}};

std::string hex(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return text;
}

}  // namespace

TEST_CASE("version 1 of the datagrams never changes") {
  const std::string rest_of_header =
      "0003"
      "0102030405060708"
      "0000000000000009";
  const std::string begin = "000000000000001000000002";
  const std::string range = begin + "000000000000001100000001";
  CHECK(hex(encode(kData)) == "46520100" + rest_of_header + begin + "00026964800178");
  CHECK(hex(encode(kHeartbeat)) == "46520101" + rest_of_header + "0000000000000005" + range +
                                       "000000000000000400000000000000120000000300000001776d");
  CHECK(hex(Seal("secret").close(kNak)) == "46520102" + rest_of_header + range + "37b119e36a72ccf602777a308810110c");
}

TEST_CASE("a datagram opens as it was sealed, at its stated size") {
  Seal seal("secret");
  for (const Datagram& datagram : {kData, kHeartbeat, kNak}) CHECK((seal.open(seal.close(datagram)) == datagram));
  CHECK(seal.close(kData).size() == kDataOverhead + 7);
  CHECK(seal.close(kHeartbeat).size() == kHeartbeatOverhead + 2);
  CHECK(seal.close({kChannel, Epoch{9}, Nak{std::vector(kMaxNakRanges, kRange)}}).size() <= 512);
}

TEST_CASE("a datagram that is cut, altered or of another cluster does not open") {
  Seal seal("secret");
  for (const Datagram& datagram : {kData, kHeartbeat, kNak}) {
    const std::string sealed = seal.close(datagram);
    CHECK_FALSE(Seal("another").open(sealed));
    for (std::size_t i = 0; i < sealed.size(); ++i) {
      std::string altered = sealed;
      altered[i] ^= 1;
      CHECK_FALSE(seal.open(altered));
      CHECK_FALSE(seal.open(sealed.substr(0, i)));
    }
  }
}

TEST_CASE("what is malformed or newer is refused, whoever sealed it") {
  const auto parses = [](decltype(Datagram::body) body) {
    return parse(encode({kChannel, {}, std::move(body)})).has_value();
  };
  CHECK_FALSE(parses(Data{kRange, ""}));
  CHECK_FALSE(parses(Data{kRange, "\x00\x09short"sv}));
  CHECK_FALSE(parses(Data{kRange, "\x80\x01x\x00\x01y"sv}));  // only the last piece may continue
  CHECK_FALSE(parses(Data{{{Sequence{UINT64_MAX}}}, "\x00\x00"sv}));
  CHECK_FALSE(parses(Data{{{Sequence{}, UINT32_MAX}}, "\x80\x02xy"sv}));
  CHECK_FALSE(parses(Heartbeat{1, {kRange.end, kRange.begin}}));
  CHECK_FALSE(parses(Heartbeat{1, kRange, {1, {}, 1, 0, "too long"}}));
  CHECK_FALSE(parses(Nak{std::vector(kMaxNakRanges + 1, kRange)}));
  for (const std::size_t version_or_kind : {2, 3}) {
    std::string newer = encode(kNak);
    ++newer[version_or_kind];
    CHECK_FALSE(parse(newer));
  }
}

}  // namespace freshet::wire
