package batch

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rote/rote/internal/sheet"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/template"
	"github.com/rote/rote/internal/words"
)

// row is a row of the input that is not blank.
type row struct {
	sheet.Row
	number int    // from 1
	digest string // of its values and those of all rows before it
}

// own returns the digest of its values alone.
func (r row) own() string { return words.Digest(r.Values...) }

// input is a file, which can be read again, or a stream.
type input struct {
	file    *os.File
	label   string
	columns []string
	start   int64 // where a file's rows begin; -1 for a stream
	total   int   // of a file's rows
	// first and path are digests of its first row and of a file's path.
	first, path string

	read  sheet.Reader
	last  row
	ahead []row // read, and not yet taken
}

// columnsOf returns the columns that a task names, each once.
func columnsOf(task template.Task) (columns []string) {
	for _, param := range task.Params {
		param = strings.TrimSpace(param)
		if param != "" && placeOf(columns, param) < 0 {
			columns = append(columns, param)
		}
	}
	return columns
}

func placeOf(columns []string, param string) int {
	return slices.Index(columns, strings.TrimSpace(param))
}

// openInput reads a file through, so that no row runs if the rest cannot be read. "-" is standard input.
func openInput(path string, columns []string) (in *input, err error) {
	in = &input{file: os.Stdin, label: "standard input", columns: columns, start: -1}
	if path != "-" {
		if in.file, err = os.Open(path); err != nil {
			return nil, err
		}
		in.label = path
	}
	if info, err := in.file.Stat(); err == nil && info.Mode().IsRegular() {
		in.start, _ = in.file.Seek(0, io.SeekCurrent)
	}
	for err = in.rewind(); err == nil && in.start >= 0; {
		_, err = in.next()
	}
	if errors.Is(err, io.EOF) {
		in.total = in.last.number
		err = in.rewind()
	}
	if err == nil {
		err = in.identify(path)
	}
	if err != nil {
		_ = in.file.Close()
		return nil, err
	}
	return in, nil
}

func (in *input) identify(path string) (err error) {
	if path != "-" && in.start >= 0 {
		if path, err = filepath.Abs(path); err == nil {
			path, err = filepath.EvalSymlinks(path)
		}
		in.path = words.Digest(path)
		if err != nil {
			return err
		}
	}
	if err = in.readAhead(); errors.Is(err, io.EOF) {
		return nil
	}
	in.first = in.last.digest
	return err
}

// has reports whether a file has a row whose own digest is this one.
func (in *input) has(digest string) (bool, error) {
	for {
		switch r, err := in.next(); {
		case errors.Is(err, io.EOF):
			return false, in.rewind()
		case err != nil:
			return false, err
		case r.own() == digest:
			return true, in.rewind()
		}
	}
}

func (in *input) rewind() (err error) {
	in.last, in.ahead = (row{}), nil
	if in.start >= 0 {
		_, err = in.file.Seek(in.start, io.SeekStart)
	}
	if err == nil {
		in.read, err = sheet.Open(in.file, in.columns)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", in.label, err)
	}
	return nil
}

func (in *input) readAhead() error {
	next, err := in.read()
	if err != nil {
		return fmt.Errorf("%s: %w", in.label, err)
	}
	in.last = row{next, in.last.number + 1, words.Digest(append([]string{in.last.digest}, next.Values...)...)}
	in.ahead = append(in.ahead, in.last)
	return nil
}

func (in *input) next() (row, error) {
	if len(in.ahead) == 0 {
		if err := in.readAhead(); err != nil {
			return row{}, err
		}
	}
	first := in.ahead[0]
	in.ahead = in.ahead[1:]
	return first, nil
}

var errChanged = errors.New("the input is not what it was")

// skipDone skips the rows that are in the output. It fails with errChanged unless those, and all up to the last row that
// may have written, are as they were.
func (in *input) skipDone(kept *store.Batch) error {
	last, digest := kept.Rows, kept.Digest
	for number, mark := range kept.Marks {
		if number > last {
			last, digest = number, mark.Digest
		}
	}
	for {
		in.ahead = slices.DeleteFunc(in.ahead, func(r row) bool { return r.number <= kept.Rows })
		if last == 0 || in.last.number == last && in.last.digest == digest {
			return nil
		}
		if err := in.readAhead(); errors.Is(err, io.EOF) || in.last.number > last {
			return fmt.Errorf("%w in its first %d rows", errChanged, last)
		} else if err != nil {
			return err
		}
	}
}
