package host

import "github.com/rote/rote/internal/writes"

// HeldWrite is the first write of a dry run, which was not sent. Secrets are masked in it.
type HeldWrite struct {
	// Step is the step's instruction, with its values.
	Step string `json:"step"`
	// Target describes the element that the step operates. It is "" for a fetch.
	Target string `json:"target,omitempty"`
	// Method, URL and Body are those of the request. They are "" if the step made none.
	Method string `json:"method,omitempty"`
	URL    string `json:"url,omitempty"`
	Body   string `json:"body,omitempty"`
}

// HeldWrite returns the write at which a dry run has stopped, or nil.
func (h *Host) HeldWrite() *HeldWrite {
	live := h.live
	request := live.gate.ledger.Held()
	if request == nil {
		return nil
	}
	mask := func(text string) string { return h.env.Secrets.Mask(live.standIns.reveal(text)) }
	held := &HeldWrite{Step: mask(live.current.String()), Method: request.Method, URL: mask(request.URL), Body: mask(request.Body)}
	if element := live.current.Element; element.Role != "" {
		held.Target = mask(element.String())
	}
	return held
}

// newLedger returns the ledger for a rerun or a recorder.
func newLedger(env Env) *writes.Ledger {
	if env.DryRun {
		return writes.NewForDryRun(env.namer())
	}
	return writes.New(env.namer())
}
