// Package video makes an MP4 of the pictures that a browser shows.
package video

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/rote/rote/internal/proc"
)

// How long a picture is shown. A rerun is too fast to watch, and a wait for a model too dull.
const (
	shortest = 100 * time.Millisecond
	longest  = 2 * time.Second
)

// maxFrames bounds a video. After so many, each new picture replaces the last.
const maxFrames = 6000

// Recorder collects pictures in a folder, which it makes for the first. It is safe for concurrent use.
type Recorder struct {
	Folder string

	mu    sync.Mutex
	times []time.Time
	err   error
	ended bool
}

// Add adds a JPEG picture.
func (r *Recorder) Add(picture []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended {
		return
	}
	// An animation is thinned out: a picture that comes too soon takes the place of the one before it.
	if n := len(r.times); n < maxFrames && (n < 2 || r.times[n-1].Sub(r.times[n-2]) >= shortest/4) {
		r.times = append(r.times, time.Now())
	} else {
		r.times[n-1] = time.Now()
	}
	r.err = cmp.Or(r.err, os.MkdirAll(r.Folder, 0o700), os.WriteFile(filepath.Join(r.Folder, frameName(len(r.times)-1)), picture, 0o600))
}

func frameName(index int) string { return fmt.Sprintf("%d.jpg", index) }

// End writes the video to a file with the program ffmpeg, and removes the pictures. It reports whether there were any.
func (r *Recorder) End(ctx context.Context, ffmpeg, file string) (bool, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ended = true
	if len(r.times) == 0 {
		return false, nil
	}
	defer os.RemoveAll(r.Folder)
	var list strings.Builder
	for i, at := range r.times {
		shown := longest / 2
		if i+1 < len(r.times) {
			shown = min(max(r.times[i+1].Sub(at), shortest), longest)
		}
		fmt.Fprintf(&list, "file %s\nduration %.3f\n", frameName(i), shown.Seconds())
	}
	fmt.Fprintf(&list, "file %s\n", frameName(len(r.times)-1)) // The last duration counts only if a picture follows.
	if err := cmp.Or(r.err, os.WriteFile(filepath.Join(r.Folder, "list.txt"), []byte(list.String()), 0o600)); err != nil {
		return false, err
	}
	err := r.encode(ctx, ffmpeg)
	if err == nil {
		err = cmp.Or(os.Chmod(filepath.Join(r.Folder, "film.mp4"), 0o600), os.Rename(filepath.Join(r.Folder, "film.mp4"), file))
	}
	return err == nil, err
}

func (r *Recorder) encode(ctx context.Context, ffmpeg string) error {
	path, err := exec.LookPath(ffmpeg)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return fmt.Errorf("%w; install ffmpeg, or set ROTE_FFMPEG", err)
	}
	var output proc.Tail
	cmd := exec.Command(path, "-nostdin", "-loglevel", "error", "-f", "concat", "-i", "list.txt",
		"-vf", "fps=10,scale=trunc(iw/2)*2:trunc(ih/2)*2:out_range=tv,format=yuv420p", "-preset", "veryfast", "-movflags", "+faststart", "film.mp4")
	cmd.Dir, cmd.Stderr = r.Folder, &output
	process, err := proc.Start(cmd, "")
	if err != nil {
		return err
	}
	defer process.Stop()
	defer context.AfterFunc(ctx, process.Stop)()
	if state := process.State(); !state.Success() {
		return cmp.Or(context.Cause(ctx), errors.New("ffmpeg failed: "+cmp.Or(strings.TrimSpace(output.String()), state.String())))
	}
	return nil
}
