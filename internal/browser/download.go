package browser

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
)

// MaxDownload bounds one downloaded file, in bytes.
const MaxDownload = 1 << 30

// Download is a file that a page sent.
type Download struct {
	Name string // as the site suggests it
	Path string // where it lies until the session closes

	guid  string
	state string
}

func (s *Session) noteDownload(e *event) {
	for _, t := range s.tabs {
		if t.frames[e.FrameID] != nil {
			t.fresh = false
			s.downloads = append(s.downloads, &Download{Name: e.SuggestedFilename, Path: filepath.Join(s.folder, e.GUID), guid: e.GUID})
		}
	}
	for _, download := range s.downloads {
		if download.guid != e.GUID || download.state == "too large" {
			continue
		}
		if download.state = e.State; e.ReceivedBytes > MaxDownload {
			download.state = "too large"
			go func() {
				cancel := s.in(params{"guid": e.GUID})
				_ = s.browser.conn.send("", "Browser.cancelDownload", cancel).wait(context.Background(), nil)
			}()
		}
	}
	s.notify()
}

// Forget drops the downloads begun so far, so that NextDownload waits for a new one.
func (part *Downloads) Forget() {
	s := part.session
	s.locked(func() { s.downloads = nil })
}

// Next waits for a download to begin, within the context begin, and then to end. It returns only whole files.
func (part *Downloads) Next(begin, finish context.Context) (Download, error) {
	s := part.session
	if s.folder == "" {
		return Download{}, errors.New("a browser reached by a CDP URL keeps its downloads on its own machine")
	}
	if err := s.await(begin, func() bool { return len(s.downloads) > 0 }); err != nil {
		return Download{}, fmt.Errorf("no download began: %w", err)
	}
	var download Download
	if err := s.await(finish, func() bool {
		download = *s.downloads[0]
		return download.state != "" && download.state != "inProgress"
	}); err != nil {
		return Download{}, &Failure{Cause: fmt.Errorf("the download of %s did not end: %w", download.Name, err)}
	}
	switch download.state {
	case "completed":
		return download, nil
	case "too large":
		return Download{}, fmt.Errorf("%s is larger than the limit of %d MiB", download.Name, MaxDownload>>20)
	}
	return Download{}, &Failure{Cause: fmt.Errorf("the download of %s was cut off", download.Name)}
}

// Completed returns those that have ended whole.
func (part *Downloads) Completed() (whole []Download) {
	s := part.session
	s.locked(func() {
		for _, download := range s.downloads {
			if download.state == "completed" {
				whole = append(whole, *download)
			}
		}
	})
	return whole
}

// Downloads are the files that a session's pages have sent.
type Downloads struct{ session *Session }
