package writes

import (
	"errors"
	"strings"
	"testing"

	"github.com/rote/rote/internal/browser"
	"github.com/rote/rote/internal/secret"
)

var names = Namer{Params: []string{"Oak desk"}, Secrets: secret.NewSet(map[string]string{"key": "sesame"})}

func post(path, body string) browser.Request {
	return browser.Request{Method: "POST", URL: "http://shop.test" + path, Body: body}
}

func get(path string) browser.Request {
	return browser.Request{Method: "GET", URL: "http://shop.test" + path}
}

func want(t *testing.T, got Decision, verdict Verdict, reason string) {
	t.Helper()
	if got.Verdict != verdict || verdict == Refuse && !strings.Contains(got.Reason.Error(), reason) {
		t.Fatalf("got %+v; want verdict %d, %q", got, verdict, reason)
	}
}

const repeat = "this write is done already"

// ordered returns a ledger in which a script's step has placed an order.
func ordered(t *testing.T) *Ledger {
	ledger := New(names)
	attempt := ledger.Begin(Step{ID: "order", Do: "click Order", Write: true})
	want(t, ledger.DecideInput(Input{}), Journal, "")
	want(t, ledger.DecideSend(post("/order", "item=desk&token=1")), Allow, "")
	ledger.End(attempt, Ending{Received: true})
	return ledger
}

func TestASignatureHasNoValueOfTheRun(t *testing.T) {
	for request, signature := range map[browser.Request]string{
		post("/orders/17/pay?x=1", ""):                 "POST /orders/*/pay",
		post("/items/oak-desk/sesame", ""):             "POST /items/*/*",
		post("/graphql", `{"query":"mutation { a }"}`): "POST /graphql mutation",
	} {
		if got := names.Signature(request); got != signature {
			t.Errorf("%s has the signature %s", request.URL, got)
		}
	}
}

func TestARequestThatNoStepExpectsIsJournalledOnceAndCountsAsAWrite(t *testing.T) {
	ledger := New(names)
	ledger.Begin(Step{Do: "click Go"})
	want(t, ledger.DecideInput(Input{}), Allow, "")
	decision := ledger.DecideSend(post("/go", ""))
	want(t, decision, Journal, "")
	want(t, ledger.DecideSend(post("/more", "")), Allow, "")
	if decision.Entry != "click Go sends POST /go" || !ledger.HasWritten() {
		t.Errorf("%+v", decision)
	}
}

func TestAWriteThatCouldNotBeJournalledWasNotSentAndIsAskedForAgain(t *testing.T) {
	ledger := New(names)
	ledger.Begin(Step{})
	ledger.Withdraw(ledger.DecideSend(post("/go", "")))
	if ledger.HasWritten() {
		t.Error("it counts as sent")
	}
	want(t, ledger.DecideSend(post("/go", "")), Journal, "")
}

func TestAProofSendsOnlyWhatIsSafeOrAmbient(t *testing.T) {
	ledger := NewForProof(names)
	ledger.Start([]string{names.AmbientID(post("/api", "beat=17"))})
	ledger.Begin(Step{Do: "click Find", Safe: []string{"POST /search"}})
	want(t, ledger.DecideSend(post("/search", "q=a")), Allow, "")
	want(t, ledger.DecideSend(post("/api", "beat=18")), Allow, "")
	if ledger.KeptBack() != nil {
		t.Fatal(ledger.KeptBack())
	}
	want(t, ledger.DecideSend(post("/api", "order=18")), Refuse, "click Find sends POST /api")
	if ledger.KeptBack() == nil {
		t.Error("the refusal is forgotten")
	}
}

func TestAHealedStepSendsOnlyItsOwnKindOfWrite(t *testing.T) {
	for name, c := range map[string]struct {
		step    Step
		request browser.Request
		verdict Verdict
		reason  string
	}{
		"another step's, with a new token": {Step{Write: true}, post("/order", "token=2&item=desk"), Refuse, repeat},
		"when it was none":                 {Step{}, post("/pay", ""), Refuse, "it was no write"},
		"of another kind":                  {Step{Write: true, Sends: []string{"POST /pay"}}, post("/leave", ""), Refuse, "not its own write"},
		"its own":                          {Step{Write: true, Sends: []string{"POST /pay"}}, post("/pay", ""), Journal, ""},
		"its own, at a wizard's address":   {Step{Write: true}, post("/order", "terms=yes"), Journal, ""},
		"its own, again in a loop":         {Step{ID: "order", Write: true}, post("/order", "item=bed&token=2"), Journal, ""},
	} {
		t.Run(name, func(t *testing.T) {
			ledger := ordered(t)
			c.step.Healed = true
			ledger.Begin(c.step)
			want(t, ledger.DecideSend(c.request), c.verdict, c.reason)
		})
	}
}

