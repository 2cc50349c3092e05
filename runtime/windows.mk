# make windows    cross-build modvm.exe and modvm.dll for 64-bit and 32-bit Windows: a zip of each, in build/

WINDOWS := $(BUILD)/windows
WINDOWS_PACKAGES := gcc-mingw-w64-x86-64-win32 gcc-mingw-w64-i686-win32 build-essential cmake dpkg-dev zip
WINDOWS_LIBRARIES := pcre2 utf8proc libyaml jansson expat lz4 libffi xxhash
WINDOWS_BITS ?= 64 32
WINDOWS_CFLAGS ?= -O2

.PHONY: windows windows-deps windows-zip
windows-deps:
	@$(call install_packages,$(WINDOWS_PACKAGES))

windows: $(WINDOWS)/sources/fetched $(WINDOWS)/code_pages.c | windows-deps
	@for bits in $(WINDOWS_BITS); do $(MAKE) --no-print-directory windows-zip BITS=$$bits || exit 1; done

$(WINDOWS)/sources/fetched: | windows-deps
	@runtime/system/windows/fetch.sh $(@D) $(WINDOWS_LIBRARIES)
	@touch $@

$(WINDOWS)/code_pages.c: runtime/system/windows/write_code_pages.c runtime/system/windows/code_pages.h | windows-deps
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(WARNINGS) -O2 $< -o $(WINDOWS)/write-code-pages
	@$(WINDOWS)/write-code-pages >$@.new && mv $@.new $@

# ---- One word size, which `make windows` names in BITS ----
ifdef BITS

TRIPLET_64 := x86_64-w64-mingw32
TRIPLET_32 := i686-w64-mingw32
# SSE2 rounds floats as the 64-bit builds do. A 32-bit caller aligns the stack to 4 bytes only.
MACHINE_32 := -msse2 -mfpmath=sse -mstackrealign
# Up to 4 GiB of memory, and not 2.
LINKING_32 := -Wl,--large-address-aware

TRIPLET := $(TRIPLET_$(BITS))
TARGET := $(WINDOWS)/$(BITS)
PACKAGE := $(TARGET)/modvm-$(VERSION)-windows$(BITS)
TARGET_LIBRARIES := $(WINDOWS_LIBRARIES:%=$(TARGET)/libraries/%.built)

# mingw's own printf knows C99's formats. longjmp leaves only our frames, so it need not unwind them.
TARGET_DEFINES := -D_WIN32_WINNT=0x0601 -D__USE_MINGW_ANSI_STDIO=1 -D__USE_MINGW_SETJMP_NON_SEH \
	-DPCRE2_STATIC -DUTF8PROC_STATIC -DYAML_DECLARE_STATIC -DXML_STATIC
TARGET_CFLAGS = $(LANGUAGE) $(WARNINGS) $(TARGET_DEFINES) -Iruntime/system/windows -isystem $(TARGET)/libraries/include \
	-ffp-contract=off $(MACHINE_$(BITS)) $(WINDOWS_CFLAGS)
TARGET_LDFLAGS := -static -s -L$(TARGET)/libraries/lib -Wl,--no-insert-timestamp $(LINKING_$(BITS))

target_objects_of = $(patsubst %.c,$(TARGET)/objects/%.o,$(1))
TARGET_LIBRARY := $(call target_objects_of,$(filter-out %_posix.c,$(LIBRARY_SOURCES)) $(wildcard runtime/system/*_windows.c) \
	runtime/system/windows/iconv_windows.c $(WINDOWS)/code_pages.c)
TARGET_COMMAND := $(call target_objects_of,$(filter-out %_posix.c,$(call sources_in,runtime/cli)))

$(TARGET)/libraries/%.built: $(WINDOWS)/sources/fetched
	@CFLAGS='-O2 -DNDEBUG $(MACHINE_$(BITS))' runtime/system/windows/libraries.sh $(TRIPLET) \
		"$(abspath $(WINDOWS)/sources)" "$(abspath $(@D))" $*
	@touch $@

$(TARGET_LIBRARY) $(TARGET_COMMAND): $(TARGET)/objects/%.o: %.c | $(TARGET_LIBRARIES)
	@mkdir -p $(@D)
	@echo "CC $< for $(TRIPLET)"
	@$(TRIPLET)-gcc $(TARGET_CFLAGS) -MMD -MP -c $< -o $@

$(TARGET)/objects/vm/interpret.o: TARGET_CFLAGS += $(INTERPRETER_CFLAGS)

# The DLL exports what modvm.h declares, and nothing else.
$(TARGET)/modvm.def: runtime/include/modvm.h
	@{ echo 'LIBRARY modvm.dll'; echo EXPORTS; \
		sed -n 's/^MODVM_API [^(]*\(modvm_[a-z0-9_]*\)(.*/    \1/p' $<; } >$@

$(TARGET)/modvm.dll: $(TARGET)/modvm.def $(TARGET_LIBRARY) $(TARGET_LIBRARIES)
	@$(TRIPLET)-gcc $(TARGET_LDFLAGS) -shared $< $(TARGET_LIBRARY) $(filter-out -pthread,$(LIBRARY_LIBS)) \
		-Wl,--out-implib,$(TARGET)/libmodvm.dll.a -o $@

# The stack is as large as Linux's. console_windows.c says why stdio's writers are wrapped.
$(TARGET)/modvm.exe: $(TARGET_COMMAND) $(TARGET_LIBRARY) $(TARGET_LIBRARIES)
	@$(TRIPLET)-gcc $(TARGET_LDFLAGS) $(filter %.o,$^) $(filter-out -pthread,$(LIBRARY_LIBS)) -Wl,--stack,8388608 \
		$(foreach name,fwrite fputc putc putchar fputs puts fflush,-Xlinker --wrap=$(name)) -o $@

windows-zip: $(TARGET)/modvm.exe $(TARGET)/modvm.dll
	@rm -rf $(PACKAGE) $(BUILD)/$(notdir $(PACKAGE)).zip
	@mkdir -p $(PACKAGE)/licences
	@cp $^ $(TARGET)/libmodvm.dll.a $(TARGET)/modvm.def runtime/include/modvm.h $(PACKAGE)
	@cp -R $(wildcard README.md CHANGELOG.md) LICENSE docs $(PACKAGE)
	@for library in $(WINDOWS_LIBRARIES); do from=$(WINDOWS)/sources/$$library; \
		version=$$(dpkg-parsechangelog -l $$from/debian/changelog -S Version | tr : _) && \
		cat $$(find $$from $$from/lib -maxdepth 1 -iname 'licen[cs]e' -o -iname license.md 2>/dev/null) \
			$$from/debian/copyright >$(PACKAGE)/licences/$$library-$$version.txt || exit 1; done
	@cp /usr/share/doc/mingw-w64-common/copyright $(PACKAGE)/licences/mingw-w64.txt
	@cp /usr/share/doc/gcc-mingw-w64-base/copyright $(PACKAGE)/licences/gcc-runtime.txt
	@cd $(TARGET) && zip -q -r -X "$(abspath $(BUILD))/$(notdir $(PACKAGE)).zip" $(notdir $(PACKAGE))
	@echo $(BUILD)/$(notdir $(PACKAGE)).zip

-include $(patsubst %.o,%.d,$(TARGET_LIBRARY) $(TARGET_COMMAND))
endif
