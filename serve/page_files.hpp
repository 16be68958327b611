// The files of page/, which the build embeds in the program.
#pragma once

#include <span>
#include <string_view>

namespace assay {

struct PageFile {
  std::string_view path;  ///< As in a URL: "/index.html".
  std::string_view text;
};

std::span<const PageFile> page_files();

}  // namespace assay
