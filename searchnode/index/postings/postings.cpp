#include "searchnode/index/postings/postings.h"

#include <algorithm>

namespace freshet::index {

std::size_t Postings::positions_before(const Block& block, std::size_t i) const {
  std::size_t count = i;
  if (block.tf_bits == 1) {  // the usual case in short fields: each lane is one word, with a bit for each repeat
    const std::uint32_t* lanes = &words[block.offset + packed_words(block.count, block.doc_bits)];
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      count += std::popcount(lanes[lane] & ((std::uint64_t{1} << ((i + kLanes - 1 - lane) / kLanes)) - 1));
    }
  } else if (block.tf_bits > 1) {
    for (std::size_t j = 0; j < i; ++j) {
      count += tf(block, j) - 1;
    }
  }
  return count;
}

void Postings::list_occurrences(Ordinal term, std::vector<Occurrence>& out) const {
  std::array<DocId, kBlockSize> docs;
  for (const Block block : blocks_of(term)) {
    docs_of(block, docs.data());
    for (std::size_t i = 0, taken = 0; i < block.count; ++i) {
      for (std::uint32_t left = tf(block, i); left > 0; --left) {
        out.push_back({docs[i], position(block, taken++)});
      }
    }
  }
}

void Postings::save(ArchiveWriter& out) const {
  out.array(lists);
  out.array(blocks);
  out.array(words);
}

void Postings::restore(ArchiveReader& in, std::uint32_t terms, DocId documents) {
  in.array(lists);
  in.array(blocks);
  in.array(words);
  in.require(lists.size() == std::size_t{terms} + 1 && lists.back().first_block == blocks.size() &&
                 std::ranges::is_sorted(lists, {}, &List::first_block),
             "posting lists lie outside their blocks");
  for (const Block& block : blocks) {
    in.require(block.count <= kBlockSize && block.last < documents && block.offset + kPackedPadding <= words.size(),
               "a block of postings lies outside its segment");
  }
}

std::uint32_t PostingsWriter::add_list(std::span<const Occurrence> occurrences) {
  postings_.lists.push_back({static_cast<std::uint32_t>(postings_.blocks.size()), count_, occurrences.front().doc});
  while (!occurrences.empty()) {
    occurrences = occurrences.subspan(add_block(occurrences));
  }
  return count_ - postings_.lists.back().before;
}

std::size_t PostingsWriter::add_block(std::span<const Occurrence> occurrences) {
  Block block{.first = occurrences.front().doc, .offset = static_cast<std::uint32_t>(postings_.words.size())};
  std::array<DocId, kLanes> previous;
  previous.fill(block.first);
  std::array<std::uint32_t, kBlockSize> gaps;
  std::array<std::uint32_t, kBlockSize> repeats;
  positions_.clear();

  std::size_t taken = 0;
  for (; block.count < kBlockSize && taken < occurrences.size(); ++block.count) {
    const DocId doc = occurrences[taken].doc;
    const std::size_t begin = taken;
    for (; taken < occurrences.size() && occurrences[taken].doc == doc; ++taken) {
      positions_.push_back(occurrences[taken].position);
    }
    const std::size_t tf = taken - begin;
    gaps[block.count] = doc - previous[block.count % kLanes];
    previous[block.count % kLanes] = block.last = doc;
    repeats[block.count] = tf - 1;

    std::uint8_t& shortest = block.shortest[std::min<std::size_t>(tf, 3) - 1];
    shortest = std::min<Length>(lengths_[doc], shortest == 0 ? UINT8_MAX : shortest);
    block.max_tf = std::clamp<std::size_t>(tf, block.max_tf, UINT8_MAX);
  }
  block.doc_bits = pack({gaps.data(), block.count}, postings_.words);
  block.tf_bits = pack({repeats.data(), block.count}, postings_.words);
  block.position_bits = pack(positions_, postings_.words);
  postings_.blocks.push_back(block);
  count_ += block.count;
  return taken;
}

Postings PostingsWriter::finish() && {
  postings_.lists.push_back({static_cast<std::uint32_t>(postings_.blocks.size()), count_, 0});
  postings_.words.resize(postings_.words.size() + kPackedPadding);
  postings_.lists.shrink_to_fit();
  postings_.blocks.shrink_to_fit();
  postings_.words.shrink_to_fit();
  return std::move(postings_);
}

}  // namespace freshet::index
