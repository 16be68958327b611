// From a request to the route or the page's file that it names.
#pragma once

#include "serve/api/services.hpp"
#include "serve/http/message.hpp"

namespace assay {

/// The request has passed `check_access`.
HttpReply answer_request(ApiServices& services, const HttpRequest& request);

}  // namespace assay
