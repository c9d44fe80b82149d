package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/profile"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/video"
)

// DownloadsFolder is where a loan's downloads are, among the files of its ID.
const DownloadsFolder = "downloads/"

// Terms describe a browser that is lent to CDP clients.
type Terms struct {
	ID, Project string
	Profile     string // or ""
	Window      browser.Window
	Record      bool
}

// Loan is such a browser. It is safe for concurrent use.
type Loan struct {
	*Page
	terms  Terms
	before profile.State
	film   *video.Recorder

	mu        sync.Mutex
	collected map[string]bool // downloads, by their paths
}

// Lend starts a browser. The caller must End the loan.
func (e *Engine) Lend(ctx context.Context, terms Terms) (l *Loan, err error) {
	l = &Loan{terms: terms, collected: map[string]bool{}}
	if terms.Profile != "" {
		if l.before, _, err = e.Store.Profiles.State(terms.Project, terms.Profile); err != nil {
			return nil, err
		}
	}
	if l.Page, err = e.NewPage(ctx, terms.Project, terms.Window, true); err != nil {
		return nil, err
	}
	if err := l.Session.Storage.Restore(ctx, l.before); err != nil {
		l.Close()
		return nil, err
	}
	if terms.Record {
		l.film = &video.Recorder{Folder: e.Store.Runs.LocalPath(terms.ID, "pictures")}
		l.Session.Screen.Screencast(l.film.Add)
	}
	return l, nil
}

// Collect copies the downloads that have ended to the files of the loan's ID.
func (l *Loan) Collect() (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	folder := l.engine.Store.Runs.Files(l.terms.ID)
	for _, download := range l.Session.Downloads.Completed() {
		if l.collected[download.Path] {
			continue
		}
		name := DownloadsFolder + strings.TrimLeft(filepath.Base(download.Name), ".")
		if store.CheckName(name) != nil {
			name = DownloadsFolder + "download"
		}
		file, failure := os.Open(download.Path)
		if l.collected[download.Path] = true; failure == nil {
			_, failure = folder.Add(name, file)
			failure = errors.Join(failure, file.Close())
		}
		err = errors.Join(err, failure)
	}
	return err
}

// stateTime bounds the reading of a profile from pages, which may hang.
const stateTime = 15 * time.Second

// End saves the loan's downloads, profile and recording, and ends its browser. It reports whether there is a recording.
func (l *Loan) End(ctx context.Context) (recorded bool, err error) {
	err = l.Collect()
	if l.terms.Profile != "" {
		reading, cancel := context.WithTimeout(ctx, stateTime)
		defer cancel()
		after, failure := l.Session.Storage.State(reading, l.before)
		if failure = errors.Join(failure, l.engine.Store.Profiles.Update(ctx, l.terms.Project, l.terms.Profile, true, l.before, after)); failure != nil {
			err = errors.Join(err, fmt.Errorf("save the profile: %w", failure))
		}
	}
	if l.Close(); l.film == nil {
		return false, err
	}
	recorded, failure := l.engine.keepFilm(ctx, l.terms.ID, l.film)
	return recorded, errors.Join(err, failure)
}
