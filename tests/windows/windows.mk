# make windows-test   run the Windows builds under wine, and compare them with the Linux build

WINE ?= wine
WINE_PACKAGES := wine wine64 unzip bsdutils

.PHONY: windows-test windows-test-one
windows-test: windows $(BUILD)/modvm $(BUILD)/tests $(BUILD)/example-host $(BUILD)/windows/encodings
	@$(call install_packages,$(WINE_PACKAGES))
	@for bits in $(WINDOWS_BITS); do $(MAKE) --no-print-directory windows-test-one BITS=$$bits || exit 1; done

$(BUILD)/windows/encodings: tests/windows/encodings.c
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(WARNINGS) -O2 $< -o $@

# The example is built as a user builds it, from the files in the zip alone.
windows-test-one:
	@$(TRIPLET)-gcc $(WARNINGS) -I$(PACKAGE) docs/examples/hosts/host.c -L$(PACKAGE) -lmodvm \
		-o $(TARGET)/example-host.exe
	@$(TRIPLET)-gcc $(TARGET_CFLAGS) $(TARGET_LDFLAGS) tests/windows/encodings.c $(TARGET_LIBRARY) \
		$(LIBRARY_LIBS) -o $(TARGET)/encodings.exe
	@echo "$(BITS)-bit:"
	@tests/windows/check.sh $(or $(WINE_$(BITS)),$(WINE)) "$(abspath $(BUILD))" "$(abspath $(TARGET))" \
		"$(abspath $(BUILD))/$(notdir $(PACKAGE)).zip"
