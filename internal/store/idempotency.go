package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"time"
)

// idempotencyTTL is how long an idempotency key is remembered at least.
const idempotencyTTL = 24 * time.Hour

// IdempotencyKeys is the table of requests that must be carried out only once, by whichever node gets them first.
type IdempotencyKeys struct{ store *Store }

// KeyClaim is what is stored of the first request that came with a key.
type KeyClaim struct {
	// First says that this is that request. Its caller must then call Answer or Release.
	First bool
	// Fingerprint tells that request from others.
	Fingerprint []byte
	// Answer is "" until that request has been carried out.
	Answer string

	project, hash, owner string
}

// Claim stores a request under a project's key, unless one is there already. It returns the one that is stored then.
func (k IdempotencyKeys) Claim(ctx context.Context, project, key string, fingerprint []byte) (KeyClaim, error) {
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(key)))
	owner := rand.Text()
	fields := func(c *KeyClaim) []any { return []any{&c.owner, &c.Fingerprint, &c.Answer} }
	claim, err := only(collect(ctx, k.store.db, fields, "claim_idempotency_key", project, hash, owner, fingerprint, time.Now().UnixMilli()))
	claim.First = claim.owner == owner
	claim.project = project
	claim.hash = hash
	return claim, err
}

// Answer stores what has come of the first request, for those that repeat it.
func (k IdempotencyKeys) Answer(ctx context.Context, claim KeyClaim, answer string) error {
	return change(ctx, k.store.db, "answer_idempotency_key", claim.project, claim.hash, claim.owner, answer)
}

// Release frees the key of a request that was not carried out.
func (k IdempotencyKeys) Release(ctx context.Context, claim KeyClaim) error {
	return change(ctx, k.store.db, "release_idempotency_key", claim.project, claim.hash, claim.owner)
}

func (k IdempotencyKeys) prune(ctx context.Context) error {
	return change(ctx, k.store.db, "prune_idempotency_keys", time.Now().Add(-idempotencyTTL).UnixMilli())
}
