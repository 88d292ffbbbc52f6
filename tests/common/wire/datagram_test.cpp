#include <fmt/core.h>

#include <set>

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

TEST_CASE("version 2 of the datagrams never changes") {
  const std::string_view sealed =
      "\x46\x52\x02\x74\x77\x65\x6c\x76\x65\x20\x62\x79\x74\x65\x73\x00\x00\x00\x00\x00\x00\x00\x07\x2e\x06\xa8\x5e\x63\xff\xee\x6c\xc3\xa3\xc2\x70\x6c\x7a\x4c\xaf\xac\xe4\x34\x32\xdd\xc4\x91\x50\x05\xbf\x8d\xb4\x88\x96\xaf\x52\x3f\xd3\x49\xd0\x0f\xef\xf9\x40\x6c\x3a\xc9\x15\xb9\xb6\xbb\x05\x89\x0b\x19\x68\x2b\xab\x55\x8d\x9e"sv;
  Seal seal("secret");
  CHECK((seal.open(sealed) == kData));
}

TEST_CASE("an encrypted datagram shows nothing of itself, and no two share a key and a nonce") {
  std::set<std::string> heads;
  for (int restart = 0; restart < 20; ++restart) {
    Seal seal("secret", true);
    for (int i = 0; i < 100; ++i) {
      const std::string sealed = seal.close(kData);
      REQUIRE(sealed.size() == kDataOverhead + kEncryptionOverhead + 7);
      REQUIRE(sealed.find(encode(kData).substr(6, 8)) == std::string::npos);
      heads.insert(sealed.substr(0, kEncryptionOverhead));
    }
  }
  CHECK(heads.size() == 2000);
  CHECK(Seal("secret", true).close({kChannel, Epoch{9}, Nak{std::vector(kMaxNakRanges, kRange)}}).size() <= 512);
}

TEST_CASE("both forms open everywhere, but a NAK counts only once where it is encrypted") {
  Seal plain("secret");
  Seal encrypting("secret", true);
  Seal other("secret", true);
  for (const Datagram& datagram : {kData, kHeartbeat}) {
    for (const std::string& sealed : {plain.close(datagram), other.close(datagram)}) {
      for (Seal* seal : {&plain, &encrypting, &encrypting}) CHECK((seal->open(sealed) == datagram));
    }
  }
  const std::string first = other.close(kNak);
  const std::string second = other.close(kNak);
  CHECK((encrypting.open(first) == kNak));
  CHECK((encrypting.open(Seal("secret", true).close(kNak)) == kNak));
  CHECK((encrypting.open(second) == kNak));
  CHECK_FALSE(encrypting.open(first));
  CHECK_FALSE(encrypting.open(second));
  CHECK_FALSE(encrypting.open(plain.close(kNak)));
}

TEST_CASE("processes that are one step of a rotation apart understand each other, and the old secret ends") {
  const bool encrypt = GENERATE(false, true);
  const std::string before(32, 'a');
  const std::string after(32, 'b');
  const std::string steps[] = {before, before + after, after + before, after};
  Seal ahead(before, encrypt);
  Seal behind(before, encrypt);
  const std::string recorded = behind.close(kData);
  for (const std::string& step : steps) {
    ahead.rekey(step);
    CHECK((behind.open(ahead.close(kData)) == kData));
    CHECK((ahead.open(behind.close(kData)) == kData));
    CHECK(ahead.open(recorded).has_value() == (step != after));
    behind.rekey(step);
  }
}

TEST_CASE("a datagram that is cut, altered or of another cluster does not open") {
  Seal seal("secret", GENERATE(false, true));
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
