package shortcut

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/rote/rote/internal/schema"
	"github.com/rote/rote/internal/words"
)

// orders marks each sorting of the list that leaves the value as it is. The page may have done any of these, so a
// reply in which one would matter cannot be read without it.
func (d *Data) orders(root record) map[string]bool {
	orders := map[string]bool{}
	every := Data{Listed: true, List: d.List, All: true}
	records, _ := every.records(root, nil)
	if !d.Listed || len(d.Where) > 0 || len(records) == 0 {
		return orders
	}
	for path := range records[0] {
		for direction, sign := range map[string]int{"up": 1, "down": -1} {
			by := func(a, b record) int { return sign * compare(a[path], b[path]) }
			if d.All && slices.IsSortedFunc(records, by) || !d.All && by(records[0], slices.MinFunc(records, by)) == 0 {
				orders[mark(path, direction)] = true
			}
		}
	}
	return orders
}

func compare(a, b any) int {
	x, xErr := json.Number(schema.Text(a)).Float64()
	y, yErr := json.Number(schema.Text(b)).Float64()
	if xErr == nil && yErr == nil {
		return cmp.Compare(x, y)
	}
	return cmp.Compare(words.Fold(schema.Text(a)), words.Fold(schema.Text(b)))
}
