package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/rote/rote/internal/access"
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/llm"
	"github.com/rote/rote/internal/outbound"
	"github.com/rote/rote/internal/profile"
	"github.com/rote/rote/internal/sandbox"
	"github.com/rote/rote/internal/script/pycode"
	"github.com/rote/rote/internal/secret"
	"github.com/rote/rote/internal/store"
	"github.com/rote/rote/internal/video"
	"github.com/rote/rote/internal/warm"
	"github.com/rote/rote/internal/writes"
)

// Env is all that a run gives its script.
type Env struct {
	Params []string
	// Schema is the one that the result must fit, or nil.
	Schema  json.RawMessage
	Secrets *secret.Set
	Model   *llm.Client

	Workspace *store.Workspace
	// MaxFiles is the size of a workspace, in bytes, beyond which a script adds no file to it.
	MaxFiles int64

	Python      *sandbox.Python
	Parser      *pycode.Parser
	Limits      sandbox.Limits
	StepTimeout time.Duration
	// TrustsSmallModel lets a small model heal as a capable one does.
	TrustsSmallModel bool
	// MaxItems is as in an action.Page.
	MaxItems int

	// Emulation is what sites are told of the user and their machine. Asked has the part that the run's caller has chosen.
	Emulation, Asked browser.Emulation
	// Router is the only way in which a fetch reaches the network.
	Router outbound.Router
	// Access says which requests get a password or extra headers.
	Access access.Grant
	// Open returns a browser session that has no page, cookies or storage.
	Open func(ctx context.Context, purpose browser.Purpose) (*browser.Session, error)
	// Owner is as in a browser.Purpose.
	Owner string
	// KeepBrowser neither learns nor takes a shortcut past the browser.
	KeepBrowser bool
	// RecheckAfter is how long a shortcut is trusted once it has given the browser's result.
	RecheckAfter time.Duration
	// Headed says that a person sees the browser's window.
	Headed bool
	// DryRun stops at the first write, and sends none.
	DryRun bool

	// Journal records a write before it is sent.
	Journal  func(ctx context.Context, step string) error
	Progress func(line string)

	// Each of the fields below may be nil.

	// Session is the caller's own. The run goes on from its page, and leaves it open.
	Session *browser.Session
	// Leave is given each session that has served the run, in place of closing it.
	Leave func(*browser.Session)
	// Profile is the state that each session starts from. When a session ends, it is replaced by that session's.
	Profile *profile.State
	// ClaimPeriod returns the first period, from the given one on, for which no run has had a one-time code of a key.
	ClaimPeriod func(ctx context.Context, key string, period int64) (int64, error)
	// Visit waits until the run may turn from its last host to this one. With "" it only leaves the last.
	Visit func(ctx context.Context, host string) error
	// Warm has the static files that earlier runs have loaded.
	Warm *warm.Files
	// Video gets the pictures that the browser shows.
	Video *video.Recorder
	// Note gets each step of the run, for its record.
	Note func(Event)
}

func (e Env) namer() writes.Namer {
	return writes.Namer{Params: e.Params, Secrets: e.Secrets}
}

// WithStepTimeout limits a wait to the time that one step may take.
func (e Env) WithStepTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, e.StepTimeout, fmt.Errorf("timed out after %s", e.StepTimeout))
}

// Unavailable says that the browser, the site, the journal or the store could not be had, so that no other step would fare better.
type Unavailable struct{ Cause error }

func (u *Unavailable) Error() string { return u.Cause.Error() }
func (u *Unavailable) Unwrap() error { return u.Cause }

// ErrSmallModel is why a fault is not healed where nothing but a small model's word would stand for the cure.
var ErrSmallModel = errors.New("a small model often heals such a fault wrongly, so the script is kept as it is; " +
	"heal the script with `rote learn start` or a capable model, or set ROTE_HEAL_SMALL=trust")

// HealsNeedEvidence reports whether the model may make only those heals that the page itself bears out.
func (e Env) HealsNeedEvidence() bool { return e.Model.Small() && !e.TrustsSmallModel }
