#include "bench/targets/listings_table.h"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "common/pg/sql_text.h"

namespace freshet::bench {

pg::Connection& ListingsTable::connection() {
  if (!connection_) connection_.emplace(url_);
  return *connection_;
}

std::string ListingsTable::insert(std::span<const Listing> listings) {
  std::string lines;
  for (const Listing& listing : listings) lines += copy_line(listing);
  pg::Transaction transaction(connection());
  connection().copy_in("copy listings from stdin",
                       [rest = std::string_view(lines)]() mutable { return std::exchange(rest, {}); });
  std::string xid = connection().exec("select pg_current_xact_id()")[0].text(0);
  transaction.commit();
  return xid;
}

std::string ListingsTable::set_prices(std::span<const PriceChange> changes) {
  if (changes.size() == 1) {
    return connection()
        .exec_prepared("update listings set price = $2 where id = $1 returning pg_current_xact_id()",
                       {changes[0].id, price_text(changes[0].price_cents)})[0]
        .text(0);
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
  return connection().pipeline(queries)[1][0].text(0);
}

std::string copy_line(const Listing& listing) {
  return fmt::format("{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\n", listing.id, listing.title, listing.category, listing.condition,
                     listing.seller, price_text(listing.price_cents), format_time(listing.ends_at), listing.status);
}

}  // namespace freshet::bench
