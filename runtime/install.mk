# make install     the command, both libraries, modvm.h, modvm.pc and the man page, under PREFIX and DESTDIR
# make uninstall   remove them again
# make dist        a source archive, in build/

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
MANDIR ?= $(PREFIX)/share/man
PKGCONFIGDIR ?= $(LIBDIR)/pkgconfig
INSTALL ?= install
OBJCOPY ?= objcopy

VERSION := $(shell sed -n 's/^.define MODVM_VERSION "\(.*\)"/\1/p' runtime/include/modvm.h)
SONAME := libmodvm.so.0
ARCHIVE := modvm-$(VERSION)

# One object in which only modvm_ symbols are global, so that a host may have a `map_add` of its own.
$(BUILD)/libmodvm.a: $(call objects_of,$(LIBRARY_SOURCES))
	@$(CC) -r -nostdlib $^ -o $(BUILD)/objects/modvm.o
	@$(OBJCOPY) --localize-hidden $(BUILD)/objects/modvm.o
	@rm -f $@
	@$(AR) rcs $@ $(BUILD)/objects/modvm.o

.PHONY: install uninstall dist
install: all
	@case "$(PREFIX)" in /*|"") ;; *) echo "PREFIX must be an absolute path" >&2; exit 2;; esac
	$(INSTALL) -d "$(DESTDIR)$(BINDIR)" "$(DESTDIR)$(LIBDIR)" "$(DESTDIR)$(INCLUDEDIR)" \
		"$(DESTDIR)$(PKGCONFIGDIR)" "$(DESTDIR)$(MANDIR)/man1"
	$(INSTALL) -m 755 $(BUILD)/modvm "$(DESTDIR)$(BINDIR)/modvm"
	$(INSTALL) -m 644 $(BUILD)/libmodvm.a "$(DESTDIR)$(LIBDIR)/libmodvm.a"
	$(INSTALL) -m 755 $(BUILD)/libmodvm.so "$(DESTDIR)$(LIBDIR)/libmodvm.so.$(VERSION)"
	ln -sf libmodvm.so.$(VERSION) "$(DESTDIR)$(LIBDIR)/$(SONAME)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libmodvm.so"
	$(INSTALL) -m 644 runtime/include/modvm.h "$(DESTDIR)$(INCLUDEDIR)/modvm.h"
	$(INSTALL) -m 644 docs/modvm.1 "$(DESTDIR)$(MANDIR)/man1/modvm.1"
	@{ printf '%s\n' "prefix=$(PREFIX)" "libdir=$(LIBDIR)" "includedir=$(INCLUDEDIR)" | sed 's/ /\\ /g'; \
		sed -e 's/@VERSION@/$(VERSION)/' -e 's/@LIBRARY_LIBS@/$(LIBRARY_LIBS)/' docs/modvm.pc.in; } \
		>"$(DESTDIR)$(PKGCONFIGDIR)/modvm.pc"
	@chmod 644 "$(DESTDIR)$(PKGCONFIGDIR)/modvm.pc"

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/modvm" "$(DESTDIR)$(INCLUDEDIR)/modvm.h" "$(DESTDIR)$(MANDIR)/man1/modvm.1" \
		"$(DESTDIR)$(PKGCONFIGDIR)/modvm.pc" "$(DESTDIR)$(LIBDIR)/libmodvm.a" "$(DESTDIR)$(LIBDIR)/libmodvm.so" \
		"$(DESTDIR)$(LIBDIR)/$(SONAME)" "$(DESTDIR)$(LIBDIR)/libmodvm.so.$(VERSION)"

# The files that git tracks, or in an unpacked archive, all but what was built.
dist:
	@mkdir -p $(BUILD)
	@if [ -e .git ]; then git ls-files -z; \
		else find . \( -path ./build -o -path './$(BUILD)' \) -prune -o ! -type d -printf '%P\0' | LC_ALL=C sort -z; fi | \
		tar --null --files-from=- --transform='s,^,$(ARCHIVE)/,S' --owner=0 --group=0 --numeric-owner \
			-czf $(BUILD)/$(ARCHIVE).tar.gz
	@echo $(BUILD)/$(ARCHIVE).tar.gz
