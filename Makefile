# A shell that predates rustup's install does not have it on PATH yet.
export PATH := $(PATH):$(HOME)/.cargo/bin

TARGET := $(or $(CARGO_TARGET_DIR),target)
NODE_TEST := node --test --test-reporter=spec --test-timeout=900000
NODE_MODULES := node_modules/.package-lock.json
AGENT_CLIS := tests/agents/clis/node_modules/.package-lock.json

.NOTPARALLEL:
.PHONY: run release debug test test-rust test-ui test-e2e test-agents check-catalogue bench fuzz screenshots traces types package \
	lint check-macos build-tools test-tools

run: release
	@echo 'The sayso command is $(abspath $(TARGET))/release/sayso'
	$(TARGET)/release/sayso-app

release: build-tools $(NODE_MODULES)
	cargo build --locked --release --bins

debug: test-tools $(NODE_MODULES)
	cargo build --locked --bins

test: test-rust test-ui test-e2e

test-rust: debug
	cargo test --locked --workspace --no-fail-fast

test-ui: $(NODE_MODULES)
	npm run --silent test

test-e2e: debug
	$(NODE_TEST) --test-concurrency=2 tests/e2e/*.test.js

test-agents: debug $(AGENT_CLIS)
	$(NODE_TEST) --test-concurrency=1 tests/agents/*.test.js

check-catalogue: test-tools
	SAYSO_PROGRAM_LINES=4 cargo test --locked -p sayso-policy --test programs

bench: test-tools release
	cargo build --locked --release --example bare-window
	SAYSO_BIN_DIR=$(TARGET)/release node tests/bench/main.js $(SECTIONS)

screenshots: debug
	node tests/screenshots/main.js

traces: test-tools
	node tests/traces/record.js

# These flags are what libFuzzer needs, and work on stable Rust. Naming a target keeps them from build scripts.
FUZZ := src-tauri/crates/shell/fuzz
FUZZ_SECONDS ?= 600
COVERAGE := -Cpasses=sancov-module $(addprefix -Cllvm-args=-sanitizer-coverage-,level=4 inline-8bit-counters pc-table trace-compares)

fuzz: build-tools
	mkdir -p $(TARGET)/fuzz/corpus
	RUSTFLAGS='$(COVERAGE)' cargo run --locked --release --target host-tuple --target-dir $(TARGET)/fuzz \
		--manifest-path $(FUZZ)/Cargo.toml -- $(TARGET)/fuzz/corpus -dict=$(FUZZ)/shell.dict -max_len=1024 \
		-timeout=30 -max_total_time=$(FUZZ_SECONDS) -artifact_prefix=$(TARGET)/fuzz/

types: $(NODE_MODULES)
	SAYSO_WRITE_TYPES=1 cargo test --locked --bin sayso-app generated_types

package: release
	@.ci/install package
	src-tauri/packaging/bundle release

lint: $(NODE_MODULES)
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cargo check --locked --no-default-features --bins
	npm run --silent lint
	npm run --silent check
	.ci/lint-workflows

check-macos: $(NODE_MODULES)
	.ci/check-macos

build-tools:
	@.ci/install build

test-tools:
	@.ci/install test

$(NODE_MODULES): package-lock.json | build-tools
	npm ci --include=dev --no-audit --no-fund

$(AGENT_CLIS): tests/agents/clis/package-lock.json | build-tools
	npm ci --prefix tests/agents/clis --ignore-scripts --no-bin-links --no-audit --no-fund
