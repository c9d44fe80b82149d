package run

import (
	"maps"
	"slices"
	"strings"

	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/secret"
)

// bindToTask keeps a run's secrets to the sites that a task names.
func bindToTask(secrets *secret.Set, task Task) {
	if !secrets.Empty() {
		secrets.BindToTask(secret.SitesInText(task.Text()))
	}
}

// bindToExec keeps the secrets of a script that has no task. Its code and its values stand for one.
func bindToExec(secrets *secret.Set, file *script.File, params []string) {
	if secrets.Empty() {
		return
	}
	secrets.BindToTask(secret.SitesInCode(file.Code))
	secrets.BindToTask(secret.SitesInText(strings.Join(params, " ")))
	secrets.BindToScript(file.SecretSites, file.Code)
}

// rememberSites notes in a script where its secrets have gone in a good run, and reports whether that is news.
func rememberSites(secrets *secret.Set, file *script.File) bool {
	before := file.SecretSites
	file.SecretSites = secrets.Remember(before, file.Code)
	return !sameSites(before, file.SecretSites)
}

func sameSites(a, b secret.Memory) bool {
	return maps.EqualFunc(a, b, slices.Equal)
}
