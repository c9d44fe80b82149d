package browser

import (
	"cmp"
	"slices"

	"github.com/chromedp/cdproto/page"
)

// olderDialogsKept is how many messages a session keeps besides the newest.
const olderDialogsKept = 5

// onDialog answers a JavaScript dialog, which holds up the page until then.
func (a *attachment) onDialog(e *page.EventJavascriptDialogOpening) {
	s, step := a.tab.session, a.step()
	shared := s.browser.clients > 0 || s.handedOver
	if shared && !step.running { // A client or a person has caused it, and will answer it.
		return
	}
	older := s.dialogs[max(0, len(s.dialogs)-olderDialogsKept):]
	s.dialogs = append(older, e.Message)
	accept, text := step.answerDialog(e.Type, e.Message)
	answer := page.HandleJavaScriptDialogParams{Accept: accept, PromptText: cmp.Or(text, e.DefaultPrompt)}
	post(a.endpoint, page.HandleJavaScriptDialog, answer)
}

// answerDialog accepts a dialog that asks nothing. A question is for the step's Wait.Answer, and is dismissed if it comes
// after that step has ended.
func (s *step) answerDialog(kind page.DialogType, message string) (accept bool, text string) {
	asks := kind == page.DialogTypeConfirm || kind == page.DialogTypePrompt
	if kind == page.DialogTypeAlert && len(s.alerts) <= olderDialogsKept {
		s.alerts = append(s.alerts, message)
	}
	if !asks || s.answer == nil {
		return true, ""
	}
	if !s.running {
		return false, ""
	}
	accept, text, err := s.answer(message)
	if err != nil {
		s.refuse(err)
		return false, text
	}
	return accept, text
}

// Dialogs returns the messages of the JavaScript dialogs that were answered since the last call.
func (s *Session) Dialogs() (messages []string) {
	s.monitor.locked(func() {
		messages = s.dialogs
		s.dialogs = nil
	})
	return messages
}

// Alerts returns the messages of the alert dialogs that have followed the last step.
func (s *Session) Alerts() (messages []string) {
	s.monitor.locked(func() { messages = slices.Clone(s.steps.current.alerts) })
	return messages
}
