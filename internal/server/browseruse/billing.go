package browseruse

import (
	"net/http"

	"github.com/google/uuid"

	"github.com/rote/rote/internal/queue"
	"github.com/rote/rote/internal/store"
)

type billingRoutes struct {
	sessions store.Sessions
	slots    queue.Slots
}

func (b billingRoutes) register(r router) {
	route(r, "GET /billing/account", http.StatusOK, "Describe the account, which is never billed", b.account)
}

// Account describes a project of a server that bills nothing: it has no credit, and needs none.
type Account struct {
	Name              string  `json:"name" doc:"The project's"`
	ProjectID         string  `json:"projectId" format:"uuid"`
	TotalCredits      float64 `json:"totalCreditsBalanceUsd"`
	MonthlyCredits    float64 `json:"monthlyCreditsBalanceUsd"`
	AdditionalCredits float64 `json:"additionalCreditsBalanceUsd"`
	RateLimit         int     `json:"rateLimit" doc:"As concurrentSessionLimit; calls are not limited by their rate"`
	SessionLimit      int     `json:"concurrentSessionLimit" doc:"Of one node, for all projects together"`
	ActiveSessions    int     `json:"activeSessionCount" doc:"This project's sessions and browsers under this API"`
	IsFreeTier        bool    `json:"isFreeTier"`
	TracingDisabled   bool    `json:"tracingDisabled"`
	Plan              Plan    `json:"planInfo"`
}

// Plan has a name, and no subscription.
type Plan struct {
	Name       string  `json:"planName"`
	Status     *string `json:"subscriptionStatus"`
	ID         *string `json:"subscriptionId"`
	PeriodEnd  *string `json:"subscriptionCurrentPeriodEnd"`
	CanceledAt *string `json:"subscriptionCanceledAt"`
}

func (b billingRoutes) account(c caller, _ *struct{}) (*reply[Account], error) {
	account := Account{
		Name: c.project, ProjectID: uuid.NewSHA1(uuid.NameSpaceOID, []byte(c.project)).String(), RateLimit: b.slots.Total(), SessionLimit: b.slots.Total(),
		TracingDisabled: true, Plan: Plan{Name: "self-hosted"},
	}
	var err error
	account.ActiveSessions, err = b.sessions.CountLive(c, c.project)
	return answer(account, err)
}
