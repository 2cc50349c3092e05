# make            the command and both libraries, in build/
# make deps       install the Debian packages that building and testing need
# make test       run the tests;  make sanitize  runs them under ASan and UBSan
# make demo       run an example of each dialect
# make lint       clang-format, clang-tidy and strict warnings;  make format  rewrites the files

BUILD ?= build
CFLAGS ?= -O2 -g
PACKAGES := build-essential pkg-config libcriterion-dev libxxhash-dev libpcre2-dev libutf8proc-dev \
	libyaml-dev libjansson-dev libexpat1-dev liblz4-dev libedit-dev libffi-dev python3
LINT_PACKAGES := clang clang-format clang-tidy liblua5.4-dev mypy python3-venv
# Debian 12 has no ruff. Unless it is on the path, lint-deps installs it in the build folder.
RUFF ?= $(or $(shell command -v ruff),$(BUILD)/ruff/bin/ruff)

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
LANGUAGE := -std=c11 -D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -I. -Iruntime/include
ALL_CFLAGS = $(LANGUAGE) $(WARNINGS) -ffp-contract=off -fPIC -fvisibility=hidden $(CPPFLAGS) $(CFLAGS)
LIBRARY_LIBS := -lpcre2-16 -lutf8proc -lyaml -ljansson -lexpat -llz4 -lffi -lm -pthread
# Loading shared libraries would be a third of a short run, so the command takes in those that the system has as
# archives. `make ARCHIVES=` leaves them all shared, as a distribution's package would.
ARCHIVES ?= $(filter-out -lm -pthread,$(LIBRARY_LIBS))
archive_of = $(if $(filter $(1),$(ARCHIVES)),$(filter /%,$(shell $(CC) -print-file-name=$(1:-l%=lib%.a))))
COMMAND_LIBS = $(foreach library,$(LIBRARY_LIBS),$(or $(call archive_of,$(library)),$(library)))

sources_in = $(sort $(shell find $(1) -name '*.c' 2>/dev/null))
objects_of = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))
COMMAND_SOURCES := $(filter-out %_windows.c,$(call sources_in,runtime/cli))
LIBRARY_SOURCES := $(filter-out runtime/cli/% runtime/system/windows/% %_windows.c,$(call sources_in,ir vm frontend runtime))
TEST_SOURCES := $(call sources_in,tests/support tests/ir tests/vm tests/frontend tests/runtime tests/docs tests/formats tests/trust) \
	tests/toy/frontend.c
FILES ?= $(sort $(shell find ir vm frontend runtime tests bench docs -name '*.[ch]' -o -name '*.inc' 2>/dev/null))

.PHONY: all deps lint-deps test sanitize demo format lint tidy strict clean
all: $(BUILD)/modvm $(BUILD)/libmodvm.a $(BUILD)/libmodvm.so

$(BUILD)/objects/%.o: %.c
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

# gcc would otherwise merge the handlers' jumps into one, which the processor cannot predict.
INTERPRETER_CFLAGS := -fno-gcse -fno-crossjumping -fno-tree-slp-vectorize -fno-var-tracking
ifeq ($(findstring clang,$(shell $(CC) --version 2>/dev/null)),)
$(BUILD)/objects/vm/interpret.o: ALL_CFLAGS += $(INTERPRETER_CFLAGS)
endif

# With every symbol, for the command and the tests. runtime/install.mk makes libmodvm.a.
$(BUILD)/internal.a: $(call objects_of,$(LIBRARY_SOURCES))
	@rm -f $@
	@$(AR) rcsT $@ $^

$(BUILD)/libmodvm.so: $(call objects_of,$(LIBRARY_SOURCES))
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,libmodvm.so.0 $^ $(LIBRARY_LIBS) -o $@
	@ln -sf libmodvm.so $@.0

$(BUILD)/modvm: $(call objects_of,$(COMMAND_SOURCES)) $(BUILD)/internal.a
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(COMMAND_LIBS) -o $@

$(BUILD)/tests: $(call objects_of,$(TEST_SOURCES)) $(BUILD)/internal.a
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARY_LIBS) -lcriterion -o $@

# ONLY='erm*/*' runs the C tests that match. CASES=qsp/arrays runs the script cases whose path or name holds that.
ONLY ?= $(if $(CASES),cases/*)
test: $(BUILD)/tests $(BUILD)/modvm
	MODVM=$(abspath $(BUILD)/modvm) $(BUILD)/tests $(if $(ONLY),--filter '$(ONLY)')

show = @printf '\n$$ modvm %s\n' "$(1)" && cd docs/examples && $(abspath $(BUILD)/modvm) $(1)

demo: $(BUILD)/modvm
	$(call show,run erm/forge/forge.erm --world erm/forge/world.yaml --fire OB63/39 --choose 1)
	$(call show,run qsp/room/room.qsps --choose 1)
	$(call show,run wolf/terrain)
	$(call show,run cob/scripts/tower.bos --fire 'AimPrimary(16384)' --frames 20 --print cob:turret.y-angle)

sanitize:
	$(MAKE) test BUILD=$(BUILD)/sanitize \
		CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer'

# `make -j deps test` must not compile before the packages are there.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
$(call objects_of,$(LIBRARY_SOURCES) $(COMMAND_SOURCES) $(TEST_SOURCES)): | deps
endif

install_packages = dpkg -s $(1) >/dev/null 2>&1 || { sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); \
	$$sudo apt-get update && $$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y $(1); }

deps:
	@$(call install_packages,$(PACKAGES))

lint-deps:
	@$(call install_packages,$(LINT_PACKAGES))
	@command -v $(RUFF) >/dev/null || if command -v micromamba >/dev/null; \
		then micromamba create -q -y -p $(abspath $(BUILD))/ruff -c conda-forge ruff; \
		else python3 -m venv $(BUILD)/ruff && $(BUILD)/ruff/bin/pip install -q ruff; fi

format:
	@clang-format -i $(FILES)

tidy: $(patsubst %,$(BUILD)/tidy/%.done,$(filter-out %_windows.c,$(filter %.c,$(FILES))))

$(BUILD)/tidy/%.done: % .clang-tidy
	@clang-tidy --quiet $< -- $(LANGUAGE) $(TIDY_FLAGS) 2>/dev/null
	@mkdir -p $(@D) && touch $@

# Only gcc's warnings depend on the optimiser, and clang's takes many minutes over the interpreter.
strict:
	@$(MAKE) --no-print-directory $(BUILD)/strict-gcc/modvm CC=gcc BUILD=$(BUILD)/strict-gcc CFLAGS='-O2 -Werror' >/dev/null
	@$(MAKE) --no-print-directory $(BUILD)/strict-clang/modvm CC=clang BUILD=$(BUILD)/strict-clang CFLAGS='-O0 -Werror' >/dev/null

lint: tidy strict
	clang-format --dry-run --Werror $(FILES)
	$(RUFF) check --no-cache docs bench
	mypy --strict --cache-dir $(BUILD)/mypy docs bench

clean:
	rm -rf $(BUILD)

-include $(wildcard tests/*/*.mk bench/*.mk runtime/*.mk)
-include $(patsubst %.o,%.d,$(call objects_of,$(LIBRARY_SOURCES) $(COMMAND_SOURCES) $(TEST_SOURCES)))
