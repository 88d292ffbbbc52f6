#include "bench/listings/client.h"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "common/pg/sql_text.h"
#include "common/schema/decimal.h"

namespace freshet::bench {
namespace {

constexpr std::string_view kSearchRoute = "/v1/collections/listings/search";

std::string body_for(const Query& query) {
  switch (query.kind) {
    case QueryKind::words:
      return fmt::format(R"({{"q":"{}","filter":"status = 'active'","total":"none"}})", query.text);
    case QueryKind::filtered:
      return fmt::format(R"({{"q":"{}","filter":"status = 'active' AND category = '{}' AND price BETWEEN {} AND {}",)"
                         R"("sort":"price:asc","total":"none"}})",
                         query.text, query.category, price_text(query.min_cents), price_text(query.max_cents));
    case QueryKind::facets:
      return fmt::format(
          R"-({{"q":"{}","filter":"status = 'active'","facets":"category,condition,price(10,50,200)"}})-", query.text);
    case QueryKind::browse:
      return fmt::format(R"({{"filter":"status = 'active' AND category = '{}'","sort":"{}:asc","total":"none"}})",
                         query.category, query.order);
    case QueryKind::prefix:
      break;
  }
  return fmt::format(R"({{"q":"{}*","filter":"status = 'active'","sort":"_id:asc","total":"none"}})", query.text);
}

}  // namespace

std::string ListingsClient::request_for(const Query& query) const {
  return node_.post(kSearchRoute, body_for(query));
}

void ListingsClient::insert(std::span<const Listing> listings) {
  std::string lines;
  for (const Listing& listing : listings) lines += copy_line(listing);
  connection().copy_in("copy listings from stdin",
                       [rest = std::string_view(lines)]() mutable { return std::exchange(rest, {}); });
}

void ListingsClient::set_prices(std::span<const PriceChange> changes) {
  if (changes.size() == 1) {
    xid_ = connection()
               .exec_prepared("update listings set price = $2 where id = $1 returning pg_current_xact_id()",
                              {changes[0].id, price_text(changes[0].price_cents)})[0]
               .text(0);
    return;
  }
  pg::ArrayText ids;
  pg::ArrayText prices;
  for (const PriceChange& change : changes) {
    ids.add(std::to_string(change.id));
    prices.add(price_text(change.price_cents));
  }
  const std::array<pg::Query, 2> queries{
      {{.sql = "update listings l set price = c.price from unnest($1::int8[], $2::numeric[]) c (id, price) "
               "where l.id = c.id",
        .params = {ids.str(), prices.str()},
        .prepare = true},
       {.sql = "select pg_current_xact_id()", .prepare = true}}};
  xid_ = connection().pipeline(queries)[1][0].text(0);
}

bool ListingsClient::shows(PriceChange change) {
  const std::string body = fmt::format(R"({{"filter":"_id = {} AND price = {}","after_xid":"{}","timeout_ms":30000}})",
                                       change.id, price_text(change.price_cents), xid_);
  return search(node_.post(kSearchRoute, body)).find("\"doc\"") != std::string_view::npos;
}

pg::Connection& ListingsClient::connection() {
  if (!connection_) connection_.emplace(url_);
  return *connection_;
}

std::string copy_line(const Listing& listing) {
  return fmt::format("{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\n", listing.id, listing.title, listing.category, listing.condition,
                     listing.seller, price_text(listing.price_cents), format_time(listing.ends_at), listing.status);
}

std::string price_text(std::int64_t cents) {
  std::string text;
  append_decimal(text, cents, 2);
  return text;
}

}  // namespace freshet::bench
