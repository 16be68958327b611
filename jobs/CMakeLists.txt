assay_room(jobs LINKS assay_support lib::pcre2 lib::yaml)
