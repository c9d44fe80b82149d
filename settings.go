package rote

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
)

const defaultStepTimeout = 30 * time.Second

// configure completes the options from the environment.
func (e *Engine) configure(o Options) error {
	if o.Getenv == nil {
		o.Getenv = os.Getenv
	}
	o.Progress = cmp.Or(o.Progress, io.Discard)
	o.Model = cmp.Or(o.Model, o.Getenv("ROTE_MODEL"))
	o.Browser = cmp.Or(o.Browser, o.Getenv("ROTE_BROWSER"))
	o.Python = cmp.Or(o.Python, o.Getenv("ROTE_PYTHON"))
	o.Data = cmp.Or(o.Data, o.Getenv("ROTE_DATA"), defaultData(o.Getenv))
	if e.options, e.stepTimeout = o, defaultStepTimeout; o.Data == "" {
		return errors.New("there is no home folder to keep data in; set ROTE_DATA")
	}
	duration := func(name string, into *time.Duration) (err error) {
		if text := o.Getenv(name); text != "" {
			if *into, err = time.ParseDuration(text); err != nil || *into <= 0 {
				return fmt.Errorf("%s is %q; it must be a time such as 30s or 5m", name, text)
			}
		}
		return nil
	}
	size := func(name string, into *int64) error {
		if text := o.Getenv(name); text != "" {
			count, err := strconv.ParseInt(text, 10, 32)
			if *into = count << 20; err != nil || count <= 0 {
				return fmt.Errorf("%s is %q; it must be a whole number of MiB", name, text)
			}
		}
		return nil
	}
	return errors.Join(
		duration("ROTE_STEP_TIMEOUT", &e.stepTimeout),
		duration("ROTE_SCRIPT_TIME", &e.limits.Time),
		duration("ROTE_SCRIPT_CPU", &e.limits.CPU),
		size("ROTE_SCRIPT_MEMORY_MB", &e.limits.Memory),
		size("ROTE_SCRIPT_OUTPUT_MB", &e.limits.Output),
	)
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
