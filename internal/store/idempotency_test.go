package store

import (
	"testing"
	"time"
)

func TestAnIdempotencyKeyIsClaimedOnceByAllProcesses(t *testing.T) {
	both(t, func(t *testing.T, place Place) {
		one, other := open(t, place), open(t, place)
		claim := func(s *Store, project, fingerprint string) KeyClaim {
			return must(s.IdempotencyKeys.Claim(t.Context(), project, "order-7", []byte(fingerprint)))
		}
		first := claim(one, "shop", "desk")
		second := claim(other, "shop", "lamp")
		equal(t, first.First, true)
		equal(t, second.First, false)
		equal(t, string(second.Fingerprint), "desk")
		equal(t, claim(other, "bank", "desk").First, true)

		check(t, one.IdempotencyKeys.Release(t.Context(), first))
		second = claim(other, "shop", "lamp")
		equal(t, second.First, true)
		check(t, other.IdempotencyKeys.Answer(t.Context(), second, "ordered"))
		check(t, one.Runs.Prune(t.Context(), 0, 0))
		equal(t, claim(one, "shop", "lamp").Answer, "ordered")

		check(t, change(t.Context(), one.db, "prune_idempotency_keys", time.Now().Add(time.Hour).UnixMilli()))
		equal(t, claim(one, "shop", "lamp").First, true)
	})
}
