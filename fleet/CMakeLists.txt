assay_room(fleet LINKS assay_cache)
