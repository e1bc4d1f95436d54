PREFIX ?= $(HOME)/.local
BINARY := target/release/hookrun

# Where the targets below install what they need.
export TOOLS ?= target/tools

ifeq ($(shell uname -s),Linux)
# Loading shared libraries and relocating take as long as all the rest of a call. macOS allows neither to be skipped.
LINK_FLAGS := -Ctarget-feature=+crt-static -Crelocation-model=static
# The script keeps the code of an ordinary call together. It needs lld or GNU ld, Rust's two defaults.
LINK_FLAGS += -Clink-arg=-T.packaging/hot-code.ld
endif

# NOTICES=no leaves the crates' licences out of the packages, and saves compiling their tool. Never ship such packages.
export NOTICES ?= yes
PACKAGING_TOOLS := $(TOOLS)/python/bin/wheel
ifneq ($(NOTICES),no)
PACKAGING_TOOLS += $(TOOLS)/bin/cargo-about
endif

CROSS := sh .packaging/cross.sh
FOR_WINDOWS := --locked -Zbuild-std --target x86_64-pc-windows-gnu

.PHONY: release install demo generate types hot-code dist dist-all bench soak fuzz
.PHONY: lint clippy-windows check-macos
.PHONY: test test-all test-release test-windows test-dist test-dist-all test-hosts test-frameworks

# Building and packaging

release:
	cargo rustc --locked --release --bin hookrun -- $(LINK_FLAGS)

install: release
	sh .packaging/install.sh $(BINARY) "$(DESTDIR)$(PREFIX)"

demo:
	cargo build --locked --quiet
	@PATH="$(CURDIR)/target/debug:$$PATH" sh docs/examples/demo/run.sh

generate:
	SNAPSHOTS=overwrite cargo test --locked --lib generated
	SNAPSHOTS=overwrite cargo test --locked --test cli generated

# The types of the Python and Node clients, from docs/schemas. `make lint` fails while they are stale.
types:
	sh .packaging/types.sh

# Run this when `make bench` shows that a call has slowed. Cargo does not watch the script, hence the last line.
hot-code:
	cargo rustc --locked --release --bin hookrun -- $(LINK_FLAGS) -Cstrip=none
	python3 -B tests/bench/hot_code.py $(BINARY) >target/hot-code.ld
	mv target/hot-code.ld .packaging
	touch src/main.rs

# The packages for this machine.
dist: release $(PACKAGING_TOOLS)
	sh .packaging/dist.sh $(BINARY)

# The packages for all five platforms, from an x86-64 Linux machine. docs/architecture.md lists what it needs.
dist-all: release $(PACKAGING_TOOLS)
	$(CROSS) sh .packaging/dist-all.sh $(BINARY)

# Checks

lint:
	sh .ci/lint

clippy-windows:
	$(CROSS) cargo clippy $(FOR_WINDOWS) --all-targets -- -D warnings

check-macos:
	$(CROSS) cargo-zigbuild clippy --locked -Zbuild-std --target aarch64-apple-darwin -- -D warnings

# Tests

test:
	cargo test --locked

# The tests that `make test` leaves out, which need Python, Node, Go, jq, bash, zsh and fish.
test-all:
	cargo test --locked -- --ignored --skip soak

# The command-line tests against the program that is shipped, which is static and aborts on a panic.
test-release: release
	HOOKRUN_BINARY="$(CURDIR)/$(BINARY)" cargo test --locked --test cli

test-windows:
	sh tests/windows/wine.sh $(CROSS) cargo test $(FOR_WINDOWS) --no-fail-fast

test-dist: dist
	sh tests/dist/check.sh

test-dist-all: dist-all
	sh tests/dist/check-all.sh

test-hosts: release
	sh tests/hosts/install-clients.sh $(TOOLS)/clients
	python3 -B tests/hosts/check.py $(BINARY) $(TOOLS)/clients $(HOSTS)

test-frameworks: release
	sh tests/frameworks/install.sh $(TOOLS)/frameworks
	unshare --map-root-user --net python3 -B tests/frameworks/check.py $(BINARY) $(TOOLS)/frameworks
	unshare --map-root-user --net python3 -B tests/frameworks/probe.py $(BINARY) $(TOOLS)/frameworks

soak: release
	HOOKRUN_BINARY="$(CURDIR)/$(BINARY)" cargo test --locked --test cli soak -- --ignored --nocapture

# Five minutes on each parser that the project wrote; FUZZ_SECONDS and FUZZ_TARGETS change that.
fuzz: $(TOOLS)/bin/cargo-fuzz
	PATH="$(abspath $(TOOLS))/bin:$$PATH" sh tests/fuzz/run.sh

# SECTIONS names some of the benchmark's sections. EARLIER is another release build, for the section `earlier`.
bench: release $(TOOLS)/bin/agent-harness-adapter | $(TOOLS)/python
	$(TOOLS)/python/bin/pip install --quiet prek==0.6.1 lefthook==2.2.2 agnix==0.59.3
	EARLIER="$(abspath $(EARLIER))" unshare --map-root-user --net \
		python3 -B tests/bench/bench.py $(BINARY) $(TOOLS) $(SECTIONS)

# Tools

$(TOOLS)/python:
	python3 -m venv $@

$(TOOLS)/python/bin/wheel: | $(TOOLS)/python
	$(TOOLS)/python/bin/pip install --quiet wheel==0.45.1

$(TOOLS)/bin/cargo-about:
	cargo install --locked --root $(TOOLS) --features cli cargo-about@0.9.3

$(TOOLS)/bin/agent-harness-adapter:
	cargo install --locked --root $(TOOLS) agent-harness-adapter@0.2.2

$(TOOLS)/bin/cargo-fuzz:
	cargo install --locked --debug --root $(TOOLS) cargo-fuzz
