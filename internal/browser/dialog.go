package browser

import (
	"cmp"
	"errors"
)

// ErrQuestion means that a dialog was dismissed, because it did not ask what it asked when the step was learned.
var ErrQuestion = errors.New("that is not what it asked when the step was learned, so it was dismissed")

// answerDialog answers a JavaScript dialog, which holds up the page until then.
func (t *tab) answerDialog(cdp string, e *event) {
	const kept = 5
	s := t.session
	if (s.browser.lent > 0 || s.manual) && !s.step.running { // It is the doing of a client or a person, who will answer it.
		return
	}
	s.dialogs = append(s.dialogs[max(0, len(s.dialogs)-kept):], e.Message)
	accept, text := true, ""
	if answer := s.step.reply; answer != nil && s.step.running && (e.Type == "confirm" || e.Type == "prompt") {
		var err error
		accept, text, err = answer(e.Message)
		accept, s.step.refusal = accept && err == nil, cmp.Or(s.step.refusal, err)
	}
	t.tell(cdp, "Page.handleJavaScriptDialog", params{"accept": accept, "promptText": cmp.Or(text, e.DefaultPrompt)})
}

// Dialogs returns the messages of the JavaScript dialogs that were answered since the last call.
func (s *Session) Dialogs() (messages []string) {
	s.locked(func() { messages, s.dialogs = s.dialogs, nil })
	return messages
}
