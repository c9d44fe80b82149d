package host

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
