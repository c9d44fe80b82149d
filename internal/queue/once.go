package queue

import (
	"bytes"
	"context"
	"crypto/sha256"
	"time"

	"github.com/rote/rote/internal/store"
)

const (
	// firstAnswerTime is how long a repeated request waits for the first one to be carried out.
	firstAnswerTime = 20 * time.Second
	// firstAnswerPause is how long it waits between two looks.
	firstAnswerPause = 25 * time.Millisecond
)

var (
	errKeyReused  = refuse(Invalid, "this Idempotency-Key was used for a request with another body; give each request a key of its own")
	errUnanswered = refuse(Conflict, "the same request came before and has no answer yet, so it may have been carried out; "+
		"look at the latest sessions before you send a new one")
)

// Idempotency names a request that must be carried out only once.
type Idempotency struct {
	// Key is the caller's name for the request, within its project.
	Key string
	// Content must be the same whenever the key is.
	Content []byte
}

// Once calls do, unless some node has done so for the same key. It returns the answer of the call that was made. If do
// fails or answers "", it must have changed nothing, and the key can be used again.
//
// The context of do does not end with the caller's, since a caller who gives up is the one who sends the request again.
func (q *Queue) Once(ctx context.Context, project string, request Idempotency, do func(context.Context) (string, error)) (string, error) {
	lasting := context.WithoutCancel(ctx)
	// The content may have a short secret, which could be guessed from a plain digest.
	digest := sha256.Sum256(request.Content)
	fingerprint := q.config.Sealer.Seal(nil, nil, digest[:], nil)
	giveUp := time.After(firstAnswerTime)
	for {
		claim, err := q.store.IdempotencyKeys.Claim(lasting, project, request.Key, fingerprint)
		if err != nil {
			return "", err
		}
		if claim.First {
			return q.carryOut(lasting, claim, do)
		}
		firstDigest, err := q.config.Sealer.Open(nil, nil, claim.Fingerprint, nil)
		if err != nil || !bytes.Equal(firstDigest, digest[:]) {
			return "", errKeyReused
		}
		if claim.Answer != "" {
			return claim.Answer, nil
		}
		select {
		case <-time.After(firstAnswerPause):
		case <-giveUp:
			return "", errUnanswered
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

// carryOut calls do, and stores what has come of it. If that cannot be stored the key stays claimed, so nothing is repeated.
func (q *Queue) carryOut(ctx context.Context, claim store.KeyClaim, do func(context.Context) (string, error)) (string, error) {
	answer, err := do(ctx)
	var storeErr error
	if err != nil || answer == "" {
		storeErr = q.store.IdempotencyKeys.Release(ctx, claim)
	} else {
		storeErr = q.store.IdempotencyKeys.Answer(ctx, claim, answer)
	}
	if storeErr != nil {
		q.config.Log.Error("store the answer for an idempotency key", "error", storeErr)
	}
	return answer, err
}

// SubmitOnce is like Submit. For a request that has been submitted before, it returns that session as it is now.
func (q *Queue) SubmitOnce(ctx context.Context, project string, once Idempotency, request RunRequest, notes []string) (State, error) {
	var state State
	id, err := q.Once(ctx, project, once, func(ctx context.Context) (_ string, err error) {
		state, err = q.Submit(ctx, project, request, notes)
		return state.ID, err
	})
	if err != nil || state.ID != "" {
		return state, err
	}
	return q.Get(ctx, project, id)
}
