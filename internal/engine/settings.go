package engine

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/store"
)

// Options configure an Engine. An empty field takes its setting from the environment, and then its default.
type Options struct {
	Data    string // ROTE_DATA: the data folder
	Model   string // ROTE_MODEL: openai/NAME, anthropic/NAME, google/NAME, ollama/NAME, local or none
	Browser string // ROTE_BROWSER: a program or a CDP URL
	Python  string // ROTE_PYTHON: a program

	// Proxy is ROTE_PROXY: the URL of an HTTP or SOCKS5 proxy for the browser and fetch, or none. Without it, HTTPS_PROXY and
	// its like count.
	Proxy string
	// CertFile is SSL_CERT_FILE: certificate authorities that the browser and fetch trust beside their own.
	CertFile string

	// Headed shows the browser's window.
	Headed bool
	// AllowUnjailed runs scripts on a system that cannot jail them. Without it, such a run fails.
	AllowUnjailed bool
	// Progress gets a line for each step and each warning, with secrets masked. Nil discards them.
	Progress io.Writer
	// Getenv looks up the settings that have no field here, such as API keys. Nil means os.Getenv.
	Getenv func(name string) string
}

// configure completes the options from the environment, and reads the other settings.
func (e *Engine) configure(o Options) (err error) {
	if o.Getenv == nil {
		o.Getenv = os.Getenv
	}
	o.Progress = cmp.Or(o.Progress, io.Discard)
	o.Model = cmp.Or(o.Model, o.Getenv("ROTE_MODEL"))
	o.Browser = cmp.Or(o.Browser, o.Getenv("ROTE_BROWSER"))
	o.Python = cmp.Or(o.Python, o.Getenv("ROTE_PYTHON"))
	o.Proxy = cmp.Or(o.Proxy, o.Getenv("ROTE_PROXY"))
	o.CertFile = cmp.Or(o.CertFile, o.Getenv("SSL_CERT_FILE"))
	if o.Data, err = DataFolder(o); err != nil {
		return err
	}
	e.options = o

	s := Settings{Getenv: o.Getenv}
	e.stepTimeout = s.Duration("ROTE_STEP_TIMEOUT", 30*time.Second)
	e.recheckAfter = s.Duration("ROTE_SHORTCUT_RECHECK", time.Hour)
	e.maxItems = s.Count("ROTE_LIST_MAX", action.DefaultMaxItems)
	e.limits.Time = s.Duration("ROTE_SCRIPT_TIME", 10*time.Minute)
	e.limits.CPU = s.Duration("ROTE_SCRIPT_CPU", 0)
	e.limits.Memory = s.megabytes("ROTE_SCRIPT_MEMORY_MB", 0)
	e.limits.Output = s.megabytes("ROTE_SCRIPT_OUTPUT_MB", 0)
	e.cache.Threshold = s.Count("ROTE_CACHE_THRESHOLD", 1)
	e.cache.Most = s.Count("ROTE_CACHE_MAX", 100_000)
	if o.Getenv("ROTE_CACHE_TTL") != "never" {
		e.cache.TTL = s.Duration("ROTE_CACHE_TTL", 48*time.Hour)
	}
	e.Policy.Wait = s.Duration("ROTE_HEAL_WAIT", 10*time.Second)
	e.Policy.Tries = s.Count("ROTE_HEAL_TRIES", 3)
	e.Policy.Pause = s.Duration("ROTE_HEAL_PAUSE", time.Hour)
	switch when := o.Getenv("ROTE_JUDGE"); when {
	case "", "doubt":
	case "always":
		e.Policy.JudgeAlways = true
	default:
		s.Err = errors.Join(s.Err, fmt.Errorf("ROTE_JUDGE is %q; it must be doubt or always", when))
	}
	switch how := o.Getenv("ROTE_HEAL_SMALL"); how {
	case "", "check":
	case "trust":
		e.trustsSmallModel = true
	default:
		s.Err = errors.Join(s.Err, fmt.Errorf("ROTE_HEAL_SMALL is %q; it must be check or trust", how))
	}
	e.LearnIdle = s.Duration("ROTE_LEARN_IDLE", 15*time.Minute)
	e.runsTTL = s.Duration("ROTE_RUNS_TTL", 30*24*time.Hour)
	e.runsMax = s.Count("ROTE_RUNS_MAX", 100_000)
	e.MaxFiles = s.megabytes("ROTE_WORKSPACE_MB", 1024)
	e.ffmpeg = cmp.Or(o.Getenv("ROTE_FFMPEG"), "ffmpeg")
	return errors.Join(s.Err, e.configureNetwork())
}

// DataFolder returns the data folder that an engine with these options uses.
func DataFolder(o Options) (string, error) {
	if o.Getenv == nil {
		o.Getenv = os.Getenv
	}
	folder := cmp.Or(o.Data, o.Getenv("ROTE_DATA"), defaultData(o.Getenv))
	if folder == "" {
		return "", errors.New("there is no home folder to keep data in; set ROTE_DATA")
	}
	return folder, nil
}

func (e *Engine) place() store.Place {
	o := e.options
	return store.Place{Folder: o.Data, DatabaseURL: o.Getenv("ROTE_DATABASE_URL"), FilesURL: o.Getenv("ROTE_FILES_URL"), Getenv: o.Getenv}
}

// Settings reads positive values from the environment, and collects what is wrong with them in Err.
type Settings struct {
	Getenv func(name string) string
	Err    error
}

// Duration reads a time.
func (s *Settings) Duration(name string, unset time.Duration) time.Duration {
	return read(s, name, unset, time.ParseDuration, "a time such as 30s, 5m or 72h")
}

// Count reads a whole number.
func (s *Settings) Count(name string, unset int) int {
	parse := func(text string) (int64, error) { return strconv.ParseInt(text, 10, 32) }
	return int(read(s, name, int64(unset), parse, "a whole number above 0"))
}

// megabytes reads a number of MiB, and returns it in bytes.
func (s *Settings) megabytes(name string, unset int) int64 { return int64(s.Count(name, unset)) << 20 }

func read[T ~int64](s *Settings, name string, unset T, parse func(string) (T, error), wanted string) T {
	text := s.Getenv(name)
	if text == "" {
		return unset
	}
	value, err := parse(text)
	if err != nil || value <= 0 {
		s.Err = errors.Join(s.Err, fmt.Errorf("%s is %q; it must be %s", name, text, wanted))
	}
	return value
}

func defaultData(getenv func(string) string) string {
	home := getenv("HOME")
	switch {
	case getenv("XDG_DATA_HOME") != "":
		return filepath.Join(getenv("XDG_DATA_HOME"), "rote")
	case home == "":
		return ""
	case runtime.GOOS == "darwin":
		return filepath.Join(home, "Library", "Application Support", "rote")
	}
	return filepath.Join(home, ".local", "share", "rote")
}
