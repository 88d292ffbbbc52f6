#include "common/config/cluster_config.h"
#include "common/runtime/error.h"
#include "common/wire/alarm.h"
#include "common/wire/interfaces.h"
#include "tests/support/catch.h"

namespace freshet::wire {
namespace {

constexpr Host kLoopback = 0x7f000001;

ClusterConfig cluster_of(const std::string& keys) {
  return read_cluster(Config(ConfigValue::parse("[cluster]\n" + keys, "freshet.toml")));
}

}  // namespace

TEST_CASE("datagrams of mixed sizes keep their bounds through segmentation") {
  const Host loopback = parse_host(GENERATE("127.0.0.1", "::1")).value();
  UdpSocket from({loopback});
  UdpSocket to({loopback});
  std::vector<std::string> sent;
  for (const int size : {1400, 1400, 1400, 1399, 1400, 20, 20, 1400, 1}) sent.emplace_back(size, 'a' + sent.size());
  sent.insert(sent.end(), 70, std::string(100, 'z'));
  REQUIRE_FALSE(from.send(to.address(), std::vector<std::string_view>(sent.begin(), sent.end())));

  std::vector<std::string> received;
  Alarm alarm;
  const TimePoint limit = Clock::now() + std::chrono::seconds(30);
  alarm.set(limit);
  while (received.size() < sent.size() && Clock::now() < limit) {
    alarm.wait(to);
    for (const auto& [bytes, sender] : to.receive()) {
      CHECK((sender == from.address()));
      received.emplace_back(bytes);
    }
  }
  CHECK(received == sent);
}

TEST_CASE("an address that cannot be had is named") {
  const UdpSocket taken({kLoopback});
  CHECK_THROWS_WITH(UdpSocket(taken.address()), ContainsSubstring(taken.address().to_string()));
  CHECK((resolve_interface("lo") == kLoopback));
  CHECK_THROWS_WITH(resolve_interface("eth99"), ContainsSubstring("127.0.0.1 (lo)"));
}

TEST_CASE("an address of either family comes back from its text and from the kernel's form") {
  for (const char* text : {"10.1.2.3:7", "[fd00:1::2:3]:65535", "[::1]:0"}) {
    Address address = Address::parse(text).value();
    CHECK(address.to_string() == text);
    CHECK((Address::from_native(address.to_native().get()) == address));
  }
  for (const char* text : {"", "10.1.2.3", "fd00::1:7", "shop:7", ":7"}) CHECK_FALSE(Address::parse(text).has_value());
  CHECK((parse_host("::1") != parse_host("0.0.0.1")));
  CHECK(group_of(cluster_of("columns = 2\ngroup = 'ff15::ffff'"), Column{1}).to_string() == "[ff15::1:0]:7470");
}

TEST_CASE("[cluster] stays on this host by default, and a wrong value is named") {
  CHECK(cluster_of("").interface == "127.0.0.1");
  CHECK(group_of(cluster_of("columns = 2\ngroup = '239.1.1.255'"), Column{1}).to_string() == "239.1.2.0:7470");
  CHECK(cluster_of("transport = 'unicast'").transport == Transport::unicast);
  CHECK_THROWS_WITH(cluster_of("group = '10.0.0.1'"), ContainsSubstring("freshet.toml:2: cluster.group"));
  CHECK_THROWS_AS(cluster_of("columns = 2\ngroup = '239.255.255.255'"), UsageError);
  CHECK_THROWS_AS(cluster_of("lease = '1ms'"), UsageError);
  CHECK_THROWS_AS(cluster_of("colums = 2"), UsageError);
}

}  // namespace freshet::wire
