#!/bin/sh
# Checks the inspector's page: format, types, lints, and tests in headless Chromium.
# Needs Rust, Node 20 or later with npm, and Chromium on PATH or named by $CHROMIUM.
set -eu
cd "$(dirname "$0")"

npm ci --no-audit --no-fund
npx prettier --check page browser-tests eslint.config.js
npx tsc
npx eslint --max-warnings 0 .
cargo build --package ferritas-inspector --example scripted_dungeon
node --test browser-tests/*.test.js
