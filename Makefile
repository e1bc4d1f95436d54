PREFIX ?= $(HOME)/.local
BINARY := target/release/hookrun
TOOLS := target/tools
HOT_CODE := .packaging/hot-code.ld

# Loading shared libraries and relocating take as long as all the rest of a call. macOS allows neither to be skipped.
ifeq ($(shell uname -s),Linux)
STATIC := -Ctarget-feature=+crt-static -Crelocation-model=static
# GNU ld is named because some linkers that people configure do not read such a script.
STATIC += -Clink-arg=-fuse-ld=bfd -Clink-arg=-T$(HOT_CODE)
endif

.PHONY: release install demo test test-all test-dist test-hosts soak bench hot-code generate dist lint check-macos

release:
	cargo rustc --locked --release --bin hookrun -- $(STATIC)

install: release
	sh .packaging/install.sh $(BINARY) "$(DESTDIR)$(PREFIX)"

demo:
	cargo build --locked --quiet
	@PATH="$(CURDIR)/target/debug:$$PATH" sh docs/examples/demo/run.sh

test:
	cargo test --locked

# Also the tests that need Python, Node, Go, jq, bash, zsh and fish.
test-all:
	cargo test --locked -- --include-ignored --skip soak

test-dist: dist
	sh tests/dist/check.sh

test-hosts: release
	npm install --prefix $(TOOLS)/clients @anthropic-ai/claude-code @openai/codex @google/gemini-cli
	python3 -B tests/hosts/check.py $(BINARY) $(TOOLS)/clients $(DRIVER)

soak: release
	HOOKRUN_BINARY="$(CURDIR)/$(BINARY)" cargo test --locked --test cli soak -- --ignored --nocapture

bench: release $(TOOLS)/python
	$(TOOLS)/python/bin/pip install --quiet prek lefthook agnix
	python3 -B tests/bench/bench.py $(BINARY) $(TOOLS)/python

# Cargo does not watch the script, so the last line has it link again.
hot-code:
	cargo rustc --locked --release --bin hookrun -- $(STATIC) -Cstrip=none
	python3 -B tests/bench/hot_code.py $(BINARY) $(HOT_CODE)
	touch src/main.rs

generate:
	SNAPSHOTS=overwrite cargo test --locked --test cli generated

dist: release $(TOOLS)/python
	$(TOOLS)/python/bin/pip install --quiet 'maturin>=1,<2'
	sh .packaging/dist.sh $(BINARY) $(TOOLS)/python/bin/maturin $(STATIC)

lint:
	sh .ci/lint

check-macos: $(TOOLS)/macos
	PATH="$(CURDIR)/$</bin:$$PATH" cargo check --locked --target aarch64-apple-darwin --target-dir target/macos

$(TOOLS)/python:
	python3 -m venv $@

$(TOOLS)/macos:
	micromamba create --yes --quiet --prefix "$(CURDIR)/$@" --channel conda-forge rust=1.96 rust-std-aarch64-apple-darwin=1.96
