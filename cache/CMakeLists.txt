assay_room(cache LINKS assay_sandbox assay_stores)
