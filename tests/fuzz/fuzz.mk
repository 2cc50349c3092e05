# make fuzz    runs each libFuzzer target for FUZZ_SECONDS under ASan and UBSan; FUZZ='erm run' picks some.
# An input that breaks one is left in build/fuzz/found/. Once the fault is mended, move it to
# tests/fuzz/findings/TARGET/, where `make test` replays it.

FUZZ_TARGETS := erm qsp wolf cob module snapshot run
FUZZ ?= $(FUZZ_TARGETS)
FUZZ_SECONDS ?= 600
FUZZ_FLAGS := -O1 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all \
	-fno-omit-frame-pointer
FUZZ_SHARED := $(addprefix tests/fuzz/,bundle.c gather.c playback.c targets.c)
FUZZ_OBJECTS := $(call objects_of,$(FUZZ_SHARED) tests/support/files.c tests/support/case_file.c)

# clang takes many minutes to instrument the interpreter's computed gotos. gcc at -O0 gives it both
# sanitizers in seconds, though no coverage for a fuzzer to steer by.
ifneq ($(findstring -fsanitize=address,$(CFLAGS)),)
$(BUILD)/objects/vm/interpret.o: override CC := gcc
$(BUILD)/objects/vm/interpret.o: override CFLAGS := -O0 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all \
	--param asan-instrumentation-with-call-threshold=0
endif

$(BUILD)/tests: $(call objects_of,$(FUZZ_SHARED) tests/fuzz/replay_test.c)

$(BUILD)/fuzzer: $(call objects_of,tests/fuzz/fuzzer.c) $(FUZZ_OBJECTS) $(BUILD)/internal.a
	@$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $^ $(LIBRARY_LIBS) -o $@

$(BUILD)/starting-inputs: $(call objects_of,tests/fuzz/starting_inputs.c) $(FUZZ_OBJECTS) $(BUILD)/internal.a
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARY_LIBS) -o $@

.PHONY: fuzz fuzzer fuzz-inputs
fuzz: $(FUZZ:%=fuzz/%)

fuzzer:
	@$(MAKE) --no-print-directory $(BUILD)/fuzz/fuzzer $(BUILD)/fuzz/starting-inputs \
		BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(FUZZ_FLAGS)'

fuzz-inputs: fuzzer
	@mkdir -p $(addprefix $(BUILD)/fuzz/inputs/,$(FUZZ_TARGETS))
	@$(BUILD)/fuzz/starting-inputs $(BUILD)/fuzz/inputs

# Leaks are looked for at the end: looking after each input is slow.
fuzz/%: fuzz-inputs
	@mkdir -p $(BUILD)/fuzz/found
	$(BUILD)/fuzz/fuzzer --target=$* -max_total_time=$(FUZZ_SECONDS) -max_len=65536 -detect_leaks=0 -print_final_stats=1 \
		-artifact_prefix=$(BUILD)/fuzz/found/$*- $(BUILD)/fuzz/inputs/$* $(wildcard tests/fuzz/findings/$*)

-include $(wildcard $(BUILD)/objects/tests/fuzz/*.d)
