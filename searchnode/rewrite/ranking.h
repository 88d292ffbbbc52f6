#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "searchnode/query/term_stats.h"
#include "searchnode/query/text_plan.h"

namespace freshet::rewrite {

// BM25. Repeating a word says little about a listing, so its count saturates early.
inline constexpr double kSaturation = 0.3;
inline constexpr double kLengthEffect = 0.6;
/// In a field that is no longer than this on average, repeating a word gains nothing: the title that is the query wins.
inline constexpr double kLongestTitle = 32;
inline constexpr double kTitleLengthEffect = 0.16;

// What a match is worth, where the word as it was typed is worth 1.
inline constexpr double kOtherFormWeight = 0.75;
/// Another form that more documents have than the typed one, and more than `kUsualFormDocuments`.
inline constexpr double kUsualFormWeight = 0.95;
inline constexpr std::uint64_t kUsualFormDocuments = 20;
/// Another word of the same stem.
inline constexpr double kDerivedWordWeight = 0.4;
inline constexpr double kRespacedWeight = 0.85;
inline constexpr double kSynonymWeight = 0.8;
inline constexpr double kCorrectionWeight = 0.7;
inline constexpr double kCoreWeight = 0.7;
inline constexpr double kAbbreviationWeight = 0.8;
inline constexpr double kQuantityWeight = 0.85;
inline constexpr double kBareNumberWeight = 0.7;
inline constexpr double kCompoundWeight = 0.5;
inline constexpr double kStopWordWeight = 0.5;
inline constexpr double kEndingWeight = 0.5;
inline constexpr double kCompletionWeight = 0.4;
/// Low enough for a near spelling in a short text to stay below the word itself in a long one.
inline constexpr double kNearSpellingWeight = 0.25;

/// The power of its idf by which a word of a query counts. Below 1, because shoppers mean every word that they type:
/// two common ones should outweigh a rare one.
inline constexpr double kIdfExponent = 0.5;

/// A corrected word counts for this much beside the others of its query, since the correction may be wrong.
inline constexpr double kCorrectedWordShare = 0.7;

/// With `match=any`, a word that at most one in so many documents has may be a typo that a seller made too.
inline constexpr std::uint64_t kRareWordOneIn = 5000;
/// It then also stands for the near spellings that are so many times as common.
inline constexpr std::uint64_t kCommonerSpellingFactor = 8;

/// The power of its frequency by which one of several corrections is preferred.
inline constexpr double kCommonSpellingEffect = 0.2;

/// Words that stand together are far from independent: beside the rarest, each adds only this share of its idf.
inline constexpr double kFurtherWordShare = 0.5;

// The bonus for two neighbouring words of the query, as a share of their mean weight.
inline constexpr double kAdjacentBonus = 0.35;
inline constexpr double kNearbyBonus = 0.1;
/// How far from directly after the first word the second is still nearby.
inline constexpr std::uint32_t kNearbySlack = 3;

/// BM25's inverse document frequency, which is always positive.
double idf(std::uint64_t matching, std::uint64_t documents);

/// The weight that makes one occurrence in a field of average length score `score`.
float saturated(double score, const TextPlan& plan, FieldIndex field);

std::vector<TextPlan::FieldScoring> field_scoring(std::span<const FieldIndex> fields, const TermStats& sizes);

}  // namespace freshet::rewrite
