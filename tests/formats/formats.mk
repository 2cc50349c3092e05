# make formats    write the stored files of tests/formats/ again. A release that cannot open them has broken
#                 its users' files, so do this only together with a new format version.

FORMAT_SCRIPTS := a.erm a.bos a.wolf a.qsps

.PHONY: formats
formats: $(BUILD)/modvm
	cd tests/formats && $(abspath $<) build --no-cache $(FORMAT_SCRIPTS) -o stored.mvb
	cd tests/formats && $(abspath $<) run $(FORMAT_SCRIPTS) --frames 9 --export-store stored.json
	cd tests/formats && rm -f stored.snapshot && { $(abspath $<) run $(FORMAT_SCRIPTS) --frames 2 --call qsp:long \
		--frames 0 --fuel 20K --save stored.snapshot; test -s stored.snapshot; }
