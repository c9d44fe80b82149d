#!/bin/sh
# Installs what is missing for each named need: run, model, test or lint. The Makefile calls it.
# System packages come from apt, dnf or Homebrew. All else goes into .tools and node_modules.
set -eu
cd "$(dirname "$0")/.."

GOLANGCI=v2.15.0
PYTHON_TOOLS="ruff==0.17.8 mypy==2.5.0"

has() { command -v "$1" >/dev/null 2>&1; }

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# system_package APT DNF BREW installs a package by the name that this system has for it. Each may be two words.
# shellcheck disable=SC2086
system_package() {
	echo "setup: installing $1" >&2
	if has apt-get; then
		as_root apt-get update -qq
		as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $1 >/dev/null
	elif has dnf; then
		as_root dnf install -y -q $2
	elif has brew; then
		brew install $3
	else
		echo "setup: there is no apt, dnf or Homebrew; install $2 yourself" >&2
		return 1
	fi
}

has_browser() {
	for name in chromium-headless-shell chrome-headless-shell chromium chromium-browser google-chrome google-chrome-stable chrome; do
		has "$name" && return
	done
	[ -n "${ROTE_BROWSER:-}" ] || [ -d "/Applications/Google Chrome.app" ] || [ -d /Applications/Chromium.app ]
}

need_run() {
	has "${ROTE_PYTHON:-python3}" || system_package python3 python3 python
	has_browser || system_package "chromium-headless-shell fonts-dejavu-core" chromium "--cask google-chrome" ||
		system_package chromium chromium chromium
}

# A missing model is no failure here: the demo goes on without one, and the evaluation says what it lacks.
need_model() {
	case "${ROTE_MODEL:-}" in
	local) ;;
	"") [ -z "${ANTHROPIC_API_KEY:-}${OPENAI_API_KEY:-}${GEMINI_API_KEY:-}${GOOGLE_API_KEY:-}" ] || return 0 ;;
	*) return 0 ;;
	esac
	has "${ROTE_LLAMA_SERVER:-llama-server}" && return
	echo "setup: installing llama.cpp" >&2
	has brew && brew install llama.cpp && return
	for conda in micromamba mamba conda; do
		if has "$conda" && "$conda" create -q -y -p "$PWD/.tools/llama" --override-channels -c conda-forge llama.cpp >/dev/null; then
			mkdir -p .tools/bin
			ln -sf ../llama/bin/llama-server .tools/bin/
			return
		fi
	done
	system_package llama.cpp llama-cpp llama.cpp || echo "setup: llama.cpp could not be installed" >&2
}

need_node() {
	has npm || system_package "nodejs npm" "nodejs npm" node
	cmp -s package-lock.json node_modules/.installed && return
	npm ci --silent --no-audit --no-fund
	cp package-lock.json node_modules/.installed
}

need_test() {
	has cc || system_package "gcc libc6-dev" gcc gcc # for the race detector
	has ps || system_package procps procps-ng procps
	[ -d /usr/share/zoneinfo ] || system_package tzdata tzdata tzdata
	need_node
}

need_lint() {
	need_node
	.tools/bin/golangci-lint version 2>/dev/null | grep -q "${GOLANGCI#v}" ||
		GOBIN="$PWD/.tools/bin" go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$GOLANGCI"
	[ "$(cat .tools/python/installed 2>/dev/null)" != "$PYTHON_TOOLS" ] || return 0
	python3 -c 'import ensurepip' 2>/dev/null || system_package python3-venv python3 python
	python3 -m venv .tools/python
	# shellcheck disable=SC2086
	.tools/python/bin/pip install -q --disable-pip-version-check $PYTHON_TOOLS
	echo "$PYTHON_TOOLS" >.tools/python/installed
}

for need in "$@"; do
	"need_$need"
done
