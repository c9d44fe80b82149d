# Tools that setup.sh installs go into .tools, inside the checkout.
export PATH := $(PATH):$(CURDIR)/.tools/bin
export RAPID_SEED := 1
export RAPID_NOFAILFILE := true
# Tests, the demo and the benchmarks keep their own data.
unexport ROTE_DATABASE_URL ROTE_FILES_URL

FUZZ_TIME ?= 20s
TARGETS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

.PHONY: build dist demo test race race-all faults installs bench eval field drift lint fuzz

build:
	CGO_ENABLED=0 go build -o bin/rote ./cmd/rote

dist:
	@tools/dist.sh $(TARGETS)

demo: build
	@tools/setup.sh run model
	@go run ./tools/demo

# The slowest packages start first, so that none is left to run alone at the end.
SLOW_PACKAGES := ./e2e ./cmd/rote ./tools/field ./internal/server ./tools/drift ./tools/eval ./internal/store ./internal/sandbox
# Most tests wait for a browser or a server, so it takes several for each core to keep it busy.
# Programs link faster without their symbol tables, and a panic still shows its stack.
TEST_FLAGS := -vet=off -ldflags=-s -count=1 -parallel 6

# `make lint` does go vet's checks.
test:
	@go build ./... & tools/setup.sh run test clients cluster; status=$$?; wait; exit $$status
	go test $(TEST_FLAGS) -p 3 -timeout 16m $(SLOW_PACKAGES) ./...

# The tests in e2e and cmd/rote in which runs, tabs, held requests or a batch's rows go on at once.
CONCURRENT_TESTS := Together|RunsOfOneEngine|HangsOrCrashes|Journalled|WebSocket|InterruptedBatch|EachHost|NodesShare

# The packages that start goroutines or are shared between them. The others are slow under the detector, and give it nothing to find.
CONCURRENT_PACKAGES := $(addprefix ./internal/,server/... store/... queue/... batch engine run host writes action/cache browser warm llm/... sandbox guard outbound)

# These tests of the server make one request at a time, and spend most of their long time in other programs.
SERIAL_TESTS := Schemathesis|OfficialClients|AnotherVersion|Someone

# The race detector, on those packages and tests.
race:
	@tools/setup.sh run test clients cluster
	go test -race $(TEST_FLAGS) -timeout 8m -skip '$(SERIAL_TESTS)' $(CONCURRENT_PACKAGES)
	go test -race $(TEST_FLAGS) -timeout 5m -run '$(CONCURRENT_TESTS)' ./e2e ./cmd/rote

# The race detector on every test, which takes too long for CI.
race-all:
	@tools/setup.sh run test clients cluster
	go test -race -count=1 -parallel 4 -timeout 40m ./...

# The fault tests at their full size, and what a run costs the database.
faults:
	@tools/setup.sh run cluster
	go test ./cmd/rote -count=1 -timeout 1h -parallel 1 -v -run Faults -full -bench DatabaseCost -benchtime 1x $(ARGS)

# Installs the last commit in each way, and runs a task with each.
installs:
	@tools/setup.sh run
	go test ./tools/install -count=1 -timeout 30m -v -install

# For some parts: make bench ARGS="-only form". For memory: make bench ARGS=-memory
bench: build
	@tools/setup.sh run clients
	@go build -o bin/field ./tools/field
	@go run ./tools/bench $(ARGS)

# For some tasks, with their steps: make eval ARGS="-only todo -v"
eval:
	@tools/setup.sh run model test
	@go run ./tools/eval $(ARGS)

# Real applications. For some tasks, with their steps: make field ARGS="-only gitea -v"
field: build
	@tools/setup.sh run
	@go build -o bin/field ./tools/field
	@bin/field $(ARGS)

# For another run of mutated pages: make drift ARGS="-seed 7 -cases 2000"
drift:
	@tools/setup.sh run
	go test ./tools/drift -count=1 -timeout 1h -v -run TestMutatedPages -cases 10000 $(ARGS)

lint:
	@tools/setup.sh lint
	.tools/golangci/bin/golangci-lint run
	go vet -tags freeze ./cmd/rote
	GOOS=darwin go vet ./internal/sandbox ./internal/proc
	.tools/python/bin/ruff check .
	.tools/python/bin/ruff format --check internal
	.tools/python/bin/mypy
	node_modules/.bin/eslint .
	node_modules/.bin/tsc

fuzz:
	go test ./internal/template -run NONE -fuzz FuzzParse -fuzztime $(FUZZ_TIME)
	go test ./internal/schema -run NONE -fuzz FuzzParse -fuzztime $(FUZZ_TIME)
	go test ./internal/llm/provider -run NONE -fuzz FuzzFailure -fuzztime $(FUZZ_TIME)
	go test ./internal/script -run NONE -fuzz FuzzParse -fuzztime $(FUZZ_TIME)
	go test ./internal/shortcut -run NONE -fuzz FuzzServedPage -fuzztime $(FUZZ_TIME)
	go test ./internal/page/numeral -run NONE -fuzz FuzzParse -fuzztime $(FUZZ_TIME)
	go test ./internal/page/grid -run NONE -fuzz FuzzLayout -fuzztime $(FUZZ_TIME)
	go test ./internal/page/recipe -run NONE -fuzz FuzzStoredRules -fuzztime $(FUZZ_TIME)
	go test ./internal/page/lists -run NONE -fuzz FuzzSurroundings -fuzztime $(FUZZ_TIME)
	go test ./internal/action/cache -run NONE -fuzz FuzzRoute -fuzztime $(FUZZ_TIME)
	go test ./internal/browser -run NONE -fuzz FuzzAFieldKeeps -fuzztime $(FUZZ_TIME)
	go test ./internal/outbound -run NONE -fuzz FuzzHandshake -fuzztime $(FUZZ_TIME)
	go test ./internal/outbound -run NONE -fuzz FuzzProxySetting -fuzztime $(FUZZ_TIME)
	go test ./internal/outbound -run NONE -fuzz FuzzForwardedRequest -fuzztime $(FUZZ_TIME)
	go test ./internal/evidence -run NONE -fuzz FuzzRequest -fuzztime $(FUZZ_TIME)
	go test ./internal/profile -run NONE -fuzz FuzzImport -fuzztime $(FUZZ_TIME)
	go test ./internal/sheet -run NONE -fuzz FuzzOpen -fuzztime $(FUZZ_TIME)
	go test ./internal/sheet -run NONE -fuzz FuzzWorksheet -fuzztime $(FUZZ_TIME)
	go test ./internal/server/dashboard -run NONE -fuzz FuzzCode -fuzztime $(FUZZ_TIME)
	go test ./internal/shortcut -run NONE -fuzz FuzzStoredWay -fuzztime $(FUZZ_TIME)
