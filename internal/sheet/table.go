package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rote/rote/internal/words"
)

const (
	// headerWithin is the number of lines among which the header is looked for.
	headerWithin = 50
	// headerLines is how many lines a header with wrapped cells may have.
	headerLines = 8
	separators  = ",;\t|"
)

// header is the first row that has every column.
type header struct {
	names     []string
	separator rune
	places    []int
	fault     error
}

func newCSV(from io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(from)
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}

// split returns the cells of a text that is one row, or nil. A quote inside a cell, as in 27" screen, is the cell's own.
func split(text string, separator rune) []string {
	rows, err := newCSV(strings.NewReader(text+"\n"), separator).ReadAll()
	if errors.Is(err, csv.ErrBareQuote) {
		lenient := newCSV(strings.NewReader(text+"\n"), separator)
		lenient.LazyQuotes = true
		if rows, err = lenient.ReadAll(); len(rows) == 1 && strings.HasSuffix(rows[0][len(rows[0])-1], "\n") {
			return nil // A quote is still open.
		}
	}
	if err != nil || len(rows) != 1 {
		return nil
	}
	return trimmed(rows[0])
}

func trimmed(cells []string) []string {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}

// asHeader reads a text by the separator that gives it every column and the most cells, or returns nil.
func asHeader(text string, columns []string) (best *header) {
	for _, separator := range separators {
		h := &header{names: split(text, separator), separator: separator}
		if h.places, h.fault = locate(h.names, columns); h.places != nil && (best == nil || len(h.names) > len(best.names)) {
			best = h
		}
	}
	return best
}

// findHeader reads on from the first line to the end of the header.
func findHeader(source *lines, line string, columns []string) (*header, error) {
	var seen []string
	var err error
	for ; err == nil && source.number <= headerWithin; line, err = source.next() {
		seen = append(seen, line)
		for first := len(seen) - 1; first >= max(0, len(seen)-headerLines); first-- {
			// A line that closes an open quote is only the end of a row.
			text := strings.Join(seen[first:], "\n")
			if h := asHeader(text, columns); h != nil && (strings.Count(text, `"`)%2 == 0 || !opensQuote(seen[:first])) {
				return h, nil
			}
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return nil, noHeader(seen, columns)
}

func opensQuote(lines []string) bool { return strings.Count(strings.Join(lines, ""), `"`)%2 == 1 }

// noHeader names the line that comes nearest to being the header.
func noHeader(seen, columns []string) error {
	if strings.HasPrefix(strings.TrimSpace(seen[0]), "[") {
		return errors.New("it looks like a JSON array; give JSON Lines, with one object on each line")
	}
	var nearest []string
	absent := columns
	for _, line := range seen {
		for _, separator := range separators {
			names := split(line, separator)
			lacks := slices.DeleteFunc(slices.Clone(columns), func(column string) bool {
				return slices.ContainsFunc(names, func(name string) bool { return Fold(name) == Fold(column) })
			})
			if len(lacks) > 0 && (len(lacks) < len(absent) || len(lacks) == len(absent) && min(filled(names), 2) > min(filled(nearest), 2)) {
				nearest, absent = names, lacks
			}
		}
	}
	return fmt.Errorf("no header in the first %d lines has the column %q; the nearest has %s",
		headerWithin, absent[0], words.Shorten(fmt.Sprintf("%q", nearest), 300))
}

// table is CSV or TSV.
type table struct {
	*header
	columns []string
	source  *lines
	reader  *csv.Reader
	line    int  // of the header
	begun   bool // a row has been given
}

func openTable(source *lines, line string, columns []string) (Reader, error) {
	h, err := findHeader(source, line, columns)
	if err != nil {
		return nil, err
	} else if h.fault != nil {
		return nil, fmt.Errorf("line %d, the header: %w", source.number, h.fault)
	}
	return (&table{header: h, columns: columns, source: source, line: source.number, reader: newCSV(source, h.separator)}).next, nil
}

func (t *table) next() (Row, error) {
	lineAbove := t.source.number
	for {
		t.source.row.Reset()
		cells, err := t.reader.Read()
		text, line := strings.TrimSuffix(t.source.row.String(), "\n"), t.source.rowStart()
		if errors.Is(err, csv.ErrBareQuote) && split(text, t.separator) != nil {
			cells, err = split(text, t.separator), nil
		}
		if _, malformed := errors.AsType[*csv.ParseError](err); malformed {
			return Row{}, fmt.Errorf(`line %d: a quoted cell is not closed, or has text after it; write a quote inside one as ""`, line)
		} else if err != nil {
			return Row{}, err
		}
		if rival := t.rival(text, line); rival != nil {
			if t.begun || filled(rival.names) == filled(t.names) && !slices.Equal(rival.places, t.places) {
				return Row{}, fmt.Errorf("lines %d and %d both have the column %q, and either may be the header; "+
					"remove what stands above the header, or give the column another name", t.line, line, t.columns[0])
			}
			t.header, t.line, t.reader = rival, line, newCSV(t.source, rival.separator)
			continue
		}
		cells = trimmed(cells)
		if filled(cells) == 0 {
			continue
		}
		if filled(cells) > 1 && t.repeats(cells) { // Joined files repeat theirs.
			lineAbove = t.source.number
			continue
		}
		row := Row{Line: line, Values: make([]string, len(t.columns)), Cells: cells, Names: t.names, Places: t.places}
		row.AfterBlankLine = t.begun && line > lineAbove+1
		if !strings.HasSuffix(text, `"`) {
			row.End = t.source.end
		}
		row.Fault, t.begun = t.pick(cells, row.Values), true
		return row, nil
	}
}

// rival returns a row as a header, if what was taken for the header may have been a title with a column's name.
func (t *table) rival(text string, line int) *header {
	if line > headerWithin {
		return nil
	}
	h := asHeader(text, t.columns)
	if h == nil || h.fault != nil || filled(h.names) < filled(t.names) || t.begun && filled(h.names) == filled(t.names) {
		return nil
	}
	return h
}

func (t *table) repeats(cells []string) bool {
	return slices.EqualFunc(cells, t.names, func(cell, name string) bool { return Fold(cell) == Fold(name) })
}

func (t *table) pick(cells, values []string) (fault error) {
	for i, place := range t.places {
		if place >= len(cells) {
			fault = fmt.Errorf("it ends before the column %q", t.columns[i])
			continue
		}
		values[i] = cells[place]
	}
	switch {
	case len(cells) > len(t.names) && filled(cells[len(t.names):]) > 0:
		return fmt.Errorf("it has %d cells, and the header has %d; put quotes around a value with %q in it", len(cells), len(t.names), t.separator)
	case fault != nil:
		return fault
	case t.repeats(cells):
		return errors.New("it repeats the header")
	case filled(values) == 0:
		return errNoValue
	}
	return nil
}
