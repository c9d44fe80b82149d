package batch

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/rote/rote/internal/engine"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/run"
)

// Meter shows a batch's progress: in one line of a terminal, and elsewhere in a line now and then. What is written to
// it appears above that. It is safe for concurrent use.
type Meter struct {
	to       io.Writer
	terminal bool

	mu                  sync.Mutex
	shown               bool // the terminal's last line is the meter's
	start               time.Time
	earlier, total      int
	rows                int
	hits, heals, failed int
	budget              *llm.Budget
	unpriced            bool
}

// NewMeter returns a meter that shows nothing of its own until a batch begins.
func NewMeter(to *os.File) *Meter {
	return &Meter{to: to, terminal: term.IsTerminal(int(to.Fd())) && os.Getenv("TERM") != "dumb"}
}

func (m *Meter) Write(text []byte) (int, error) {
	var count int
	var err error
	m.withoutLine(func() { count, err = m.to.Write(text) })
	return count, err
}

// withoutLine takes the meter's line off the terminal for something else to be printed.
func (m *Meter) withoutLine(print func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.shown {
		_, _ = io.WriteString(m.to, "\r\x1b[K")
	}
	m.shown = false
	print()
}

func (m *Meter) say(format string, arguments ...any) {
	_, _ = fmt.Fprintf(m, format+"\n", arguments...) // A batch does not fail for want of its progress.
}

// begin shows the meter until end is called. The total is 0 if it is unknown.
func (m *Meter) begin(earlier, failed, total int, budget *llm.Budget) (end func()) {
	m.withoutLine(func() {
		m.start = time.Now()
		m.earlier = earlier
		m.failed = failed
		m.total = total
		m.budget = budget
	})
	interval := 5 * time.Second
	if m.terminal {
		interval = 200 * time.Millisecond
	}
	ticker := time.NewTicker(interval)
	ended := make(chan struct{})
	var ticking sync.WaitGroup
	ticking.Go(func() {
		shownAt := -1
		for {
			select {
			case <-ticker.C:
				// A log gets no line that would only repeat the last one.
				if done := m.done(); m.terminal || done != shownAt {
					shownAt = done
					m.show(m.terminal)
				}
			case <-ended:
				m.show(false)
				return
			}
		}
	})
	return func() {
		ticker.Stop()
		close(ended)
		ticking.Wait()
	}
}

func (m *Meter) count(result engine.Result) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.rows++
	switch {
	case !result.OK:
		m.failed++
	case result.Cache == run.Hit:
		m.hits++
	case result.Cache == run.Healed:
		m.heals++
	}
	m.unpriced = m.unpriced || result.LLMCostUSD == nil
}

// done returns the number of rows that have been run or left out.
func (m *Meter) done() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.earlier + m.rows
}

// skip counts a row that is not run, and that may have failed before.
func (m *Meter) skip(failed bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.earlier++
	if failed {
		m.failed++
	}
}

func (m *Meter) show(inPlace bool) {
	m.withoutLine(func() {
		rows, cost := fmt.Sprint(m.earlier+m.rows), "cost unknown"
		if m.total > 0 {
			rows += fmt.Sprint("/", m.total)
		}
		if !m.unpriced {
			cost = "$" + strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%.4f", m.budget.Spent()), "0"), ".")
		}
		text := fmt.Sprintf("%s rows, %.1f a second, %d hits, %d heals, %d failed, %s", rows, float64(m.rows)/time.Since(m.start).Seconds(), m.hits, m.heals, m.failed, cost)
		m.shown = inPlace
		if !inPlace {
			text += "\n"
		}
		_, _ = io.WriteString(m.to, text)
	})
}
