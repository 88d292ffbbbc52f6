#include "searchnode/index/vectors/vector_lists.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "searchnode/index/vectors/rotation.h"

namespace freshet::index {
namespace {

/// Short lists waste much of their last block, and many make the centroids a search's main cost.
std::uint32_t lists_for(std::size_t vectors) {
  return std::min(vectors / 192, static_cast<std::size_t>(2 * std::sqrt(vectors)));
}

}  // namespace

/// Writes the codes of one list after another.
class VectorLists::Encoder {
 public:
  Encoder(VectorLists& lists, VectorSpace space)
      : lists_(lists), space_(space), rotation_(space.dimensions), point_(space.dimensions) {}

  void begin(std::uint32_t list) {
    lists_.centroids_.read_point(list, point_);
    const std::span<const float> turned = rotation_.turn(point_);
    centre_.assign(turned.begin(), turned.end());
  }

  void encode(const char* value, std::size_t slot) {
    space_.read_point(value, point_);
    const std::span<const float> turned = rotation_.turn(point_);
    std::uint8_t* code = &lists_.codes_[lists_.code_at(slot)];
    float squares = 0;
    float magnitudes = 0;
    float centre_by_signs = 0;
    float centre_by_rest = 0;
    for (std::size_t byte = 0; byte < lists_.code_bytes_; ++byte) {
      unsigned bits = 0;
      for (std::size_t bit = 0, i = 8 * byte; bit < 8; ++bit, ++i) {
        const float rest = turned[i] - centre_[i];
        bits |= unsigned{!std::signbit(rest)} << bit;
        squares += rest * rest;
        magnitudes += std::abs(rest);
        centre_by_signs += centre_[i] * std::copysign(1.0F, rest);
        centre_by_rest += centre_[i] * rest;
      }
      code[byte * kCodesPerBlock] = bits;
    }
    const float factor = magnitudes > 0 ? squares / magnitudes : 0;
    lists_.factors_[slot] = factor;
    lists_.offsets_[slot] = (space_.metric == Metric::l2 ? -squares / 2 : centre_by_rest) - factor * centre_by_signs;
  }

 private:
  VectorLists& lists_;
  VectorSpace space_;
  Rotation rotation_;
  std::vector<float> point_;
  std::vector<float> centre_;  ///< turned
};

VectorLists::VectorLists(VectorSpace space, std::span<const char* const> values, const VectorLists& model,
                         std::span<const VectorEntry> origins, std::vector<std::uint32_t>& order) {
  order.resize(values.size());
  if (values.size() < kLeastVectors) {
    std::iota(order.begin(), order.end(), 0);
    return;
  }
  const std::uint64_t kept = origins.size() - std::ranges::count(origins, kNoEntry);
  const std::uint64_t still_trained = model.size() > 0 ? model.trained_ * kept / model.starts_.back() : 0;
  const bool reuses = 2 * still_trained >= values.size();
  trained_ = reuses ? still_trained : values.size();
  centroids_ = reuses ? model.centroids_ : Centroids(space, values, lists_for(values.size()));
  const auto is_known = [&](std::uint32_t i) { return reuses && origins[i] != kNoEntry; };

  std::vector<std::uint32_t> lists(values.size());
  std::vector<float> point(space.dimensions);
  std::vector<double> closeness;
  starts_.resize(size() + 1);
  for (std::uint32_t i = 0; i < values.size(); ++i) {
    if (is_known(i)) {
      lists[i] = model.list_of(origins[i]);
    } else {
      space.read_point(values[i], point);
      lists[i] = centroids_.nearest(point, closeness);
    }
    ++starts_[lists[i] + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  std::vector<VectorEntry> next = starts_;
  for (std::uint32_t i = 0; i < values.size(); ++i) order[next[lists[i]]++] = i;

  const std::size_t slots = lay_out(space);
  codes_.resize(slots * code_bytes_);
  offsets_.resize(slots);
  factors_.resize(slots);
  Encoder encoder(*this, space);
  for (std::uint32_t list = 0; list < size(); ++list) {
    encoder.begin(list);
    for (VectorEntry entry = starts_[list]; entry < starts_[list + 1]; ++entry) {
      const std::uint32_t i = order[entry];
      is_known(i) ? copy_code(model, model.slot_of(list, origins[i]), slot_of(list, entry))
                  : encoder.encode(values[i], slot_of(list, entry));
    }
  }
}

std::size_t VectorLists::lay_out(VectorSpace space) {
  code_bytes_ = Rotation::size_for(space.dimensions) / 8;
  std::size_t slots = 0;
  for (std::uint32_t list = 0; list < size(); ++list) {
    first_slots_.push_back(slots);
    slots += (starts_[list + 1] - starts_[list] + kCodesPerBlock - 1) / kCodesPerBlock * kCodesPerBlock;
  }
  return slots;
}

std::uint32_t VectorLists::list_of(VectorEntry entry) const {
  return std::ranges::upper_bound(starts_, entry) - starts_.begin() - 1;
}

void VectorLists::copy_code(const VectorLists& model, std::size_t from, std::size_t slot) {
  const std::uint8_t* source = &model.codes_[model.code_at(from)];
  std::uint8_t* target = &codes_[code_at(slot)];
  for (std::size_t byte = 0; byte < code_bytes_; ++byte) target[byte * kCodesPerBlock] = source[byte * kCodesPerBlock];
  offsets_[slot] = model.offsets_[from];
  factors_[slot] = model.factors_[from];
}

std::size_t VectorLists::memory_bytes() const {
  return centroids_.memory_bytes() + bytes_of(starts_) + bytes_of(first_slots_) + bytes_of(codes_) +
         bytes_of(offsets_) + bytes_of(factors_);
}

void VectorLists::save(ArchiveWriter& out) const {
  centroids_.save(out);
  out.value(trained_);
  out.array(starts_);
  out.array(codes_);
  out.array(offsets_);
  out.array(factors_);
}

void VectorLists::restore(ArchiveReader& in, VectorSpace space, std::size_t entries) {
  centroids_.restore(in, space.dimensions);
  trained_ = in.value<std::uint32_t>();
  in.array(starts_);
  in.require(size() == 0 || (starts_.size() == size() + 1 && starts_[0] == 0 && std::ranges::is_sorted(starts_) &&
                             starts_.back() == entries && entries > 0),
             "the lists of vectors do not fit their segment");
  const std::size_t slots = lay_out(space);
  in.array(codes_);
  in.array(offsets_);
  in.array(factors_);
  in.require(codes_.size() == slots * code_bytes_ && offsets_.size() == slots && factors_.size() == slots,
             "the codes of vectors have the wrong size");
}

}  // namespace freshet::index
