// The configuration's JSON Schema, made from the same keys that the reader allows.
#pragma once

#include <string>

namespace assay {

/// It knows each key and its type. What depends on several keys, or on other files, is the reader's alone.
std::string configuration_schema();

}  // namespace assay
