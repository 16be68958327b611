assay_room(orchestrator LINKS assay_fleet assay_report)
