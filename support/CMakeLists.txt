assay_room(support LINKS lib::crypto lib::fmt lib::json lib::spdlog lib::xxhash)
target_compile_definitions(assay_support PUBLIC ASSAY_VERSION="${PROJECT_VERSION}")
