assay_room(report LINKS assay_sandbox assay_stores lib::pugixml)
