package script

import (
	"fmt"
	"maps"
	"regexp"
	"strings"

	"github.com/rote/rote/internal/secret"
	"github.com/rote/rote/internal/words"
)

// values returns the run's parameters, and the items of those that are lists, by names such as param0 and param0_1.
func (e Env) values() words.Vars {
	values := words.Vars{}
	for i, param := range e.Params {
		values[fmt.Sprint("param", i)] = param
		for j, item := range strings.Split(param, ",") {
			if item != param {
				values[fmt.Sprint("param", i, "_", j)] = item
			}
		}
	}
	return values
}

var queryField = regexp.MustCompile(`[?&][\w.-]+=[^&\s"<]+`)

// Redact is Env's, with the variables of the steps that have failed or been healed.
func (h *Host) Redact(text string) string {
	for _, call := range h.calls {
		if call.Err != nil || call.mended {
			text = h.env.Redact(text, call.values)
		}
	}
	return h.env.Redact(text, nil)
}

// Redact returns a text as it may be kept: with names in the place of secrets, of parameters and of a step's variables,
// and with no token in an address.
func (e Env) Redact(text string, vars words.Vars) string {
	if text == "" {
		return ""
	}
	values := e.values()
	maps.Copy(values, vars)
	text = queryField.ReplaceAllStringFunc(values.Slot(e.Secrets.Mask(text)), func(field string) string {
		if name, _, _ := strings.Cut(field, "="); tokenName.MatchString(name[1:]) {
			return name + "=…"
		}
		return field
	})
	// An address has them escaped, or with other marks between their words. A short one would be found there by chance.
	forms, slots := map[string]string{}, []string{}
	for name, value := range values {
		for i, form := range []string{value, strings.Join(words.Split(value), "-"), strings.Join(words.Split(value), "_")} {
			if len(form) >= 4 && len(form) <= 256 && strings.ContainsAny(text, "/&=") {
				forms[fmt.Sprint(name, "-", i)], slots = form, append(slots, secret.Tag(fmt.Sprint(name, "-", i)), "%"+name+"%")
			}
		}
	}
	return strings.NewReplacer(slots...).Replace(secret.NewSet(forms).Mask(text))
}
