#!/bin/sh
# Writes an archive into dist/ for each named target, such as linux/amd64. `make dist` calls it.
set -eu
cd "$(dirname "$0")/.."

version=$(git describe --tags --always --dirty 2>/dev/null || echo devel)
rm -rf dist
for target in "$@"; do
	export GOOS="${target%/*}" GOARCH="${target#*/}" CGO_ENABLED=0
	name="rote_${version}_${GOOS}_$GOARCH"
	mkdir -p "dist/$name"
	go build -buildvcs=auto -trimpath -ldflags "-s -w" -o "dist/$name/rote" ./cmd/rote
	cp -R LICENSE README.md CHANGELOG.md docs examples "dist/$name/"
	# The licences of what the program is built from.
	{ go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/rote | sort -u && echo "Go $(go env GOROOT)"; } |
		while read -r module folder; do
			printf '\n===== %s =====\n\n' "$module"
			find "$folder/" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) -exec cat {} +
		done >"dist/$name/THIRD_PARTY_LICENSES"
	tar -czf "dist/$name.tar.gz" -C dist "$name"
	rm -r "dist/$name"
	echo "dist/$name.tar.gz"
done
cd dist
if command -v sha256sum >/dev/null; then sha256sum ./*.tar.gz; else shasum -a 256 ./*.tar.gz; fi >SHA256SUMS
