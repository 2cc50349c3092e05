# make coverage    runs the tests, then prints the share of lines that they reach in each part of the source.
#                  It fails below COVERAGE_FLOOR percent. build/coverage/lines.txt marks each line missed.

COVERAGE_FLOOR ?= 90
COVERAGE := $(BUILD)/coverage
MEASURED := $(LIBRARY_SOURCES) $(COMMAND_SOURCES)

.PHONY: coverage coverage-report
coverage:
	@mkdir -p $(COVERAGE) && find $(COVERAGE) -name '*.gcda' -delete
	@$(MAKE) --no-print-directory test BUILD=$(COVERAGE) CC=gcc CFLAGS='-O0 --coverage'
	@$(MAKE) --no-print-directory coverage-report

coverage-report:
	@gcov --stdout $(MEASURED:%.c=$(COVERAGE)/objects/%.o) >$(COVERAGE)/lines.txt 2>/dev/null
	@awk -v floor=$(COVERAGE_FLOOR) -f tests/trust/coverage.awk $(COVERAGE)/lines.txt
