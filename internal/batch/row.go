package batch

import (
	"time"

	"github.com/rote/rote/internal/sheet"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/words"
	"github.com/rote/rote/internal/writes"
)

// cellDigestLength is short enough that many values share a digest, so that none can be found from it.
const cellDigestLength = 4

// row is a row of the input that is not blank.
type row struct {
	sheet.Row
	number int    // from 1
	digest string // of its values and those of all rows before it

	// identity is the same for all rows with these values, however their sheets were saved. copy tells it from this
	// sheet's other rows with that identity, from 1.
	identity string
	copy     int
	// doubt says why the row does not look like data, or is "". Such a row must not write.
	doubt string
}

// own returns the digest of its values alone, exactly as they are written.
func (r row) own() string { return words.Digest(r.Values...) }

func identityOf(values []string) string {
	canonical := make([]string, len(values))
	for i, value := range values {
		canonical[i] = sheet.Canonical(value)
	}
	return words.Digest(canonical...)
}

func (r row) cellDigests() (digests []string) {
	for _, value := range r.Values {
		digests = append(digests, words.Digest(sheet.Canonical(value))[:cellDigestLength])
	}
	return digests
}

// record returns what is kept of the row, if it goes like this.
func (r row) record(ok bool, write writes.Fate) store.RowRecord {
	return store.RowRecord{
		Row:    r.number,
		Digest: r.identity,
		Exact:  r.own(),
		Copy:   r.copy,
		Cells:  r.cellDigests(),
		OK:     ok,
		Write:  string(write),
		Time:   time.Now().UnixNano(),
	}
}

// contents counts a sheet's rows by their identity.
type contents map[string]int

func (c contents) size() (rows int) {
	for _, count := range c {
		rows += count
	}
	return rows
}
