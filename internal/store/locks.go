package store

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rote/rote/internal/proc"
)

// locks are shared by all processes of a store, and fall free when their holder dies.
type locks interface {
	// lock waits for the lock with this name.
	lock(ctx context.Context, name string) (unlock func(), err error)
	// free returns those of the named locks that no one holds.
	free(ctx context.Context, names []string) ([]string, error)
	close()
}

// Lock waits until no other process or goroutine has the lock of this name. The name must be valid for a file.
func (s *Store) Lock(ctx context.Context, name string) (unlock func(), err error) {
	return s.locks.lock(ctx, name)
}

// fileLocks are the operating system's locks on the files of a folder.
type fileLocks string

func (f fileLocks) lock(ctx context.Context, name string) (func(), error) {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return nil, markDiskFull(err)
	}
	file := filepath.Join(string(f), name)
	unlock, err := proc.Lock(ctx, file)
	if err != nil {
		return nil, markDiskFull(err)
	}
	return sync.OnceFunc(func() {
		_ = os.Remove(file) // One that stays is used again.
		unlock()
	}), nil
}

func (f fileLocks) free(ctx context.Context, names []string) (free []string, err error) {
	// With a context that has ended already, lock tries just once.
	held := errors.New("held")
	once, cancel := context.WithCancelCause(ctx)
	cancel(held)
	for _, name := range names {
		if unlock, err := f.lock(once, name); err == nil {
			free = append(free, name)
			unlock()
		} else if !errors.Is(err, held) {
			return nil, err
		}
	}
	return free, nil
}

func (fileLocks) close() {}

// heartbeat is how often a process shows PostgreSQL that it lives, or tries to reach it again.
const heartbeat = 500 * time.Millisecond

// advisoryLocks are PostgreSQL's advisory locks, all held on one connection. If that breaks, they are taken again on the
// next. Another process may get one first, so never rely on them alone to keep something from happening twice.
type advisoryLocks struct {
	config *pgx.ConnConfig
	db     *database
	local  net.Addr // of the first connection
	stop   func()

	turn chan struct{} // a lock for conn and held, for which a caller can give up waiting
	conn *pgx.Conn
	held map[string]bool // by this process; false until this connection has it
}

func openAdvisoryLocks(ctx context.Context, config *pgx.ConnConfig) (*advisoryLocks, error) {
	l := &advisoryLocks{config: config, turn: make(chan struct{}, 1), held: map[string]bool{}}
	if err := l.connect(ctx); err != nil {
		return nil, err
	}
	l.local = l.conn.PgConn().Conn().LocalAddr()
	life, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var beating sync.WaitGroup
	l.stop = func() { cancel(); beating.Wait() }
	beating.Go(func() {
		for life.Err() == nil {
			_ = l.with(life, func(ctx context.Context) error { return l.conn.Ping(ctx) }) // The next beat tries again.
			select {
			case <-time.After(heartbeat):
			case <-life.Done():
			}
		}
	})
	return l, nil
}

func (l *advisoryLocks) connect(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, l.config)
	if err != nil {
		return err
	}
	// So the locks of a machine that hangs or is cut off fall free too.
	if _, err := conn.Exec(ctx, postgresQueries["end_when_silent"]); err != nil {
		return errors.Join(err, conn.Close(ctx))
	}
	l.conn = conn
	for name := range l.held {
		l.held[name] = false
	}
	return nil
}

// with calls do with a connection. A caller who gives up does not break that, which would lose every lock.
func (l *advisoryLocks) with(ctx context.Context, do func(context.Context) error) (err error) {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), outageTime)
	defer cancel()
	if l.conn.IsClosed() {
		err = l.connect(ctx)
	}
	for name, has := range l.held {
		if err == nil && !has {
			l.held[name], err = l.try(ctx, name)
		}
	}
	if err != nil {
		return err
	}
	return do(ctx)
}

func (l *advisoryLocks) try(ctx context.Context, name string) (got bool, err error) {
	err = l.conn.QueryRow(ctx, postgresQueries["try_lock"], name).Scan(&got)
	return got, err
}

func (l *advisoryLocks) lock(ctx context.Context, name string) (func(), error) {
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		got := false
		if err := tryPostgres(ctx, func(ctx context.Context) error {
			return l.with(ctx, func(ctx context.Context) (err error) {
				if _, ours := l.held[name]; !ours { // PostgreSQL would give a connection its own lock again.
					if got, err = l.try(ctx, name); got {
						l.held[name] = true
					}
				}
				return err
			})
		}); got {
			return sync.OnceFunc(func() { l.unlock(name) }), nil
		} else if err != nil && ctx.Err() == nil {
			return nil, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

func (l *advisoryLocks) unlock(name string) {
	l.turn <- struct{}{}
	defer func() { <-l.turn }()
	has := l.held[name]
	delete(l.held, name)
	if !has {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), outageTime)
	defer cancel()
	if _, err := l.conn.Exec(ctx, postgresQueries["unlock"], name); err != nil {
		_ = l.conn.Close(ctx) // That frees it too.
	}
}

func (l *advisoryLocks) free(ctx context.Context, names []string) ([]string, error) {
	return collect(ctx, l.db, column[string], "free_locks", jsonArray(names))
}

func (l *advisoryLocks) close() {
	l.stop()
	l.turn <- struct{}{}
	defer func() { <-l.turn }()
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = l.conn.Close(ctx) // It is closed whatever the answer.
}
