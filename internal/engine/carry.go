package engine

import (
	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/profile"
	"github.com/rote/rote/internal/script"
)

// Carry takes a page and its cookies from one run to the next. The zero value has neither yet. The caller must Close it.
type Carry struct {
	session *browser.Session
	state   *profile.State
}

// join has a run go on from what is carried, and leave its own page there.
func (c *Carry) join(env *script.Env) {
	if c.session != nil && !c.session.Alive() {
		c.Close()
	}
	if env.Profile == nil {
		env.Profile = &profile.State{}
	}
	if c.state != nil {
		*env.Profile = *c.state
	}
	c.state, env.Session = env.Profile, c.session
	// The next run needs a page to go on from.
	env.KeepBrowser, env.Leave = true, func(session *browser.Session) {
		c.Close()
		c.session = session
	}
}

// Close discards the page.
func (c *Carry) Close() {
	if c.session != nil {
		c.session.Close()
	}
	c.session = nil
}
