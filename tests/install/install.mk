# make distcheck   build the source archive, install it in a temporary folder, and use it from there

# tests/docs/hosts_test.c runs these, so a run of other tests need not wait for them.
$(BUILD)/example-host: $(call objects_of,docs/examples/hosts/host.c) $(BUILD)/libmodvm.a
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARY_LIBS) -o $@

test: $(if $(filter-out docs% *%,$(ONLY)),,$(BUILD)/example-host $(BUILD)/libmodvm.so)
-include $(BUILD)/objects/docs/examples/hosts/host.d

.PHONY: distcheck
distcheck: dist
	@$(call install_packages,groff-base)
	MAKE='$(MAKE)' CC='$(CC)' CXX='$(CXX)' tests/install/check.sh $(BUILD)/$(ARCHIVE).tar.gz
