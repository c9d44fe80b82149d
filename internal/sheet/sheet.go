// Package sheet reads rows of CSV, TSV and JSON Lines as people and spreadsheets save them, and writes cells that stay text.
package sheet

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

// Row has a value for each column that was asked for.
type Row struct {
	Line   int
	Values []string
	Fault  error // why this row alone cannot be used
}

// Reader returns the next row that is not blank, or io.EOF. After any other error, where rows begin is unknown.
type Reader func() (Row, error)

// Open reads as far as it must to know the format, and where these columns are.
func Open(from io.Reader, columns []string) (Reader, error) {
	source := newLines(from)
	line, err := source.next()
	for err == nil && isBlank(line) {
		line, err = source.next()
	}
	switch {
	case errors.Is(err, io.EOF):
		return nil, errors.New("it is empty")
	case err != nil:
		return nil, err
	case !strings.HasPrefix(strings.TrimSpace(line), "{"):
		return openTable(source, line, columns)
	case !json.Valid([]byte(line)):
		return nil, fmt.Errorf("line %d is not a whole JSON object; JSON Lines has one on each line", source.number)
	}
	return func() (_ Row, err error) {
		for isBlank(line) {
			if line, err = source.next(); err != nil {
				return Row{}, err
			}
		}
		row := Row{Line: source.number, Values: make([]string, len(columns))}
		row.Fault, line = readObject(line, columns, row.Values), ""
		return row, nil
	}, nil
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// readObject gives a number or any other value as it is written, and null as nothing.
func readObject(line string, columns, values []string) error {
	decoded, err := schema.Decode([]byte(line))
	object, isObject := decoded.(schema.Object)
	if err != nil || !isObject {
		return errors.New("it is not a JSON object")
	}
	var keys []string
	for _, member := range object {
		keys = append(keys, member.Key)
	}
	places, err := locate(keys, columns)
	for i, place := range places {
		switch value := object[place].Value.(type) {
		case nil:
		case string:
			values[i] = value
		default:
			values[i] = string(schema.Encode(value))
		}
	}
	if err == nil && filled(values) == 0 {
		return errNoValue
	}
	return err
}

var errNoValue = errors.New("it has no value in any column of the task")

// Fold returns the form in which two names of a column are one: "First Name", "first_name".
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' {
			return -1
		}
		return r
	}, norm.NFC.String(words.Fold(name)))
}

// absentError names a column that is not there.
type absentError struct{ column string }

func (e *absentError) Error() string { return fmt.Sprintf("it has no column %q", e.column) }

// locate returns where each column stands among some names. Of names that fold alike, the exact one is meant.
func locate(names, columns []string) (places []int, err error) {
	for _, column := range columns {
		var alike, exact []int
		for i, name := range names {
			if Fold(name) == Fold(column) {
				alike = append(alike, i)
			}
			if name == strings.TrimSpace(column) {
				exact = append(exact, i)
			}
		}
		switch {
		case len(alike) == 0:
			return nil, &absentError{column}
		case len(exact) == 1:
			alike = exact
		case len(alike) > 1:
			err = fmt.Errorf("it has the column %q %d times; rename all but one", column, len(alike))
		}
		places = append(places, alike[0])
	}
	return places, err
}

func filled(cells []string) int {
	return len(slices.DeleteFunc(slices.Clone(cells), isBlank))
}
