PREFIX ?= $(HOME)/.local
BINARY := target/release/hookrun
TOOLS := target/tools

# Loading shared libraries and relocating take as long as all the rest of a call. macOS allows neither to be skipped.
ifeq ($(shell uname -s),Linux)
STATIC := -Ctarget-feature=+crt-static -Crelocation-model=static
endif

.PHONY: release install demo test test-all test-dist test-hosts soak bench generate dist lint check-macos

# The file that the linker wrote starts about 13% slower than a copy of it, such as any install makes.
release:
	cargo rustc --locked --release --bin hookrun -- $(STATIC)
	cp $(BINARY) $(BINARY).copy && mv $(BINARY).copy $(BINARY)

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
