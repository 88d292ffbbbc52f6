#include "common/schema/update.h"

#include <algorithm>

#include "common/proto/update.pb.h"
#include "common/runtime/error.h"

namespace freshet {
namespace {

constexpr std::uint32_t kValueKinds = 8;

void require_intact(bool intact) {
  if (!intact) [[unlikely]] {
    throw FormatError("an update is damaged");
  }
}

struct ValueWriter {
  pb::Update& out;

  void operator()(std::monostate) const {}
  void operator()(std::int64_t value) const { out.add_integers(value); }
  void operator()(double value) const { out.add_reals(value); }
  void operator()(const std::string& value) const { out.add_texts(value); }
  void operator()(const std::vector<std::string>& values) const {
    out.add_integers(std::ssize(values));
    for (const std::string& value : values) out.add_texts(value);
  }
  void operator()(GeoPoint point) const {
    out.add_reals(point.lat);
    out.add_reals(point.lon);
  }
};

/// Takes values from the message's arrays, in the order in which `ValueWriter` added them.
class ValueReader {
 public:
  explicit ValueReader(const pb::Update& in) : in_(in) {}

  void read(std::uint32_t kind, Value& value) {
    switch (kind) {
      case 0:
        value = std::monostate{};
        return;
      case 1:
        value = integer();
        return;
      case 2:
        value = real();
        return;
      case 3:
        value = text();
        return;
      case 4:
        value = texts();
        return;
      case 5:
        value = GeoPoint{real(), real()};
        return;
      default:
        require_intact(false);
    }
  }

 private:
  std::int64_t integer() {
    require_intact(integers_ < in_.integers_size());
    return in_.integers(integers_++);
  }
  double real() {
    require_intact(reals_ < in_.reals_size());
    return in_.reals(reals_++);
  }
  const std::string& text() {
    require_intact(texts_ < in_.texts_size());
    return in_.texts(texts_++);
  }
  std::vector<std::string> texts() {
    std::vector<std::string> values;
    for (std::int64_t left = integer(); left > 0; --left) values.push_back(text());
    return values;
  }

  const pb::Update& in_;
  int integers_ = 0;
  int reals_ = 0;
  int texts_ = 0;
};

}  // namespace

struct UpdateCodec::Buffers {
  pb::Update message;
  std::string bytes;
};

UpdateCodec::UpdateCodec() : buffers_(std::make_unique<Buffers>()) {}
UpdateCodec::~UpdateCodec() = default;

std::string_view UpdateCodec::encode(const Update& update) {
  pb::Update& message = buffers_->message;
  message.Clear();
  message.set_kind(raw(update.kind));
  message.set_collection(update.collection);
  message.set_key(update.key);
  for (const auto& [field, value] : update.values) {
    message.add_values(field * kValueKinds + value.index());
    std::visit(ValueWriter{message}, value);
  }
  message.SerializeToString(&buffers_->bytes);
  return buffers_->bytes;
}

void UpdateCodec::decode(std::string_view bytes, Update& update) {
  pb::Update& message = buffers_->message;
  require_intact(bytes.size() <= kMaxUpdateBytes &&
                 message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())));
  require_intact(message.kind() <= static_cast<std::uint32_t>(Update::Kind::erase) &&
                 message.values_size() <= static_cast<int>(kMaxFields));
  update.kind = static_cast<Update::Kind>(message.kind());
  update.collection = message.collection();
  update.key = message.key();
  update.values.resize(message.values_size());
  ValueReader reader(message);
  for (int i = 0; i < message.values_size(); ++i) {
    update.values[i].field = message.values(i) / kValueKinds;
    require_intact(i == 0 || update.values[i - 1].field < update.values[i].field);
    reader.read(message.values(i) % kValueKinds, update.values[i].value);
  }
}

void apply_patch(Update& document, const Update& patch) {
  for (const FieldValue& change : patch.values) {
    const auto place = std::ranges::lower_bound(document.values, change.field, {}, &FieldValue::field);
    const bool present = place != document.values.end() && place->field == change.field;
    if (std::holds_alternative<std::monostate>(change.value)) {
      if (present) document.values.erase(place);
    } else if (present) {
      place->value = change.value;
    } else {
      document.values.insert(place, change);
    }
  }
}

}  // namespace freshet
