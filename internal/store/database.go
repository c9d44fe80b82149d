package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/pressly/goose/v3"
)

var (
	//go:embed migrations
	migrations embed.FS
	//go:embed sql
	queryFiles embed.FS
)

// queriesOf returns, by name, the queries that all databases share and those of one dialect. Each goes through translate.
func queriesOf(dialect string, translate func(string) string) map[string]string {
	named := map[string]string{}
	for _, name := range []string{"common", "backup", "views", dialect} {
		file, _ := queryFiles.ReadFile("sql/" + name + ".sql") // It is embedded.
		for _, part := range strings.Split(string(file), "-- name: ")[1:] {
			name, query, _ := strings.Cut(part, "\n")
			named[name] = translate(strings.TrimSpace(query))
		}
	}
	return named
}

// database runs named queries on SQLite or PostgreSQL.
type database struct {
	*sql.DB
	queries    map[string]string
	pool       *pgxpool.Pool // nil for SQLite
	statements sync.Map
}

// querier is a database or one of its transactions.
type querier interface {
	// rows calls read with a query's result. It may have to do so again.
	rows(ctx context.Context, read func(*sql.Rows) error, query string, arguments ...any) error
	// exec returns how many rows a query has changed.
	exec(ctx context.Context, query string, arguments ...any) (int64, error)
}

// try calls do, and retries if PostgreSQL is away for a moment. So every change must be safe to make twice.
func (db *database) try(ctx context.Context, do func(context.Context) error) error {
	if db.pool != nil {
		return tryPostgres(ctx, do)
	}
	return markDiskFull(do(ctx))
}

// values returns a query's arguments in the types that both databases take.
func (db *database) values(arguments []any) []any {
	values := make([]any, len(arguments))
	for i, argument := range arguments {
		values[i], _ = driver.DefaultParameterConverter.ConvertValue(argument) // The store has only types that it knows.
		switch value := values[i].(type) {
		case bool:
			values[i] = int64(0)
			if value {
				values[i] = int64(1)
			}
		case string:
			if db.pool != nil {
				values[i] = strings.ToValidUTF8(strings.ReplaceAll(value, "\x00", "\uFFFD"), "\uFFFD")
			}
		case []byte:
			if value == nil {
				values[i] = nil
			}
		}
	}
	return values
}

func (db *database) rows(ctx context.Context, read func(*sql.Rows) error, query string, arguments ...any) error {
	return db.try(ctx, func(ctx context.Context) error {
		if db.pool != nil { // pgx keeps its statements itself.
			rows, err := db.QueryContext(ctx, db.queries[query], db.values(arguments)...)
			return readAll(rows, err, read)
		}
		statement, err := db.statement(ctx, query)
		if err != nil {
			return err
		}
		rows, err := statement.QueryContext(ctx, db.values(arguments)...)
		return readAll(rows, err, read)
	})
}

// statement compiles each query once, which for most takes longer than running it.
func (db *database) statement(ctx context.Context, query string) (*sql.Stmt, error) {
	if known, ok := db.statements.Load(query); ok {
		return known.(*sql.Stmt), nil
	}
	statement, err := db.PrepareContext(ctx, db.queries[query])
	if err == nil {
		db.statements.Store(query, statement) // Closing the database closes them all.
	}
	return statement, err
}

func readAll(rows *sql.Rows, err error, read func(*sql.Rows) error) error {
	if err != nil {
		return err
	}
	defer rows.Close()
	if err := read(rows); err != nil {
		return err
	}
	return rows.Err()
}

func changed(result sql.Result, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (db *database) exec(ctx context.Context, query string, arguments ...any) (count int64, err error) {
	err = db.try(ctx, func(ctx context.Context) (err error) {
		count, err = changed(db.ExecContext(ctx, db.queries[query], db.values(arguments)...))
		return err
	})
	return count, err
}

// change is exec for a caller who needs no count.
func change(ctx context.Context, q querier, query string, arguments ...any) error {
	_, err := q.exec(ctx, query, arguments...)
	return err
}

// collect reads each row of a query into the fields that into names.
func collect[T any](ctx context.Context, q querier, into func(*T) []any, query string, arguments ...any) (all []T, err error) {
	err = q.rows(ctx, func(rows *sql.Rows) error {
		for all = []T{}; rows.Next(); {
			var one T
			if err := rows.Scan(into(&one)...); err != nil {
				return err
			}
			all = append(all, one)
		}
		return nil
	}, query, arguments...)
	return all, err
}

// only returns the first of the rows that collect has found, or ErrNotFound.
func only[T any](found []T, err error) (none T, _ error) {
	if len(found) == 0 {
		return none, cmp.Or(err, ErrNotFound)
	}
	return found[0], err
}

// column names the field for collect, for a query that has one column.
func column[T any](value *T) []any { return []any{value} }

// value returns the one value that a query gives, or ErrNotFound.
func value[T any](ctx context.Context, q querier, query string, arguments ...any) (T, error) {
	return only(collect(ctx, q, column[T], query, arguments...))
}

type transaction struct {
	*sql.Tx
	db *database
}

func (tx transaction) rows(ctx context.Context, read func(*sql.Rows) error, query string, arguments ...any) error {
	rows, err := tx.QueryContext(ctx, tx.db.queries[query], tx.db.values(arguments)...)
	return readAll(rows, err, read)
}

func (tx transaction) exec(ctx context.Context, query string, arguments ...any) (int64, error) {
	return changed(tx.ExecContext(ctx, tx.db.queries[query], tx.db.values(arguments)...))
}

// transact makes all of do's changes or none. No other transaction of the same subject runs meanwhile, in any process.
func (db *database) transact(ctx context.Context, subject string, do func(context.Context, transaction) error) error {
	return db.try(ctx, func(ctx context.Context) error { return db.transactOnce(ctx, subject, do) })
}

func (db *database) transactOnce(ctx context.Context, subject string, do func(context.Context, transaction) error) error {
	begun, err := db.BeginTx(ctx, nil) // SQLite has one writer at a time, whatever the subject.
	if err != nil {
		return err
	}
	defer func() { _ = begun.Rollback() }() // After a commit it does nothing.
	tx := transaction{begun, db}
	if db.pool != nil {
		err = change(ctx, tx, "lock_transaction", subject)
	}
	if err == nil {
		err = do(ctx, tx)
	}
	if err != nil {
		return err
	}
	return begun.Commit()
}

// migrate applies the migrations in the folder of this name. It leaves a database of a newer format as it is.
func (db *database) migrate(ctx context.Context, dialect goose.Dialect, name string) error {
	files, err := fs.Sub(migrations, "migrations/"+name)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db.DB, files)
	if err != nil {
		return err
	}
	current, latest, err := provider.GetVersions(ctx)
	switch {
	case err != nil || current == latest:
		return err
	case current > latest:
		return fmt.Errorf("its database has format %d, and this Rote knows only up to %d; %w", current, latest, errNewer)
	}
	_, err = provider.Up(ctx)
	return err
}

var errNewer = errors.New("use a newer Rote")

func (db *database) close() error {
	err := db.Close()
	if db.pool != nil {
		db.pool.Close()
	}
	return err
}
