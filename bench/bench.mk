# make bench-deps       install the interpreters that modvm is compared with
# make bench            time the workloads in bench/ beside the peers of bench/peers.yaml, and write
#                       build/bench.json and build/bench.svg. BENCH='--runs 3 bench/kernels/fib.erm' passes arguments.
# make bench-embedding  time calls between C and scripts, and making a VM, beside Lua 5.4's C API

BENCH ?= bench/kernels bench/scenes
# Debian's npm conflicts with a Node from elsewhere, which brings its own.
BENCH_PACKAGES = lua5.4 liblua5.4-dev luajit $(if $(shell command -v npm),,nodejs npm)
LUA_FLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags lua5.4))

.PHONY: bench-deps bench bench-embedding
bench-deps:
	@$(call install_packages,$(BENCH_PACKAGES))
	@$(MAKE) --no-print-directory $(ORACLE_PACKAGES)/node_modules

bench: $(BUILD)/modvm
	MODVM=$(abspath $<) ORACLE_PACKAGES=$(abspath $(ORACLE_PACKAGES)) \
		$< bench $(BENCH) --peers bench/peers.yaml --json $(BUILD)/bench.json --svg $(BUILD)/bench.svg

# Both libraries are linked statically, so that neither pays for calls through a table.
$(BUILD)/bench-embedding: bench/embedding/calls.c $(BUILD)/libmodvm.a
	@$(CC) $(LANGUAGE) $(WARNINGS) $(LUA_FLAGS) $(CFLAGS) $(LDFLAGS) $^ -l:liblua5.4.a $(LIBRARY_LIBS) -o $@

$(BUILD)/tidy/bench/embedding/calls.c.done: TIDY_FLAGS += $(LUA_FLAGS)

bench-embedding: $(BUILD)/bench-embedding
	$<
