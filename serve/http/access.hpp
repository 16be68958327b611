// Who may talk to the server.
#pragma once

#include <string_view>

#include "serve/http/message.hpp"

namespace assay {

bool is_api_path(std::string_view path);

/// Throws `HttpError` for a foreign `Host` or `Origin`, and for a call of the API without the token.
void check_access(const HttpRequest& request, std::string_view token);

}  // namespace assay
