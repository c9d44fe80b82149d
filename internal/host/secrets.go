package host

import (
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/secret"
	"github.com/rote/rote/internal/words"
)

// standIn is what an agent's code gets in the place of a secret, so that no code of a model's can read or re-encode one.
type standIn struct {
	name, value string
	// text passes unchanged through URLs and JSON.
	text string
}

type standIns []standIn

func newStandIns(secrets *secret.Set) standIns {
	nonce := rand.Text()
	var all standIns
	for _, name := range secrets.Names() {
		value, _ := secrets.Value(name)
		all = append(all, standIn{name: name, value: value, text: "secret" + words.Digest(nonce, name)})
	}
	return all
}

// secret serves the script's secret(name).
func (l *live) secret(name string) (string, error) {
	for _, standIn := range l.standIns {
		if standIn.name == name {
			return standIn.text, nil
		}
	}
	value, ok := l.env.Secrets.Value(name)
	if !ok {
		return "", &action.BadCall{Cause: fmt.Errorf("the run was given no secret named %q", name)}
	}
	return value, nil
}

// reveal puts the secrets in the place of their stand-ins.
func (s standIns) reveal(text string) string {
	return s.revealEscaped(text, func(value string) string { return value })
}

func (s standIns) revealEscaped(text string, escape func(string) string) string {
	for _, standIn := range s {
		text = strings.ReplaceAll(text, standIn.text, escape(standIn.value))
	}
	return text
}

func (s standIns) revealVars(vars words.Vars) words.Vars {
	revealed := words.Vars{}
	for name, value := range vars {
		revealed[name] = s.reveal(value)
	}
	return revealed
}

// tag puts the secrets' tags, by which a model knows them, in the place of their stand-ins.
func (s standIns) tag(text string) string {
	for _, standIn := range s {
		text = strings.ReplaceAll(text, standIn.text, secret.Tag(standIn.name))
	}
	return text
}
