# The local stack: `make run`, `make up`, `make down`, `make status`, `make mail`.
# See docs/guides/local-stack.md.

RUN_DIR = .run
ONLY =
DEMO_ARGS =

INSTALL_MISSING = deploy/local/install.sh
STACKCTL = python3 -B deploy/local/stackctl --run-dir "$(RUN_DIR)" --bin-dir "$(BUILD)/bin"

.PHONY: run up down status mail

# `make run` can do without Java: the stack then falls back to a mock of Kafka, and says so.
run:
	@$(INSTALL_MISSING) build stack
	@$(INSTALL_MISSING) kafka || true
	@$(MAKE) --no-print-directory build
	@$(STACKCTL) demo --options="$(DEMO_ARGS)"

# The stores and the edge need none of our binaries.
up:
ifeq ($(filter-out postgres redis kafka smtp edge,$(or $(ONLY),all)),)
	@$(INSTALL_MISSING) stack $(filter kafka,$(ONLY))
else
	@$(INSTALL_MISSING) build stack $(filter kafka,$(or $(ONLY),kafka))
	@$(MAKE) --no-print-directory build
endif
	@$(STACKCTL) up $(ONLY)

down status:
	@$(STACKCTL) $@ $(ONLY)

mail:
	@$(STACKCTL) mail
