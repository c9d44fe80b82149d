// Package queue has River hand the waiting sessions of a shared store to the nodes that have room. A job only names a
// session, and the store says whose that is. So a job that is given twice does no harm, and one that is lost is added again.
package queue

import (
	"context"
	_ "embed"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/rote/rote/internal/store"
)

//go:embed stranded.sql
var strandedQuery string

// Take runs a waiting session in a slot that has been taken for it, and which it must free. It returns a channel that is
// closed when the task has ended, or nil if it does not run it.
type Take func(ctx context.Context, session string) <-chan struct{}

// Queue is one node's end of it.
type Queue struct {
	river.WorkerDefaults[job]
	client   *river.Client[pgx.Tx]
	pool     *pgxpool.Pool
	slots    chan struct{}
	take     Take
	stopping chan struct{}
	stop     func()
	stranded []string // at the last look

	mu                sync.Mutex
	working, standIns int
}

type job struct {
	Session string `json:"session"`
}

func (job) Kind() string { return "session" }

// Open brings River's tables up to date. No job comes before Start.
func Open(ctx context.Context, s *store.Store, slots chan struct{}, take Take, log *slog.Logger) (*Queue, error) {
	q := &Queue{pool: s.Pool(), slots: slots, take: take, stopping: make(chan struct{})}
	driver := riverpgxv5.New(q.pool)
	unlock, err := s.Lock(ctx, "migrations")
	if err != nil {
		return nil, err
	}
	defer unlock()
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: log})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	if err != nil {
		return nil, fmt.Errorf("migrate the queue: %w", err)
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, q)
	q.client, err = river.NewClient(driver, &river.Config{
		ID: s.Node(), Logger: log, Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: min(cap(slots), river.QueueNumWorkersMax)}},
		FetchCooldown: 5 * time.Millisecond, FetchPollInterval: 500 * time.Millisecond,
		// The timeout ends only the job, and lets River clear away those of dead nodes. The task has its own limits.
		JobTimeout: time.Hour, MaxAttempts: 1, CompletedJobRetentionPeriod: time.Minute, DiscardedJobRetentionPeriod: time.Hour,
	})
	q.stop = sync.OnceFunc(func() {
		close(q.stopping)
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		_ = q.client.Stop(ctx) // Without the database it cannot say which jobs are done, and need not.
	})
	return q, err
}

// Start lets jobs come.
func (q *Queue) Start(ctx context.Context) error { return q.client.Start(context.WithoutCancel(ctx)) }

// Stop takes no more jobs. The tasks that have begun go on, and Add still works.
func (q *Queue) Stop() { q.stop() }

// Add gives a waiting session a job. One that has waited before goes ahead of new ones.
func (q *Queue) Add(ctx context.Context, session string, again bool) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	_, err := q.client.Insert(ctx, job{session}, &river.InsertOpts{Priority: map[bool]int{true: 1, false: 2}[again]})
	return err
}

// Mend adds the sessions that have waited with no job both now and at its last call: their node died as it added or
// fetched that, or the database was away.
func (q *Queue) Mend(ctx context.Context) error {
	before := q.stranded
	rows, _ := q.pool.Query(ctx, strandedQuery) // The rows have its error.
	var err error
	q.stranded, err = pgx.CollectRows(rows, pgx.RowTo[string])
	for _, session := range q.stranded {
		if err == nil && slices.Contains(before, session) {
			err = q.Add(ctx, session, true)
		}
	}
	return err
}

// Work is River's call for a job. River has as many workers as the node has slots.
func (q *Queue) Work(ctx context.Context, given *river.Job[job]) error {
	select {
	case <-q.stopping:
		return q.Add(ctx, given.Args.Session, true)
	default:
	}
	if !q.takeSlot() {
		err := q.Add(ctx, given.Args.Session, true)
		q.standIn(ctx)
		return err
	}
	if done := q.take(ctx, given.Args.Session); done != nil {
		select {
		case <-done:
		case <-q.stopping:
		case <-ctx.Done():
		}
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.working--
	return nil
}

func (q *Queue) takeSlot() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	select {
	case q.slots <- struct{}{}:
		q.working++
		return true
	default:
		q.standIns++
		return false
	}
}

// standIn keeps a worker busy for as long as a slot is held by something that is no job, such as a lent browser. So
// River stops fetching for a node that is full.
func (q *Queue) standIn(ctx context.Context) {
	for needed := true; needed; {
		select {
		case <-time.After(50 * time.Millisecond):
		case <-q.stopping:
			return
		case <-ctx.Done():
		}
		q.mu.Lock()
		if needed = ctx.Err() == nil && q.standIns <= len(q.slots)-q.working; !needed {
			q.standIns--
		}
		q.mu.Unlock()
	}
}
