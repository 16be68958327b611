assay_room(sandbox LINKS assay_jobs lib::asio lib::seccomp lib::uv)
