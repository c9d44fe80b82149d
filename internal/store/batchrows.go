package store

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
)

// recordsFile has a line of JSON for each RowRecord of a batch.
const recordsFile = "rows"

// RowRecord says how a row of a batch has gone. It knows the row by digests, wherever that stands in a sheet.
type RowRecord struct {
	Row    int      // its number when it ran
	Digest string   // of its values, in a form that stays when the sheet is saved again
	Exact  string   // the digest of its values as they were written
	Copy   int      // tells it from the other rows with that Digest, from 1
	Cells  []string // a short digest of each value, by which a corrected row is known again
	OK     bool
	Write  string // what has become of its writes, as a result has it
	Time   int64  // in Unix nanoseconds
}

// parseRecords skips a line that a crash has cut short. If its row has written, that still has its mark.
func parseRecords(content []byte) (records []RowRecord) {
	for line := range bytes.Lines(content) {
		var record RowRecord
		if json.Unmarshal(line, &record) == nil {
			records = append(records, record)
		}
	}
	return records
}

// encodeRecords begins each line with its line end, so that none is joined to one that was cut short.
func encodeRecords(records ...RowRecord) (content []byte) {
	for _, record := range records {
		line, _ := json.Marshal(record) // Texts and numbers always encode.
		content = append(append(content, '\n'), line...)
	}
	return content
}

// AddRecord keeps a row's record, and must follow a Save. Unless it is durable, it survives the process and not a power cut.
func (b *Batch) AddRecord(record RowRecord, durable bool) (err error) {
	if b.records == nil {
		if b.records, err = os.OpenFile(filepath.Join(string(b.folder), recordsFile), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600); err != nil {
			return err
		}
	}
	_, err = b.records.Write(encodeRecords(record))
	if err == nil && durable {
		err = b.records.Sync()
	}
	return err
}

// ReplaceRecords keeps these records in place of all others, and returns once they are on disk.
func (b *Batch) ReplaceRecords(records []RowRecord) error {
	b.closeFiles()
	b.Records = records
	return b.folder.Write(recordsFile, bytes.NewReader(encodeRecords(records...)))
}