func TestAnAgentThatTakesOverSendsEachRemainingWriteOnce(t *testing.T) {
	ledger := ordered(t)
	ledger.HandOver([]Step{{ID: "order", Sends: []string{"POST /order"}}, {ID: "pay", Sends: []string{"POST /pay"}}}, []string{"POST /search"})
	ledger.Begin(Step{})
	want(t, ledger.DecideRead(get("/order?item=desk")), Refuse, repeat)
	want(t, ledger.DecideRead(get("/order")), Allow, "")
	want(t, ledger.DecideSend(post("/order", "other=1")), Refuse, "no such write left")
	want(t, ledger.DecideSend(post("/search", "q=a")), Allow, "")
	want(t, ledger.DecideSend(post("/pay", "")), Journal, "")
	want(t, ledger.DecideSend(post("/pay", "")), Refuse, "no such write left")
}

func TestAWriteThatShowedAsNoRequestIsKnownByItsControl(t *testing.T) {
	ledger := New(names)
	like := Control{Method: "click", Name: "Like"}
	attempt := ledger.Begin(Step{Write: true, Controls: []Control{like}})
	want(t, ledger.DecideInput(Input{Control: like}), Journal, "")
	ledger.End(attempt, Ending{Received: true})
	ledger.HandOver(nil, nil)
	ledger.Begin(Step{})
	want(t, ledger.DecideInput(Input{Control: like}), Refuse, repeat)
	want(t, ledger.DecideInput(Input{Control: Control{Method: "click", Name: "Next"}}), Allow, "")
}

func TestAnAgentsWriteIsNotRepeatedByTheSameCallOrTheSameContent(t *testing.T) {
	ledger := New(names)
	attempt := ledger.Begin(Step{})
	want(t, ledger.DecideInput(Input{Fingerprint: "enter"}), Allow, "")
	want(t, ledger.DecideSend(post("/order", "a=1&b=2")), Journal, "")
	ledger.Remember(attempt)
	ledger.Begin(Step{})
	want(t, ledger.DecideInput(Input{Fingerprint: "enter"}), Refuse, repeat)
	want(t, ledger.DecideSend(post("/order", "b=2&a=1")), Refuse, repeat)
	want(t, ledger.DecideSend(post("/order", "a=1&b=3")), Journal, "")
}

func TestAFailedRunSaysWhatBecameOfItsWrite(t *testing.T) {
	fault := errors.New("the step failed")
	for status, text := range map[int]string{NoAnswer: "unknown whether", 502: "unknown whether", 409: "refused the write (409)", 200: ""} {
		ledger := New(names)
		attempt := ledger.Begin(Step{})
		ledger.DecideSend(post("/order", ""))
		ledger.End(attempt, Ending{Received: true, Failed: true})
		err := ledger.Explain(fault, func(browser.Request) int { return status }, false)
		if (err == nil) != (text == "") || err != nil && !strings.Contains(err.Error(), text) {
			t.Errorf("status %d gives %v", status, err)
		}
	}
}

func TestAFetchThatFailedIsNoSuccessUnlessItWasToldToWaitAndTriedAgain(t *testing.T) {
	for name, c := range map[string]struct {
		statuses []int
		fails    bool
	}{
		"accepted":        {[]int{201}, false},
		"never connected": {[]int{NotSent}, false},
		"no answer":       {[]int{NoAnswer}, true},
		"told to wait":    {[]int{429}, true},
		"tried again":     {[]int{429, 200}, false},
		"refused first":   {[]int{409, 200}, true},
	} {
		ledger := New(names)
		for _, status := range c.statuses {
			attempt := ledger.Begin(Step{FetchURL: "http://shop.test/order"})
			ledger.DecideSend(post("/order", ""))
			ledger.End(attempt, Ending{Status: status, HasStatus: true})
		}
		if err := ledger.IgnoredFailure(); (err != nil) != c.fails {
			t.Errorf("%s: %v", name, err)
		}
	}
}
