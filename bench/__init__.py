"""Times Assay against other task runners. Run it as `./dev bench`; docs/speed.md has the method."""
