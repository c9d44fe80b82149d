package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rote/rote/internal/testkit/backends"
)

// processorTime returns the milliseconds that a process and its children, living or not, have used. It needs Linux.
func processorTime(b *testing.B, pid int) (sum float64) {
	parents, _ := processes(b)
	for each, parent := range parents {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", each))
		if _, rest, found := strings.Cut(string(stat), ") "); found && (each == pid || parent == pid) {
			for _, field := range strings.Fields(rest)[11:15] {
				ticks, _ := strconv.ParseFloat(field, 64)
				sum += 10 * ticks
			}
		}
	}
	return sum
}

// BenchmarkDatabaseCost reports what PostgreSQL spends on a node with no work, and on a rerun that is sent to one of three
// nodes and asked for at the next.
func BenchmarkDatabaseCost(b *testing.B) {
	const runs, callers = 1000, 4
	postgres := backends.NewPostgres(b)
	shared := postgres.Settings(b)
	shared["ROTE_API_KEY"] = "another" // So each call looks its key up.
	nodes := []*node{newNode(b, shared), newNode(b, shared), newNode(b, shared)}
	database := nodes[0].store().Pool()
	_, err := database.Exec(b.Context(), `INSERT INTO keys VALUES (encode(sha256($1), 'hex'), 'default', 0)`, []byte(apiKey))
	check(b, err)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "a reply") }))
	defer site.Close()
	workspace := nodes[0].workspace()

	units := []string{"cpu-ms", "transactions", "WAL-KiB", "stored-KiB"}
	read := func() []float64 {
		time.Sleep(2 * time.Second) // PostgreSQL's counts come late.
		now := []float64{processorTime(b, postgres.PID()), 0, 0, 0}
		check(b, database.QueryRow(b.Context(), `SELECT xact_commit, (pg_current_wal_lsn() - '0/0') / 1024, (pg_total_relation_size('sessions') +
			pg_total_relation_size('runs') + pg_total_relation_size('writes')) / 1024 FROM pg_stat_database WHERE datname = current_database()`).Scan(&now[1], &now[2], &now[3]))
		return now
	}
	measure := func(name, per string, work func(b *testing.B) (count float64)) {
		b.Run(name, func(b *testing.B) {
			before := read()
			count := work(b)
			for i, after := range read() {
				b.ReportMetric((after-before[i])/count, units[i]+"/"+per)
			}
			b.ReportMetric(0, "ns/op")
		})
	}
	time.Sleep(10 * time.Second)
	measure("idle", "node-second", func(*testing.B) float64 {
		time.Sleep(28 * time.Second)
		return 30 * float64(len(nodes))
	})
	for _, method := range []string{"GET", "POST"} {
		nodes[0].upload(workspace, scriptOf(method+" @{{}}"), fmt.Sprintf("from rote import fetch\nprint(fetch(%q, method=%q).text)", site.URL, method)).want(200)
		measure(map[string]string{"GET": "reads", "POST": "writes"}[method], "run", func(b *testing.B) float64 {
			var all sync.WaitGroup
			for range callers {
				all.Go(func() {
					for i := range runs / callers {
						session := nodes[i%3].begin(workspace, method+" @{{}}", "")
						nodes[(i+1)%3].until(session, `"status":"stopped"`, `"output":"a reply"`)
					}
				})
			}
			all.Wait()
			var connections int
			check(b, database.QueryRow(b.Context(), `SELECT count(*) - 2 FROM pg_stat_activity WHERE datname = current_database()`).Scan(&connections))
			b.ReportMetric(float64(connections)/float64(len(nodes)), "connections/node")
			return runs
		})
	}
}
