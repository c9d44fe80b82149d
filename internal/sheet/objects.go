package sheet

import (
	"errors"
	"slices"

	"github.com/rote/rote/internal/schema"
)

// maxKeys bounds the keys that count as columns, since each line may have new ones.
const maxKeys = 256

// objects is JSON Lines.
type objects struct {
	source  *lines
	columns []string
	line    string   // read, and not yet given
	keys    []string // of all lines so far, in the order in which they came first
}

func (o *objects) next() (_ Row, err error) {
	lineAbove := o.source.number
	for isBlank(o.line) {
		if o.line, err = o.source.next(); err != nil {
			return Row{}, err
		}
	}
	row := Row{Line: o.source.number, Values: make([]string, len(o.columns)), AfterBlankLine: o.source.number > lineAbove+1}
	row.Fault = o.fill(&row)
	o.line = ""
	return row, nil
}

// fill reads the line into a row.
func (o *objects) fill(row *Row) error {
	decoded, err := schema.Decode([]byte(o.line))
	object, isObject := decoded.(schema.Object)
	if err != nil || !isObject {
		return errors.New("it is not a JSON object")
	}
	var keys []string
	for _, member := range object {
		keys = append(keys, member.Key)
		if len(o.keys) < maxKeys && !slices.Contains(o.keys, member.Key) {
			o.keys = append(o.keys, member.Key)
		}
	}
	row.Names = slices.Clip(o.keys)
	row.Cells = make([]string, len(o.keys))
	for _, member := range object {
		if place := slices.Index(o.keys, member.Key); place >= 0 {
			row.Cells[place] = cellOf(member.Value)
		}
	}
	places, err := locate(keys, o.columns)
	for i, place := range places {
		row.Values[i] = cellOf(object[place].Value)
		row.Places = append(row.Places, slices.Index(o.keys, keys[place]))
	}
	if err == nil && filled(row.Values) == 0 {
		return errNoValue
	}
	return err
}

// cellOf gives a number or any other value as it is written, and null as nothing.
func cellOf(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	}
	return string(schema.Encode(value))
}
