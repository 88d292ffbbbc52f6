#include <fmt/core.h>

#include <boost/json/parse.hpp>

#include "bench/targets/http_socket.h"
#include "bench/targets/listings_table.h"

namespace freshet::bench {
namespace {

/// Writes go to PostgreSQL, and searches to a node.
class FreshetTarget : public Target {
 public:
  explicit FreshetTarget(const TargetAddress& where) : node_(where.address), table_(where.database) {}

  std::string request_for(const Query& query) const override { return node_.post(kRoute, body_for(query)); }

  void search(const std::string& request, Answer* answer) override {
    const std::string_view body = node_.exchange(request);
    if (answer == nullptr) return;
    const boost::json::object found = boost::json::parse(body).as_object();
    for (const auto& hit : found.at("hits").as_array())
      answer->ids.push_back(std::stoll(hit.at("id").as_string().c_str()));
    if (!found.contains("total") || found.at("total").is_null()) return;
    answer->total = found.at("total").as_int64();
    for (const auto& [field, buckets] : found.at("facets").as_object()) {
      for (const auto& bucket : buckets.as_array()) {
        const boost::json::value& label = bucket.at(field == "price" ? "from" : "value");
        const std::string name = label.is_string()
                                     ? label.as_string().c_str()
                                     : fmt::format("{}", label.is_null() ? 0 : 100 * label.to_number<int>());
        answer->counts[name] = bucket.at("count").as_int64();
      }
    }
  }

  void insert(std::span<const Listing> listings) override { xid_ = table_.insert(listings); }
  void set_prices(std::span<const PriceChange> changes, bool /*urgent*/) override { xid_ = table_.set_prices(changes); }

  bool shows(PriceChange change) override {
    const std::string body =
        fmt::format(R"({{"filter":"_id = {} AND price = {}","after_xid":"{}","timeout_ms":30000}})", change.id,
                    price_text(change.price_cents), xid_);
    return node_.exchange(node_.post(kRoute, body)).find("\"doc\"") != std::string_view::npos;
  }

 private:
  static constexpr std::string_view kRoute = "/v1/collections/listings/search";

  static std::string body_for(const Query& query) {
    switch (query.kind) {
      case QueryKind::words:
        return fmt::format(R"({{"q":"{}","filter":"status = 'active'","total":"none"}})", query.text);
      case QueryKind::filtered:
        return fmt::format(R"({{"q":"{}","filter":"status = 'active' AND category = '{}' AND price BETWEEN {} AND {}",)"
                           R"("sort":"price:asc","total":"none"}})",
                           query.text, query.category, price_text(query.min_cents), price_text(query.max_cents));
      case QueryKind::facets:
        return fmt::format(
            R"-({{"q":"{}","filter":"status = 'active'","facets":"category,condition,price(10,50,200)"}})-",
            query.text);
      case QueryKind::browse:
        return fmt::format(
            R"({{"filter":"status = 'active' AND category = '{}'","sort":"ends_at:asc","total":"none"}})",
            query.category);
      case QueryKind::prefix:
        break;
    }
    return fmt::format(R"({{"q":"{}*","filter":"status = 'active'","sort":"_id:asc","total":"none"}})", query.text);
  }

  HttpSocket node_;
  ListingsTable table_;
  std::string xid_;
};

}  // namespace

std::unique_ptr<Target> connect_freshet(const TargetAddress& where) {
  return std::make_unique<FreshetTarget>(where);
}

}  // namespace freshet::bench
