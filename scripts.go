package rote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/rote/rote/internal/run"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/template"
)

// Script describes a workspace's script.
type Script struct {
	// Name is the 16 hex digits that the template gives.
	Name     string `json:"name"`
	Template string `json:"template"`
	// Path is where the file lies. It may be edited there, unless the data is in PostgreSQL: then it is a copy.
	Path string `json:"path"`
	// State is "ready"; "unproved" until a rerun has passed the script's first write; "paused" while it is not healed, after
	// failed heals; or "damaged".
	State string `json:"state"`
	// Hits counts its successful reruns, among the runs that are kept.
	Hits int `json:"hits"`
}

// Scripts lists the scripts of a workspace; "" is the default one.
func (e *Engine) Scripts(ctx context.Context, workspace string) ([]Script, error) {
	w, err := e.core.FindWorkspace(ctx, store.DefaultProject, workspace)
	if errors.Is(err, store.ErrNotFound) {
		return []Script{}, nil
	} else if err != nil {
		return nil, err
	}
	files, err := w.Files(store.ScriptsFolder + "/")
	if err != nil {
		return nil, err
	}
	hits, err := w.Hits(ctx)
	if err != nil {
		return nil, err
	}
	scripts := []Script{}
	for _, file := range files {
		name := file.Name
		// Editors leave their own files here, and another process may remove a script meanwhile.
		if found, err := e.describe(ctx, w, name); err == nil && store.IsScript(name) {
			found.Hits = hits[name]
			scripts = append(scripts, found)
		}
	}
	return scripts, nil
}

func (e *Engine) describe(ctx context.Context, w *store.Workspace, name string) (found Script, err error) {
	found = Script{Name: strings.TrimSuffix(path.Base(name), ".py")}
	if found.Path, err = w.Path(name); err != nil {
		return found, err
	}
	file, _, _ := readScript(found.Path)
	setbacks, err := w.Setbacks(ctx, name)
	found.State = e.core.Policy.State(file, setbacks)
	if file != nil {
		found.Template = file.Template
	}
	return found, err
}

var scriptName = regexp.MustCompile(`^(?:scripts/)?([0-9a-f]{16})(?:\.py)?$`)

// Script finds one script, by its name or by any task of its template.
func (e *Engine) Script(ctx context.Context, workspace, nameOrTask string) (Script, error) {
	_, _, found, err := e.findScript(ctx, workspace, nameOrTask)
	return found, err
}

func (e *Engine) findScript(ctx context.Context, workspace, nameOrTask string) (w *store.Workspace, name string, found Script, err error) {
	if parts := scriptName.FindStringSubmatch(nameOrTask); parts != nil {
		name = store.ScriptsFolder + "/" + parts[1] + ".py"
	} else if parsed, err := template.Parse(nameOrTask); err == nil {
		name = run.ScriptName(parsed)
	} else {
		return nil, "", found, err
	}
	if w, err = e.core.FindWorkspace(ctx, store.DefaultProject, workspace); err == nil {
		found, err = e.describe(ctx, w, name)
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, store.ErrNotFound) {
		err = fmt.Errorf("the workspace has no script for %q", nameOrTask)
	}
	return w, name, found, err
}

// RemoveScript deletes a script with its versions, by its name or by any task of its template. The next run learns the task again.
func (e *Engine) RemoveScript(ctx context.Context, workspace, nameOrTask string) error {
	w, name, _, err := e.findScript(ctx, workspace, nameOrTask)
	if err != nil {
		return err
	}
	return w.RemoveScript(ctx, name)
}

// AddScript installs a Python file as the script of a task's template. It replaces an old one only if told to.
func (e *Engine) AddScript(ctx context.Context, workspace, taskText, file string, replace bool) (Script, error) {
	parsed, err := template.Parse(taskText)
	if err != nil {
		return Script{}, err
	}
	added, _, err := readScript(file)
	if err != nil {
		return Script{}, err
	}
	_, parser, err := e.core.Python(ctx)
	if err != nil {
		return Script{}, err
	}
	if _, err := script.ParseCode(ctx, parser, added); err != nil {
		return Script{}, fmt.Errorf("%s: %w", file, err)
	}
	w, err := e.core.Workspace(ctx, store.DefaultProject, workspace)
	if err != nil {
		return Script{}, err
	}
	added.Template = parsed.Blanked()
	name, kept := run.ScriptName(parsed), false
	if err := w.Save(ctx, name, func(old []byte) store.Version {
		kept = old != nil && !replace
		if kept {
			return store.Version{}
		}
		return store.Version{Content: added.Bytes(), Reason: "added from a file"}
	}); err != nil {
		return Script{}, err
	}
	if kept {
		return Script{}, fmt.Errorf("this task has a script already, %s; remove or replace it", parsed.Name())
	}
	return e.describe(ctx, w, name)
}

func readScript(name string) (*script.File, []byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, script.MaxBytes+1))
	if err != nil {
		return nil, nil, err
	}
	parsed, err := script.Parse(content)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", name, err)
	}
	return parsed, content, nil
}
