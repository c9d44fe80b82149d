package browser

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
)

// Effect is what followed a step when it was learned, and so what a rerun of it waits for.
type Effect struct {
	Navigates bool `json:"navigates,omitempty"` // The tab got a new document.
	Tab       bool `json:"tab,omitempty"`       // A tab opened.
	Routes    bool `json:"routes,omitempty"`    // The address changed within the document.
	Requests  bool `json:"requests,omitempty"`  // A script asked for data.
	Changes   bool `json:"changes,omitempty"`   // The document changed in any way.
	Rewrites  bool `json:"rewrites,omitempty"`  // Its text or elements changed, and not only attributes.
	// Failing has the ids of requests that failed even then, and so do not fail a rerun.
	Failing []string `json:"failing,omitempty"`
	// Sends says that a request went out which could change the site.
	Sends bool `json:"sends,omitempty"`
	// Spare has the ids of slow timers that did nothing worth waiting for.
	Spare []string `json:"spare,omitempty"`
	// Early has the ids of timers that ran out before the step had asked the site for anything. They can only have been waiting
	// for the clock, as a debounce does, so a rerun may run them at once.
	Early []string `json:"early,omitempty"`
	// Endless has the ids of timers and requests that never ended, such as a clock or a long poll.
	Endless []string `json:"endless,omitempty"`
	// Conversation is nil unless the step used a socket or an event stream.
	Conversation *Conversation `json:"conversation,omitempty"`
	// Passing has the marks of what the page showed only while it was at work.
	Passing []string `json:"passing,omitempty"`
	// IntoEmpty says that the step typed key by key into a field that was empty.
	IntoEmpty bool `json:"intoEmpty,omitempty"`
	// AlreadySo says that the element was chosen before the step, so that the page had no cause to react. It is not kept.
	AlreadySo bool `json:"-"`
}

// Shared returns what a step may still expect after it has also had the other effect: only what the two have in common.
func (e Effect) Shared(other Effect) *Effect {
	e.Navigates = e.Navigates && other.Navigates
	e.Tab = e.Tab && other.Tab
	e.Routes = e.Routes && other.Routes
	e.Requests = e.Requests && other.Requests
	e.Changes = e.Changes && other.Changes
	e.Rewrites = e.Rewrites && other.Rewrites
	e.Sends = e.Sends && other.Sends
	return &e
}

// covers reports whether everything that the learned effect has happened in this one too.
func (e Effect) covers(learned Effect) bool {
	return (e.Navigates || !learned.Navigates) &&
		(e.Tab || !learned.Tab) &&
		(e.Routes || !learned.Routes) &&
		(e.Requests || !learned.Requests) &&
		(e.Changes || !learned.Changes) &&
		(e.Rewrites || !learned.Rewrites) &&
		(e.Sends || !learned.Sends)
}

// reactedInPlace reports whether the document itself did anything.
func (e Effect) reactedInPlace() bool { return e.Changes || e.Requests || e.Routes }

// reacted reports whether anything at all happened.
func (e Effect) reacted() bool { return e.reactedInPlace() || e.Navigates || e.Tab }

// Wait says how a step waits for its effect.
type Wait struct {
	// Learned is the effect to wait for. It is nil while the step is being learned, and the step then waits until the
	// page has been quiet for a moment.
	Learned *Effect
	// Assumed says that Learned was never observed, so nothing is known of which requests always fail.
	Assumed bool
	// Careful also waits for a quiet page, as while learning.
	Careful bool
	// Typing says that the step only enters a value, to which the page need not react.
	Typing bool
	// Lenient gives up on a navigation or a tab that was learned and does not start, as on any other change.
	Lenient bool
	// Brief is for a page that nothing is known of: timers that repeat are not awaited, and others not for long.
	Brief bool
	// Answer decides on a confirm or prompt dialog. Its error dismisses the dialog, and fails the step. Nil accepts.
	Answer func(question string) (accept bool, text string, err error)
	// OnLull, if not nil, is called whenever the step has sent something and now only waits for the page's timers. What the
	// page shows then, such as a toast, may be gone when the step is over.
	OnLull func(ctx context.Context)

	// AlreadySo says that the input chooses what is chosen already, so that the learned effect need not come.
	AlreadySo bool
	// ChecksOnLeaving has a field that took a number lose the focus for a moment, to see what it then holds. It is for an
	// action that no other is known to follow.
	ChecksOnLeaving bool
	// Referrer is for a Goto that stands for a click on a link. It is the address of that link's page.
	Referrer string

	list             *listWait // It is nil unless the step scrolls a list in order to read it.
	replacesDocument bool      // The action loads another document, so this one need not be watched.
}

