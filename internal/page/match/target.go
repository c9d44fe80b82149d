package match

// The ways in which an element is picked.
const (
	ByName      = "name"      // Delete on Bob's row
	ByPosition  = "position"  // the first result
	ByJudgement = "judgement" // the cheapest flight
)

// Target is what is remembered of an element. Its texts hold slots in place of variables' values.
type Target struct {
	Pick     string            `json:"pick"`
	Role     string            `json:"role"`
	Name     string            `json:"name,omitempty"`
	NameRule string            `json:"nameRule,omitempty"`
	Side     string            `json:"side,omitempty"`    // of a value that is a part of the name; see words.Side
	Counted  bool              `json:"counted,omitempty"` // a number in brackets after the name is only a count
	Kin      []string          `json:"kin,omitempty"`     // digests of the page's other controls with the name's words
	Marks    map[string]string `json:"marks,omitempty"`   // the identity of an element with no name
	Region   string            `json:"region,omitempty"`
	Home     string            `json:"home,omitempty"`    // a digest of its frames and shadow hosts
	Closed   bool              `json:"closed,omitempty"`  // it is in a closed shadow root
	Section  string            `json:"section,omitempty"` // a digest, since a heading may be a run's data
	Topic    string            `json:"topic,omitempty"`   // see Candidate.Topics
	Topical  bool              `json:"topical,omitempty"` // it has its meaning from that topic
	State    string            `json:"state,omitempty"`   // of a box that is clicked to change it: checked or unchecked
	Advert   bool              `json:"advert,omitempty"`  // its item is marked as one
	Anchors  []Anchor          `json:"anchors,omitempty"`
	Exact    []string          `json:"exact,omitempty"` // what told it from its look-alikes: role, region, name
	Shape    string            `json:"shape,omitempty"` // of its list
	ListIDs  []string          `json:"listMarks,omitempty"`
	Index    int               `json:"index,omitempty"`  // in its list or among its look-alikes; -1 is the last, -2 the one before
	Gaps     int               `json:"gaps,omitempty"`   // in its list, on the side from which Index counts
	Rivals   []string          `json:"rivals,omitempty"` // digests of the page's other lists of that shape
	Digest   string            `json:"digest,omitempty"` // of all that a judgement rested on
	Values   string            `json:"values,omitempty"` // a digest of variables that picked it in a way unknown
	Depends  []string          `json:"depends,omitempty"`
}

// How a Target's name is compared, other than whole.
const (
	anyName   = "any"
	unpriced  = "unpriced"
	partName  = "part"
	anyNumber = "unnumbered" // "Next, page 2"
)
