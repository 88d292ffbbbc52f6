#include "searchnode/index/segment/stems.h"

namespace freshet::index {

void Stems::push_back(std::optional<std::string_view> stem) {
  link(stem ? stems_.intern(*stem) : kNoOrdinal);
}

void Stems::link(Ordinal stem) {
  last_form_.resize(stems_.size(), kNoOrdinal);
  form_before_.push_back(stem == kNoOrdinal ? kNoOrdinal : std::exchange(last_form_[stem], stem_of_.size()));
  stem_of_.push_back(stem);
}

std::size_t Stems::memory_bytes() const {
  return stems_.memory_bytes() + bytes_of(stem_of_) + bytes_of(last_form_) + bytes_of(form_before_);
}

void Stems::save(ArchiveWriter& out) const {
  stems_.save(out);
  out.array(stem_of_);
}

void Stems::restore(ArchiveReader& in, std::uint32_t terms) {
  stems_.restore(in);
  std::vector<Ordinal> stem_of;
  in.array(stem_of);
  in.require(stem_of.size() == terms, "some terms have no stem");
  for (const Ordinal stem : stem_of) {
    in.require(stem == kNoOrdinal || stem < stems_.size(), "a stem lies outside its table");
    link(stem);
  }
}

}  // namespace freshet::index
