package engine

import (
	"context"
	"os"
	"path/filepath"

	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/video"
)

// newRecorder returns a recorder for the run or the CDPBrowser with this ID.
func (e *Engine) newRecorder(id string) *video.Recorder {
	return &video.Recorder{Folder: e.Store.Runs.LocalPath(id, "pictures")}
}

// saveRecording stores a recorder's pictures as an MP4. It reports false if that fails, or if there were no pictures.
func (e *Engine) saveRecording(ctx context.Context, id string, recorder *video.Recorder) (saved bool, err error) {
	made, err := recorder.End(ctx, e.ffmpeg, e.Store.Runs.LocalPath(id, store.Recording))
	if !made {
		return false, err
	}
	err = e.Store.Runs.KeepFile(id, store.Recording)
	return err == nil, err
}

func (e *Engine) saveScreenshot(id string, png []byte) error {
	file := e.Store.Runs.LocalPath(id, store.Screenshot)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(file, png, 0o600); err != nil {
		return err
	}
	return e.Store.Runs.KeepFile(id, store.Screenshot)
}
