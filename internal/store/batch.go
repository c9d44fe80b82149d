package store

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/rote/rote/internal/proc"
)

const (
	batchFormat  = 1
	bookmarkFile = "bookmark"
	// bookmarkBytes is within one sector, so that a bookmark is written whole or not at all.
	bookmarkBytes = 512
)

// Batch is what is kept of a batch until it has ended, so that it can be resumed. One process has it at a time.
type Batch struct {
	Bookmark
	// Marks are as they were found, by row.
	Marks map[int]Mark

	folder Folder
	file   *os.File
	unlock func()
}

// Bookmark says how far a batch's output has come.
type Bookmark struct {
	Format       int
	Rows, Failed int
	Digest       string // of those rows' values
	Wrote        bool   // some of them have

	Output     string // names the file that it goes to, if it does
	CSV        bool
	Size, Next int64 // of that file after those rows, and of a line that may be in it after them, whole or in part
}

// Mark says that a row which is not yet in the output may have written.
type Mark struct {
	Digest string // of the values of all rows up to it
	Step   string
	Result json.RawMessage `json:",omitempty"` // once it has ended
}

// OpenBatch returns what is kept of the batch with this name, which may be nothing. The caller must Close it.
func (w *Workspace) OpenBatch(ctx context.Context, name string) (*Batch, error) {
	folder := filepath.Join(w.store.folder, "batches", w.id+"-"+name)
	if err := os.MkdirAll(filepath.Dir(folder), 0o700); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, time.Second, errors.New("another process is running this batch"))
	defer cancel()
	unlock, err := proc.Lock(ctx, folder+".lock")
	if err != nil {
		return nil, err
	}
	b := &Batch{Marks: map[int]Mark{}, folder: Folder(folder), unlock: unlock}
	if err := b.read(); err != nil {
		b.Close()
		return nil, fmt.Errorf("read how far the batch has come, in %s: %w", folder, err)
	}
	return b, nil
}

func (b *Batch) read() error {
	files, err := b.folder.Files("")
	for _, file := range files {
		var content []byte
		var mark Mark
		if err == nil {
			content, err = b.folder.Read(file.Name)
		}
		switch row, _ := strconv.Atoi(file.Name); {
		case err != nil || len(content) == 0:
		case file.Name == bookmarkFile:
			if err = json.Unmarshal(content, &b.Bookmark); b.Format > batchFormat {
				err = fmt.Errorf("it has format %d, and this Rote knows only up to %d; use a newer Rote", b.Format, batchFormat)
			}
		case row > 0:
			err = json.Unmarshal(content, &mark)
			b.Marks[row] = mark
		}
	}
	return err
}

// Save keeps the Bookmark. Unless it is durable, it survives the process and not a power cut.
func (b *Batch) Save(durable bool) (err error) {
	if b.file == nil {
		if err = os.MkdirAll(string(b.folder), 0o700); err == nil {
			b.file, err = os.OpenFile(filepath.Join(string(b.folder), bookmarkFile), os.O_CREATE|os.O_WRONLY, 0o600)
		}
	}
	b.Format = batchFormat
	content, _ := json.Marshal(b.Bookmark) // Texts and numbers always encode.
	if err == nil {
		_, err = b.file.WriteAt(fmt.Appendf(nil, "%-*s", bookmarkBytes, content), 0)
	}
	if err == nil && durable {
		err = b.file.Sync()
	}
	return err
}

// Mark returns once a row's mark is on disk. It is safe for concurrent use, and must follow a Save.
func (b *Batch) Mark(row int, mark Mark) error {
	var content bytes.Buffer
	encoder := json.NewEncoder(&content)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(mark); err != nil {
		return err
	}
	return b.folder.Write(strconv.Itoa(row), &content)
}

// Unmark forgets a row that a durable Bookmark has passed.
func (b *Batch) Unmark(row int) error {
	if err := b.folder.Remove(strconv.Itoa(row)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Forget deletes all that is kept.
func (b *Batch) Forget() error {
	if b.file != nil {
		_ = b.file.Close()
	}
	b.Bookmark, b.Marks, b.file = Bookmark{}, nil, nil
	return os.RemoveAll(string(b.folder))
}

// Close lets another process have the batch.
func (b *Batch) Close() {
	if b.file != nil {
		_ = b.file.Close()
	}
	b.unlock()
}
