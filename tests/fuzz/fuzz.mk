# make fuzz    runs each libFuzzer target for FUZZ_SECONDS under ASan and UBSan; FUZZ='erm run' picks some.
# FUZZ_OPTIONS=-runs=0 only tries the starting inputs. `make fuzz-deps` installs clang and its runtime.
# An input that breaks one is left in build/fuzz/found/. Once the fault is mended, move it to
# tests/fuzz/findings/TARGET/, where `make test` replays it; or, for a target of the command, make it a script case.

FUZZ_LIBRARY_TARGETS := erm qsp wolf cob module snapshot run store world profile qproj
FUZZ_COMMAND_TARGETS := arguments settings test-file baseline peers figures old-module old-snapshot saved-game cache
FUZZ_TARGETS := $(FUZZ_LIBRARY_TARGETS) $(FUZZ_COMMAND_TARGETS)
FUZZ ?= $(FUZZ_TARGETS)
FUZZ_SECONDS ?= 600
FUZZ_FLAGS := -O1 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all \
	-fno-omit-frame-pointer
FUZZ_SHARED := $(addprefix tests/fuzz/,bundle.c gather.c playback.c targets.c)
FUZZ_OBJECTS := $(BUILD)/objects/tests/fuzz/command_main.o $(call objects_of,$(FUZZ_SHARED) \
	$(addprefix tests/,fuzz/command_targets.c fuzz/interpreter_coverage.c support/files.c support/case_file.c) \
	$(filter-out runtime/cli/main.c,$(COMMAND_SOURCES)))
FUZZ_WRAPPED := system_run_program system_find_function envelope_open __sanitizer_cov_trace_pc
FUZZ_LIBS = $(FUZZ_WRAPPED:%=-Wl,--wrap=%) $(COMMAND_LIBS)

# clang takes many minutes to instrument the interpreter's computed gotos. gcc at -O0 gives it both
# sanitizers in seconds, and coverage by way of interpreter_coverage.c.
ifneq ($(findstring -fsanitize=address,$(CFLAGS)),)
INTERPRETER_COVERAGE := $(if $(findstring fuzzer,$(CFLAGS)),-fsanitize-coverage=trace-pc)
$(BUILD)/objects/vm/interpret.o: override CC := gcc
$(BUILD)/objects/vm/interpret.o: override CFLAGS := -O0 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all \
	--param asan-instrumentation-with-call-threshold=0 $(INTERPRETER_COVERAGE)
endif
$(BUILD)/objects/tests/fuzz/interpreter_coverage.o: override CFLAGS := -O2

$(BUILD)/objects/tests/fuzz/command_main.o: $(BUILD)/objects/runtime/cli/main.o
	@mkdir -p $(@D)
	@$(OBJCOPY) --redefine-sym main=command_main $< $@

$(BUILD)/tests: $(call objects_of,$(FUZZ_SHARED) tests/fuzz/replay_test.c)
# Compiled with the tests, so that a changed interface shows at once.
$(BUILD)/tests: | $(call objects_of,$(addprefix tests/fuzz/,command_inputs.c command_targets.c starting_inputs.c))

$(BUILD)/fuzzer: $(call objects_of,tests/fuzz/fuzzer.c) $(FUZZ_OBJECTS) $(BUILD)/internal.a
	@$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $^ $(FUZZ_LIBS) -o $@

$(BUILD)/starting-inputs: $(call objects_of,tests/fuzz/starting_inputs.c tests/fuzz/command_inputs.c) $(FUZZ_OBJECTS) \
		$(BUILD)/internal.a
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(FUZZ_LIBS) -o $@

.PHONY: fuzz fuzz-deps fuzzer fuzz-inputs
fuzz-deps:
	@$(call install_packages,clang libclang-rt-dev)

fuzz: $(FUZZ:%=fuzz/%)

fuzzer:
	@$(MAKE) --no-print-directory $(BUILD)/fuzz/fuzzer $(BUILD)/fuzz/starting-inputs \
		BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(FUZZ_FLAGS)'

fuzz-inputs: fuzzer
	@mkdir -p $(addprefix $(BUILD)/fuzz/inputs/,$(FUZZ_TARGETS))
	@$(BUILD)/fuzz/starting-inputs $(BUILD)/fuzz/inputs >$(BUILD)/fuzz/inputs.log 2>&1 || \
		{ tail -n 50 $(BUILD)/fuzz/inputs.log; exit 1; }

# Leaks are looked for at the end: looking after each input is slow. The command's own output is dropped.
fuzz/%: fuzz-inputs
	@mkdir -p $(BUILD)/fuzz/found
	@test -n "$$(ls $(BUILD)/fuzz/inputs/$*)" || { echo "the target $* has no starting input"; exit 1; }
	$(BUILD)/fuzz/fuzzer --target=$* -max_total_time=$(FUZZ_SECONDS) -max_len=65536 -detect_leaks=0 \
		-print_final_stats=1 $(if $(filter $*,$(FUZZ_COMMAND_TARGETS)),-close_fd_mask=3) $(FUZZ_OPTIONS) \
		-artifact_prefix=$(abspath $(BUILD))/fuzz/found/$*- $(BUILD)/fuzz/inputs/$* $(wildcard tests/fuzz/findings/$*)

-include $(wildcard $(BUILD)/objects/tests/fuzz/*.d)