func (w Wait) isLearning() bool { return w.Learned == nil || w.Assumed }

// runStep does an action and waits until its effect has come. It watches the main frame and, unless that is "", the
// given one. If the action itself fails, runStep returns that error at once. Any later error is an *Unsettled.
func (s *Session) runStep(ctx context.Context, frame cdp.FrameID, wait Wait, action func() error) (Effect, error) {
	docs, err := s.Tabs.documents()
	if err != nil {
		return Effect{}, err
	}
	passing := watchPassing(ctx, watchedDocuments(slices.Clone(docs), frame), wait)
	var step *step
	s.monitor.locked(func() {
		step = s.steps.begin(wait)
		step.hasInput = frame != "" && wait.list == nil
		step.needsReplies = wait.list != nil
		step.effect.AlreadySo = wait.AlreadySo
	})
	defer s.monitor.locked(func() { step.running = false })
	if !wait.replacesDocument {
		if err := beginWatching(ctx, docs, frame, wait); err != nil {
			return Effect{}, err
		}
	}
	if err := action(); err != nil {
		return Effect{}, err
	}

	s.monitor.locked(func() {
		if learned := wait.Learned; learned != nil && step.effect.AlreadySo {
			wait.Learned = &Effect{Spare: learned.Spare, Passing: learned.Passing}
			wait.Careful = true // The page may react all the same.
		}
	})
	waiter := &settler{monitor: s.monitor, tabs: s.Tabs, history: s.steps, step: step, wait: wait, frame: frame, passing: passing, start: time.Now()}
	err = waiter.settle(ctx)
	var effect Effect
	s.monitor.locked(func() {
		waiter.notePassing()
		err = cmp.Or(step.refusal, s.steps.checkFailures(step, wait.isLearning()), err)
		effect = step.effectSoFar()
		s.steps.endless = union(s.steps.endless, effect.Endless)
	})
	if err != nil {
		return effect, &Unsettled{Cause: err, Received: !errors.Is(err, ErrQuestion)}
	}
	return effect, nil
}

// beginRequest is the argument of begin in js/watch.js.
type beginRequest struct {
	Continues bool `json:"continues"`
	Learning  bool `json:"learning"`
}

// beginWatching has js/watch.js note the timers and changes of the documents from now on.
func beginWatching(ctx context.Context, docs []document, frame cdp.FrameID, wait Wait) error {
	request := beginRequest{Continues: wait.list != nil && wait.list.continues, Learning: wait.isLearning()}
	var begun []*call
	for _, doc := range watchedDocuments(docs, frame) {
		// Input does not queue behind scripts, so the watch must be known to have begun. The element's own frame needs no
		// wait here: every operation starts with a script in that frame, which runs after this one.
		sent := doc.callWatcher("begin", request).sent
		if doc.id != frame {
			begun = append(begun, sent)
		}
	}
	if err := waitAll(ctx, begun...); !movedOn(err) {
		return err
	}
	return nil
}

// watchedDocuments keeps the main document and that of the given frame.
func watchedDocuments(docs []document, frame cdp.FrameID) []document {
	return slices.DeleteFunc(docs, func(doc document) bool {
		return doc.mainWorld == 0 || doc.parent != "" && doc.id != frame
	})
}

// LastEffect returns what has followed the last step, up to now.
func (s *Session) LastEffect() (effect Effect) {
	s.monitor.locked(func() { effect = s.steps.current.effectSoFar() })
	return effect
}

// Hurry says whether the steps from now on run their Early timers at once, and end the animations that hold them up.
func (s *Session) Hurry(hurries bool) {
	s.monitor.locked(func() { s.steps.hurries = hurries })
}

// Corners says which corners a session's pages have offered to cut, and which were cut.
type Corners struct {
	Extras     bool // A page has asked for something that Loading.LeaveOut does without.
	Animations bool // A step has had to wait for its element to stop moving.
	Hurried    bool // A timer or an animation has been ended early.
}

// Corners returns those of the steps so far.
func (s *Session) Corners() (corners Corners) {
	s.monitor.locked(func() { corners = s.steps.corners })
	return corners
}

// union returns the distinct strings of both, sorted.
func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
