package batch

import (
	"slices"
	"time"

	"github.com/rote/rote/internal/sheet"
)

// streamPatience is how long a look at a stream's next rows waits for them. Its writer may be waiting for a result.
const streamPatience = 2 * time.Second

// feed gives a sheet's rows in order, and lets its caller look at those to come.
type feed struct {
	read     sheet.Reader
	isStream bool

	ahead   []sheet.Row
	err     error        // which has ended the rows
	reading chan reading // a read of a stream that is under way, or nil
}

type reading struct {
	row sheet.Row
	err error
}

func (f *feed) next() (sheet.Row, error) {
	first := f.first()
	if first == nil {
		return sheet.Row{}, f.err
	}
	f.ahead = f.ahead[1:]
	return *first, nil
}

// first waits for the next row, and leaves it to be read. It returns nil if the rows have ended.
func (f *feed) first() *sheet.Row {
	if len(f.ahead) == 0 && !f.readOne(nil) {
		return nil
	}
	return &f.ahead[0]
}

// peek returns up to so many of the next rows, and leaves them to be read.
func (f *feed) peek(most int) []sheet.Row {
	timeout := time.After(streamPatience)
	for len(f.ahead) < most {
		if !f.readOne(timeout) {
			break
		}
	}
	return slices.Clone(f.ahead[:min(most, len(f.ahead))])
}

// readOne adds a row to those ahead. It reports false if the rows have ended, or a stream has none before the timeout.
func (f *feed) readOne(timeout <-chan time.Time) bool {
	if f.err != nil {
		return false
	}
	var got reading
	if !f.isStream {
		got.row, got.err = f.read()
		return f.take(got)
	}
	if f.reading == nil {
		f.reading = make(chan reading, 1)
		go func(result chan<- reading) {
			row, err := f.read()
			result <- reading{row, err}
		}(f.reading)
	}
	select {
	case got = <-f.reading:
		f.reading = nil
		return f.take(got)
	case <-timeout:
		return false
	}
}

func (f *feed) take(got reading) bool {
	f.err = got.err
	if got.err == nil {
		f.ahead = append(f.ahead, got.row)
	}
	return got.err == nil
}
