# Writes OUTPUT, the C++ definition of `page_files()`, from the FILES in FOLDER.

set(rows "")
foreach(file IN LISTS FILES)
  file(RELATIVE_PATH name ${FOLDER} ${file})
  file(READ ${file} text)
  string(APPEND rows "      PageFile{\"/${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"serve/page_files.hpp\"

std::span<const assay::PageFile> assay::page_files() {
  static constexpr PageFile files[] = {
${rows}  };
  return files;
}
")
