#pragma once

#include <string_view>

#include "searchnode/query/answer/inquiry.h"
#include "searchnode/query/request/access.h"
#include "searchnode/query/request/parameters.h"

/// The inquiries of Freshet's own routes. Each reads its parameters, and throws what `refusing` catches.
namespace freshet::query {

InquiryPtr search_inquiry(Access access, const Parameters& parameters);
InquiryPtr suggest_inquiry(Access access, const Parameters& parameters);
InquiryPtr document_inquiry(const Access& access, const Key& key, const Parameters& parameters);

}  // namespace freshet::query
