// The API's description in OpenAPI 3.1.
#pragma once

#include <string_view>
#include <vector>

#include "serve/api/route.hpp"

namespace assay {

Json openapi_document(const std::vector<ApiRoute>& routes);

/// The JSON Schema of each document that the API gives, by name.
Json api_schemas();

Json schema_reference(std::string_view name);

}  // namespace assay
