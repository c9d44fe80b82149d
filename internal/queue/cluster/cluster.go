// Package cluster uses River to hand the waiting sessions of a shared store to the nodes that have a free slot.
//
// A River job only names a session, and the store says which node holds that. So a job that is delivered twice does no
// harm, and one that is lost can be added again.
package cluster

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

// River's priorities, of which the lowest goes first.
const (
	priorityRequeued = 1
	priorityNew      = 2
)

// Handler runs a waiting session in a slot that has been taken for it, and must free that slot. It returns a channel that
// is closed when the task has ended, or nil if it does not run the task.
type Handler func(ctx context.Context, session string) <-chan struct{}

// Dispatcher is one node's River client. It has as many workers as the node has slots.
type Dispatcher struct {
	river.WorkerDefaults[job]
	client   *river.Client[pgx.Tx]
	pool     *pgxpool.Pool
	slots    chan struct{}
	handle   Handler
	stopping chan struct{}
	stop     func()
	stranded []string // as RequeueStranded last found them

	mu      sync.Mutex
	working int // counts the workers that have a task in a slot
	parked  int // counts those that are parked
}

type job struct {
	Session string `json:"session"`
}

func (job) Kind() string { return "session" }

// Open brings River's tables up to date. No job is fetched before Start.
func Open(ctx context.Context, s *store.Store, slots chan struct{}, handle Handler, log *slog.Logger) (*Dispatcher, error) {
	d := &Dispatcher{pool: s.Pool(), slots: slots, handle: handle, stopping: make(chan struct{})}
	driver := riverpgxv5.New(d.pool)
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
	river.AddWorker(workers, d)
	d.client, err = river.NewClient(driver, &river.Config{
		ID: s.Node(), Logger: log, Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: min(cap(slots), river.QueueNumWorkersMax)}},
		FetchCooldown: 5 * time.Millisecond, FetchPollInterval: 500 * time.Millisecond,
		// The timeout ends only the job, and lets River clear away those of dead nodes. The task has its own limits.
		JobTimeout: time.Hour, MaxAttempts: 1, CompletedJobRetentionPeriod: time.Minute, DiscardedJobRetentionPeriod: time.Hour,
	})
	d.stop = sync.OnceFunc(func() {
		close(d.stopping)
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		_ = d.client.Stop(ctx) // Without the database it cannot say which jobs are done, and need not.
	})
	return d, err
}

// Start begins to fetch jobs.
func (d *Dispatcher) Start(ctx context.Context) error {
	return d.client.Start(context.WithoutCancel(ctx))
}

// Stop takes no more jobs. The tasks that have begun go on, and Add still works.
func (d *Dispatcher) Stop() { d.stop() }

// Add gives a waiting session a job. One that is requeued goes ahead of new ones.
func (d *Dispatcher) Add(ctx context.Context, session string, requeued bool) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	options := &river.InsertOpts{Priority: priorityNew}
	if requeued {
		options.Priority = priorityRequeued
	}
	_, err := d.client.Insert(ctx, job{session}, options)
	return err
}

// RequeueStranded adds a job for each session that is waiting without one, both now and at the last call. That happens if
// a node dies while it adds or fetches the job, or if the database is away.
func (d *Dispatcher) RequeueStranded(ctx context.Context) error {
	before := d.stranded
	rows, _ := d.pool.Query(ctx, strandedQuery) // The rows have its error.
	var err error
	d.stranded, err = pgx.CollectRows(rows, pgx.RowTo[string])
	for _, session := range d.stranded {
		if err == nil && slices.Contains(before, session) {
			err = d.Add(ctx, session, true)
		}
	}
	return err
}

// Work is called by River for each job. If this node cannot take the session, the session gets a new job.
func (d *Dispatcher) Work(ctx context.Context, given *river.Job[job]) error {
	select {
	case <-d.stopping:
		return d.Add(ctx, given.Args.Session, true)
	default:
	}
	if !d.takeSlot() {
		err := d.Add(ctx, given.Args.Session, true)
		d.park(ctx)
		return err
	}
	if done := d.handle(ctx, given.Args.Session); done != nil {
		select {
		case <-done:
		case <-d.stopping:
		case <-ctx.Done():
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.working--
	return nil
}

// takeSlot counts the worker as working if it gets a slot, and else as parked.
func (d *Dispatcher) takeSlot() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	select {
	case d.slots <- struct{}{}:
		d.working++
		return true
	default:
		d.parked++
		return false
	}
}

// park keeps a worker busy for as long as a slot is held by something that is not a job, such as a browser for CDP
// clients. Otherwise River would go on fetching jobs for a node that is full.
func (d *Dispatcher) park(ctx context.Context) {
	for needed := true; needed; {
		select {
		case <-time.After(50 * time.Millisecond):
		case <-d.stopping:
			return
		case <-ctx.Done():
		}
		d.mu.Lock()
		heldByOthers := len(d.slots) - d.working
		needed = ctx.Err() == nil && d.parked <= heldByOthers
		if !needed {
			d.parked--
		}
		d.mu.Unlock()
	}
}
