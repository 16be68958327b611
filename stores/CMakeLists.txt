assay_room(stores LINKS assay_jobs lib::lmdb lib::zstd)
