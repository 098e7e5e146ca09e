# `make fuzz` and `make fuzz-brief`. See docs/design/testing.md.

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 60
FUZZ_TARGETS ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_EXAMPLES ?= 100
FUZZ_SEED ?= $(shell date +%s)
FUZZ_BUILD ?= $(BUILD)/fuzz

# gcc's macro for AddressSanitizer makes each allocation in an arena a block of its own.
FUZZ_FLAGS = -O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all \
             -fno-omit-frame-pointer -ffunction-sections -fdata-sections -D__SANITIZE_ADDRESS__ \
             -fsanitize-address-globals-dead-stripping

# Only what the targets reach is compiled. Code that no target calls is dropped with all that it
# refers to, and a target's stand-in wins over the real function.
FUZZED_SOURCES := \
    $(wildcard common/core/*.c common/config/*.c common/http/*.c common/redis/*.c) \
    common/seats/runs.c services/queue-service/proof.c \
    $(filter-out %/score.c,$(wildcard common/tokens/*.c)) \
    $(patsubst %,services/booking-service/payments/stripe/%.c,api reversals sessions webhook) \
    $(filter-out %/upload.c,$(wildcard services/booking-service/inventory/import/*.c))
FUZZ_LINK_FLAGS = -Wl,--gc-sections,-z,start-stop-gc,--allow-multiple-definition

FUZZ_RUN = sh tests/fuzz/run.sh
FUZZ_VENV = $(BUILD)/venv/fuzz

.PHONY: fuzz fuzz-parsers fuzz-api fuzz-brief fuzz-build fuzz-programs

fuzz: fuzz-parsers
	@$(MAKE) fuzz-api

fuzz-parsers: fuzz-build
	@printf '%s\n' $(FUZZ_TARGETS) | xargs -P $(JOBS) -n 1 $(FUZZ_RUN) $(FUZZ_BUILD) $(FUZZ_SECONDS)

fuzz-api:
	@$(INSTALL_MISSING) build stack kafka python
	@$(IN_TURN) $(MAKE) $(FUZZ_VENV)/installed build-sanitized
	FUZZ_SEED=$(FUZZ_SEED) FUZZ_EXAMPLES=$(FUZZ_EXAMPLES) \
	    HYPOTHESIS_STORAGE_DIRECTORY=$(FUZZ_BUILD)/hypothesis \
	    $(FUZZ_VENV)/bin/python -m pytest --bin-dir=$(SANITIZED)/bin tests/fuzz/fuzz_api.py $(PYTEST_ARGS)

$(FUZZ_VENV)/installed: tests/fuzz/requirements.txt tests/requirements.txt
	@echo "Installing the Python packages of $< into $(@D)"
	@python3 -m venv $(@D)
	@$(@D)/bin/python -m pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

fuzz-brief: fuzz-build
	@printf '%s\n' $(FUZZ_TARGETS) | xargs -P $(JOBS) -n 1 $(FUZZ_RUN) $(FUZZ_BUILD) brief

fuzz-build:
	@$(INSTALL_MISSING) build fuzz
	@$(MAKE) -j$(JOBS) fuzz-programs BUILD=$(FUZZ_BUILD) CC=$(FUZZ_CC) \
	    CFLAGS='$(FUZZ_FLAGS) -fsanitize=fuzzer-no-link'

fuzz-programs: $(FUZZ_TARGETS:%=$(BUILD)/targets/%)
	@:

$(BUILD)/fuzzed.a: $(LLHTTP_OBJECTS) $(call objects,$(FUZZED_SOURCES) tests/fuzz/seat_maps.c)

$(BUILD)/targets/%: $(call objects,tests/fuzz/fuzz_%.c tests/fuzz/fuzz.c tests/fuzz/doubles.c) \
                    $(BUILD)/fuzzed.a
	@mkdir -p $(@D)
	@echo "  link $@"
	@$(CC) $(CFLAGS) -fsanitize=fuzzer $(FUZZ_LINK_FLAGS) $(LDFLAGS) -o $@ $^ $(LINK_LIBRARIES)
