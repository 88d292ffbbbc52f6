#include "common/runtime/crypto.h"
#include "common/runtime/error.h"
#include "common/schema/update.h"
#include "common/schema/watermark.h"
#include "tests/support/catch.h"

namespace freshet {

// The base64 texts are what the first version of each format stored. They must open for ever.

TEST_CASE("an update keeps every kind of value") {
  const Update update{
      Update::Kind::patch,
      3,
      integer_key(42),
      {{0, {}}, {1, INT64_MIN}, {2, 0.5}, {3, "é"}, {4, std::vector<std::string>{"a", ""}}, {255, GeoPoint{48, 11}}}};
  const std::string stored =
      "CAEQAxoIgAAAAAAAACoiBwAJEhsk/Q8qC////////////wEEMhgAAAAAAADgPwAAAAAAAEhAAAAAAAAAJkA6AsOpOgFhOgA=";
  UpdateCodec codec;
  CHECK(base64(codec.encode(update)) == stored);
  Update read;
  codec.decode(decode_base64(stored).value(), read);
  CHECK(read == update);
}

TEST_CASE("an update that lacks the values it announces is refused") {
  UpdateCodec codec;
  const std::string bytes(codec.encode({.key = "k", .values = {{0, "text"}}}));
  Update read;
  for (std::size_t cut = 1; cut <= 6; ++cut)
    CHECK_THROWS_AS(codec.decode(bytes.substr(0, bytes.size() - cut), read), FormatError);
}

TEST_CASE("a patch sets, adds and clears fields") {
  Update document{.values = {{0, "old"}, {2, "gone"}, {3, "kept"}}};
  apply_patch(document, {.values = {{0, "new"}, {1, "added"}, {2, {}}, {4, {}}}});
  CHECK(document == Update{.values = {{0, "new"}, {1, "added"}, {3, "kept"}}});
}

TEST_CASE("a schema keeps all that a node needs") {
  const Schema schema{{{"items",
                        {KeyType::uuid, KeyType::text},
                        {{"ends", FieldType::timestamp},
                         {"price", FieldType::decimal, 1, "", 2},
                         {"tags", FieldType::keyword, 1, "", 0, true},
                         {"title", FieldType::text, 3, "de"}},
                        0,
                        "1 + price",
                        {{"tv", "television"}}}}};
  const std::string stored =
      "Cn4KBWl0ZW1zEgICARoRCgRlbmRzEAcZAAAAAAAA8D8aFAoFcHJpY2UQBBkAAAAAAADwPygCGhMKBHRhZ3MQARkAAAAAAADwPzABGhQKBXRpdGxl"
      "GQAAAAAAAAhAIgJkZSAAKgkxICsgcHJpY2UyEAoCdHYKCnRlbGV2aXNpb24=";
  CHECK(base64(encode_schema(schema)) == stored);
  CHECK(decode_schema(decode_base64(stored).value()) == schema);
  CHECK_THROWS_AS(decode_schema(encode_schema({{{.fields = {{"x", static_cast<FieldType>(11)}}}}})), FormatError);
}

TEST_CASE("a watermark keeps its snapshot and stalls") {
  const Watermark watermark{
      Snapshot::parse("10:20:10,14"), parse_time("2030-01-01").value(), Sequence{7}, {{1, {}, "scan"}}};
  const std::string stored = "CAoQFBoCAAQggIC5xNKF3QYoBzIICAEaBHNjYW4=";
  CHECK(base64(encode_watermark(watermark)) == stored);
  CHECK(decode_watermark(decode_base64(stored).value()) == watermark);
}

TEST_CASE("a stalled collection reflects an earlier poll, and the later transactions that are listed") {
  const Stall stall{1, {}, "catching up", Snapshot::parse("10:12:10"), {{7, 1}}, {Xid{8}, {'\x20', '\x01'}}};
  const Watermark sent{Snapshot::parse("15:20:16"), {}, {}, {stall}, {{{7, 3}}}};
  const Watermark watermark = decode_watermark(encode_watermark(sent));
  CHECK(watermark == sent);
  for (const int xid : {9, 11, 13}) CHECK(watermark.reflects(1, static_cast<Xid>(xid)));
  for (const int xid : {10, 12, 14, 16, 24}) CHECK_FALSE(watermark.reflects(1, static_cast<Xid>(xid)));
  CHECK(watermark.reflects(0, Xid{12}));
  CHECK(watermark.reflects(1, Sync{7, 1}));
  CHECK_FALSE(watermark.reflects(1, Sync{7, 2}));
  CHECK(watermark.reflects(0, Sync{7, 2}));
  CHECK_FALSE(watermark.reflects(0, Sync{7, 4}));
  CHECK_FALSE(watermark.reflects(0, Sync{8, 1}));
}

TEST_CASE("a snapshot sees what had ended when it was taken") {
  const Snapshot snapshot = Snapshot::parse("10:20:10,14");
  CHECK(snapshot.to_string() == "10:20:10,14");
  for (const int xid : {9, 11, 19}) CHECK(snapshot.sees(static_cast<Xid>(xid)));
  for (const int xid : {10, 14, 20}) CHECK_FALSE(snapshot.sees(static_cast<Xid>(xid)));
  for (const char* text : {"", "10", "10:20", "10:20:x"}) CHECK_THROWS_AS(Snapshot::parse(text), FormatError);
}

}  // namespace freshet
