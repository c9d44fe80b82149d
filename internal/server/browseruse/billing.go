package browseruse

import "github.com/google/uuid"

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

func (a *API) account(c caller, _ *struct{}) (*reply[Account], error) {
	account := Account{
		Name: c.project, ProjectID: uuid.NewSHA1(uuid.NameSpaceOID, []byte(c.project)).String(), RateLimit: cap(a.Slots), SessionLimit: cap(a.Slots),
		TracingDisabled: true, Plan: Plan{Name: "self-hosted"},
	}
	var err error
	account.ActiveSessions, err = a.store.Sessions.CountLive(c, c.project)
	return answer(account, err)
}
