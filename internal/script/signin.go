package script

import (
	"slices"

	"github.com/rote/rote/internal/page/signin"
)

// SignInPart is what a step does in a sign-in.
type SignInPart string

// A sign-in has its parts in this order.
const (
	// OpensForm is a click that leads to the form.
	OpensForm SignInPart = "opens"
	// FillsForm is any step from the first field on, but the last.
	FillsForm SignInPart = "fills"
	// EndsSignIn is the step after which the site has taken the sign-in.
	EndsSignIn SignInPart = "ends"
)

// SignIn marks a step that a run does without while its profile's session lasts.
type SignIn struct {
	Part SignInPart `json:"part"`
	// Secrets names those that the step enters.
	Secrets []string `json:"secrets,omitempty"`
	// Landing is the page that the last step leads to, with only its route and the places of the account's name.
	Landing *signin.Landing `json:"landing,omitempty"`
}

// Is reports whether a step's mark, which may be nil, is of a part.
func (s *SignIn) Is(part SignInPart) bool {
	return s != nil && s.Part == part
}

// SignsIn reports whether some steps are known to be a sign-in.
func (f *File) SignsIn() bool {
	return slices.ContainsFunc(f.Steps, func(step *Step) bool { return step.SignIn.Is(EndsSignIn) })
}

// SignInSecrets returns the names of the secrets that those steps enter.
func (f *File) SignInSecrets() []string {
	var names []string
	for _, step := range f.Steps {
		if step.SignIn != nil {
			names = append(names, step.SignIn.Secrets...)
		}
	}
	return names
}

// EntersPassword reports whether some step does, in a sign-in or for another reason.
func (f *File) EntersPassword() bool {
	return slices.ContainsFunc(f.Steps, (*Step).EntersPassword)
}

// NeedsSession reports whether the script was learned in a session that its profile had already.
func (f *File) NeedsSession() bool {
	return slices.ContainsFunc(f.Steps, func(step *Step) bool { return step.InSession })
}

// SessionIsDrawn reports whether only a browser can tell that the script's session has ended.
func (f *File) SessionIsDrawn() bool {
	return slices.ContainsFunc(f.Steps, func(step *Step) bool { return step.SessionIsDrawn })
}
