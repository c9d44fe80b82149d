// Package telemetry is what a server tells its operator: a log, and Prometheus metrics.
package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/rote/rote/internal/action/cache"
	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/run"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/store"
)

// Watch is an engine.Observer. No metric has a label that a caller can choose.
type Watch struct {
	http.Handler // serves the metrics
	Log          *slog.Logger
	// Quiet is the log for a library, of which only warnings are wanted.
	Quiet *slog.Logger
	// Interrupted counts the tasks of dead nodes, by what became of them.
	Interrupted *prometheus.CounterVec

	out                                  io.Writer
	make                                 promauto.Factory
	runs, actions, misses, heals, tokens *prometheus.CounterVec
	cost                                 prometheus.Counter
	runTime, actionTime                  *prometheus.HistogramVec
}

// New returns a Watch that logs as json or as text.
func New(log io.Writer, format, node string) (*Watch, error) {
	handler := func(least slog.Level) slog.Handler {
		if format == "text" {
			return slog.NewTextHandler(log, &slog.HandlerOptions{Level: least})
		}
		return slog.NewJSONHandler(log, &slog.HandlerOptions{Level: least}).WithAttrs([]slog.Attr{slog.String("node", node)})
	}
	if format != "text" && format != "json" {
		return nil, fmt.Errorf("ROTE_LOG is %q; it must be json or text", format)
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	w := &Watch{
		Handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}), out: log, make: promauto.With(registry),
		Log: slog.New(handler(slog.LevelInfo)), Quiet: slog.New(handler(slog.LevelWarn)),
	}
	w.runs = w.counter("rote_runs_total", "Runs that have ended.", "cache", "status")
	w.actions = w.counter("rote_actions_total", "Calls of act, observe and extract.", "method", "cache")
	w.misses = w.counter("rote_misses_total", "Runs and actions that the cache did not serve.", "of", "reason")
	w.heals = w.counter("rote_heals_total", "Steps that were repaired or healed, and scripts that were healed.", "of", "cure")
	w.tokens = w.counter("rote_tokens_total", "Tokens that models have read and written.", "direction")
	w.Interrupted = w.counter("rote_interrupted_tasks_total", "Tasks whose node ended while it had them.", "outcome")
	w.cost = w.counter("rote_model_cost_usd_total", "What models with a known price have cost.").WithLabelValues()
	w.runTime = w.histogram("rote_run_duration_seconds", "From a run's start to its end.")
	w.actionTime = w.histogram("rote_action_duration_seconds", "From an action's start to its end.")
	// A rate needs a zero to start from.
	for _, outcome := range []string{run.Hit, run.Miss, run.Healed, run.Disabled} {
		w.runs.WithLabelValues(outcome, "ok")
		w.runs.WithLabelValues(outcome, "failed")
		w.runTime.WithLabelValues(outcome)
	}
	w.misses.WithLabelValues("run", "no_script")
	w.heals.WithLabelValues("script", "heal")
	w.spend(0, 0, nil)
	return w, nil
}

func (w *Watch) counter(name, help string, labels ...string) *prometheus.CounterVec {
	return w.make.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
}

func (w *Watch) histogram(name, help string) *prometheus.HistogramVec {
	buckets := []float64{.01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 180, 600}
	return w.make.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, []string{"cache"})
}

// Gauge adds one that is read whenever the metrics are.
func (w *Watch) Gauge(name, help string, read func() float64) {
	w.make.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read)
}

// Info logs a line of progress.
func (w *Watch) Info(line string) { w.Log.Info(line) }

// Warn logs a warning.
func (w *Watch) Warn(line string) { w.Log.Warn(line) }

// Aside prints a line that is for a person, and is no entry of the log.
func (w *Watch) Aside(line string) { _, _ = fmt.Fprintln(w.out, line) }

// RunBegan logs the start of a run.
func (w *Watch) RunBegan(id string, request engine.Request, script string) {
	w.Log.Info("run began", "run", id, "session", request.SessionID, "project", request.Project, "script", script)
}

// RunEnded logs and counts the end of a run. Its record has no value or secret.
func (w *Watch) RunEnded(id string, request engine.Request, outcome store.Outcome, took time.Duration) {
	served, level := cmp.Or(outcome.Cache, run.Disabled), slog.LevelInfo
	facts := []any{
		"run", id, "session", request.SessionID, "project", request.Project, "status", outcome.Status, "cache", served, "durationMs", took.Milliseconds(),
		"inputTokens", outcome.InputTokens, "outputTokens", outcome.OutputTokens,
	}
	if outcome.Error != "" {
		level, facts = slog.LevelWarn, append(facts, "error", outcome.Error)
	}
	w.Log.Log(context.Background(), level, "run ended", facts...)
	w.runs.WithLabelValues(served, outcome.Status).Inc()
	w.runTime.WithLabelValues(served).Observe(took.Seconds())
	w.spend(outcome.InputTokens, outcome.OutputTokens, outcome.Cost)
	switch served {
	case run.Miss:
		w.misses.WithLabelValues("run", "no_script").Inc()
	case run.Hit:
		if outcome.Status != "ok" {
			w.misses.WithLabelValues("run", "script_failed").Inc()
		}
	case run.Healed:
		w.misses.WithLabelValues("run", "script_broken").Inc()
		if outcome.Status == "ok" {
			w.heals.WithLabelValues("script", "heal").Inc()
		}
	}
	for _, step := range outcome.Steps {
		if cure, ok := map[string]string{script.Repaired: "repair", script.Healed: "heal"}[step.Outcome]; ok {
			w.heals.WithLabelValues("step", cure).Inc()
		}
	}
}

// Acted counts an action, unless it was refused before the cache saw it.
func (w *Watch) Acted(method string, outcome cache.Outcome, took time.Duration) {
	if outcome.Cache.Status == "" {
		return
	}
	w.actions.WithLabelValues(method, outcome.Cache.Status).Inc()
	w.actionTime.WithLabelValues(outcome.Cache.Status).Observe(took.Seconds())
	if w.spend(outcome.Usage.InputTokens, outcome.Usage.OutputTokens, outcome.Usage.Cost); outcome.Cause != "" {
		w.misses.WithLabelValues(method, outcome.Cause).Inc()
	}
}

func (w *Watch) spend(input, output int, cost *float64) {
	w.tokens.WithLabelValues("input").Add(float64(max(input, 0)))
	w.tokens.WithLabelValues("output").Add(float64(max(output, 0)))
	if cost != nil {
		w.cost.Add(max(*cost, 0))
	}
}
