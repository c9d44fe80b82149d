package match

// Target is what is remembered of an element. Its texts hold slots in place of variables' values.
type Target struct {
	Pick string `json:"pick"` // ByName, ByPosition or ByJudgement
	Role string `json:"role"`

	// What it is called; see name.go.
	Name     string `json:"name,omitempty"`
	NameRule string `json:"nameRule,omitempty"`
	Setting         // of a value that is only a part of the name
	Layout   string `json:"layout,omitempty"` // see numbered.go and title.go
	// Neighbours is List.Neighbours, for a link that is its row's own.
	Neighbours int `json:"neighbours,omitempty"`
	// Counted says that a number in brackets after the name is only a count.
	Counted bool              `json:"counted,omitempty"`
	Marks   map[string]string `json:"marks,omitempty"` // the identity of an element with no name
	Kin     []string          `json:"kin,omitempty"`   // digests of the page's other controls with the name's words

	// What it belongs to; see anchor.go and owner.go.
	Anchors []Anchor `json:"anchors,omitempty"`
	Owners  []Owner  `json:"owners,omitempty"`
	Region  string   `json:"region,omitempty"`
	Home    string   `json:"home,omitempty"`    // a digest of its frames and shadow hosts
	Closed  bool     `json:"closed,omitempty"`  // it is in a closed shadow root
	Floats  bool     `json:"floats,omitempty"`  // it is in a dialog, or in a box that lies over the page
	Section string   `json:"section,omitempty"` // a digest, since a heading may be a run's data
	Leads   string   `json:"leads,omitempty"`   // a digest of a link's destination

	// What picked it and could not be tied to it; see unbound.go.
	Unbound []Unbound `json:"unbound,omitempty"`

	// What tells it from others; see twins.go and rivals.go.
	Exact   []string `json:"exact,omitempty"` // the traits that its look-alikes lacked
	Place   string   `json:"place,omitempty"` // a digest of how the parts just around it are built
	Twins   int      `json:"twins,omitempty"` // the number of links like it, if it matters which of them is clicked
	Rivals  string   `json:"beside,omitempty"`
	SetBack string   `json:"setBack,omitempty"` // see Candidate.SetBack

	// The state that a click reverses; see state.go.
	State string   `json:"state,omitempty"`
	Gains []string `json:"gains,omitempty"`
	Loses []string `json:"loses,omitempty"`

	// Its place in its list; see position.go and place.go.
	Shape      string   `json:"shape,omitempty"`
	ListIDs    []string `json:"listMarks,omitempty"`
	Index      int      `json:"index,omitempty"`     // in its list or among its look-alikes; -1 is the last, -2 the one before
	IndexFrom  string   `json:"indexFrom,omitempty"` // the variable that gives the place, if Index does not
	Length     int      `json:"length,omitempty"`    // of its list, if it is unknown from which end Index was meant
	Gaps       int      `json:"gaps,omitempty"`      // in its list, on the side from which Index counts
	OtherLists []string `json:"rivals,omitempty"`    // digests of the page's other lists of that shape
	Badges     []string `json:"badges,omitempty"`    // digests of the texts that set some of the list's items apart
	Extremes   []string `json:"extremes,omitempty"`  // see extreme.go
	Advert     bool     `json:"advert,omitempty"`    // its item is marked as one
	Order      string   `json:"order,omitempty"`     // a digest of the signs of how its list is sorted

	// What the instruction says of the item at that place; see condition.go.
	Conditions []Anchor `json:"conditions,omitempty"`
	Ahead      *int     `json:"ahead,omitempty"` // the number of such items that are counted before it

	Digest   string   `json:"digest,omitempty"`   // of all that a judgement rested on
	Indirect string   `json:"indirect,omitempty"` // a digest of the Field and Above facts that it may have rested on too
	Tie      string   `json:"tie,omitempty"`      // a digest of the value that named several elements, if only that called for one
	Depends  []string `json:"depends,omitempty"`  // the variables that picked it in a way that the page does not show
	Values   string   `json:"values,omitempty"`   // a digest of their values

	// Topic and Topical are what format 1 has in the place of Owners: a section's ID, and whether that is firm.
	Topic   string `json:"topic,omitempty"`
	Topical bool   `json:"topical,omitempty"`
}
