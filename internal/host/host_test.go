package host

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/rote/rote/internal/action"
	"github.com/rote/rote/internal/script"
	"github.com/rote/rote/internal/script/pycode"
	"github.com/rote/rote/internal/writes"
)

const order = `page.act("click Open")
page.act("click Order", write=True)
page.act("click Receipt")
print("done")`

var orderSteps = []string{"Open", "Order", "Receipt"}

func shop() *fakeSite {
	return &fakeSite{buttons: map[string]string{"Open": "", "Order": "/order", "Receipt": ""}}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v; want an error with %q", err, text)
	}
}

func TestALogIsNotChangedByWhatIsAddedLater(t *testing.T) {
	first := Log{}.with(Entry{Do: "a"})
	second := first.with(Entry{Do: "b"})
	other := first.with(Entry{Do: "c"})
	second.Entries()[1].Do = "changed"
	if first.Len() != 1 || second.Entries()[1].Do != "b" || other.Entries()[1].Do != "c" || other.Entries()[1].Index != 1 {
		t.Errorf("%+v, %+v", second.Entries(), other.Entries())
	}
}

func TestAnArgumentOfTheWrongTypeIsNamedToTheScript(t *testing.T) {
	site := shop()
	rerun := site.start(t, site.env(t), `page.switch_tab("two")`)
	rerun.Run(t.Context())
	wantError(t, rerun.Err, "line 2: tab was given a value of the wrong type")
	site.wantEvents(t)
}

func TestAWriteIsJournalledBeforeTheSiteGetsIt(t *testing.T) {
	site := shop()
	rerun := site.start(t, site.env(t), order, orderSteps...)
	rerun.Run(t.Context())
	if rerun.Err != nil || !rerun.HasWritten() {
		t.Fatal(rerun.Err)
	}
	site.wantEvents(t, "new page", "click Open", "journal: click Order", "POST /order", "click Receipt")
}

func TestAWriteThatCannotBeJournalledIsNotSent(t *testing.T) {
	site := shop()
	env := site.env(t)
	env.Journal = func(context.Context, string) error { return errors.New("the disk is full") }
	rerun := site.start(t, env, order, orderSteps...)
	rerun.Run(t.Context())
	if _, ok := errors.AsType[*Unavailable](rerun.Err); !ok || rerun.HasWritten() {
		t.Fatal(rerun.Err)
	}
	site.wantEvents(t, "new page", "click Open")
}

func TestAProofIsLiveUntilTheFirstWriteAndReplaysTheRest(t *testing.T) {
	site := shop()
	rerun := site.start(t, site.env(t), order, orderSteps...)
	rerun.Run(t.Context())
	site.events = nil

	proof, err := rerun.RerunForProof(t.Context(), fileOf(order, orderSteps...).Bytes(), ProofOptions{})
	if err != nil || string(proof.Output) != `"done"` {
		t.Fatal(err)
	}
	site.wantEvents(t, "new page", "click Open")
	if steps := proof.File.Steps; steps[0].Unproved || !steps[1].Unproved || !steps[2].Unproved {
		t.Errorf("the proof has left:\n%s", proof.File.Bytes())
	}
}

func TestAProofFailsOnAWriteThatItDidNotExpectEvenIfTheScriptCatchesThat(t *testing.T) {
	site := shop()
	const code = "try:\n    page.act('click Open')\nexcept Error:\n    pass"
	rerun := site.start(t, site.env(t), code, "Open")
	rerun.Run(t.Context())
	site.events = nil

	site.buttons["Open"] = "/charge"
	_, err := rerun.RerunForProof(t.Context(), fileOf(code, "Open").Bytes(), ProofOptions{})
	wantError(t, err, "it would have sent a write")
	site.wantEvents(t, "new page")
}

// brokenAfterOrder returns a run that has placed its order, and has then missed its receipt.
func brokenAfterOrder(t *testing.T) (*fakeSite, *Rerun) {
	site := shop()
	delete(site.buttons, "Receipt")
	site.buttons["Bill"] = ""
	rerun := site.start(t, site.env(t), order, orderSteps...)
	rerun.Run(t.Context())
	wantError(t, rerun.Err, "click Receipt: there is no such button")
	site.events = nil
	return site, rerun
}

func TestAnotherVersionGoesOnFromThePageAfterAWrite(t *testing.T) {
	site, rerun := brokenAfterOrder(t)
	if err := rerun.Restart(t.Context(), fileOf(strings.Replace(order, "Receipt", "Bill", 1), "Open", "Order", "Bill")); err != nil {
		t.Fatal(err)
	}
	rerun.Run(t.Context())
	if rerun.Err != nil || rerun.Diverged() {
		t.Fatal(rerun.Err)
	}
	site.wantEvents(t, "click Bill")
}

func TestAVersionThatComesToTheWriteOtherwiseDoesNothing(t *testing.T) {
	site, rerun := brokenAfterOrder(t)
	if err := rerun.Restart(t.Context(), fileOf(strings.Replace(order, `Open")`, `Open", v=2)`, 1), orderSteps...)); err != nil {
		t.Fatal(err)
	}
	rerun.Run(t.Context())
	if !errors.Is(rerun.Err, ErrDiverged) || !rerun.Diverged() {
		t.Fatal(rerun.Err)
	}
	site.wantEvents(t)
}

func runAct(t *testing.T, recorder *Recorder, name string, more ...pycode.Expr) error {
	ordinal := recorder.TeachAct("click "+name, click(name), false, false)
	call := pycode.Method(script.Page, "act", pycode.String("click "+name), pycode.Keyword{Name: "step", Value: pycode.Int(ordinal)})
	_, err := recorder.Run(t.Context(), Piece{Code: []pycode.Statement{pycode.Do{Value: call.With(more...)}}})
	return err
}

func TestAnAgentThatTakesOverCannotRepeatTheScriptsWrite(t *testing.T) {
	site, rerun := brokenAfterOrder(t)
	code, err := script.ParseCode(t.Context(), rerun.env.Parser, rerun.live.steps.file)
	if err != nil {
		t.Fatal(err)
	}
	recorder, err := rerun.RecordFromMiss(t.Context(), code, code.Locate(4))
	if err != nil || recorder.Inherited().Len() != 3 {
		t.Fatal(err)
	}
	if err := runAct(t, recorder, "Order"); !errors.Is(err, writes.ErrRepeat) {
		t.Errorf("the second order gave %v", err)
	}
	if err := runAct(t, recorder, "Bill"); err != nil {
		t.Error(err)
	}
	site.wantEvents(t, "click Bill")
}

func TestAMissedStepWaitsForTheCallerAndIsThenDoneAsHealed(t *testing.T) {
	site := shop()
	site.buttons = map[string]string{"Show": ""}
	site.remedy = action.Remedy{Moves: []action.Move{click("Open"), click("Show")}, Summary: "it is now Show"}
	rerun := site.start(t, site.env(t), "for _ in range(2):\n    page.act('click Open')", "Open")

	var reasons []string
	for ctx, step := range rerun.RunWithHealing(t.Context(), time.Second) {
		cure, err := step.Heal(ctx, "the task")
		if err != nil {
			t.Fatal(err)
		}
		reasons = append(reasons, cure.Reason)
		step.Retry(ctx, time.Second)
	}
	if rerun.Err != nil || !rerun.Changed() || strings.Join(reasons, "|") != "there is no such button; it is now Show" {
		t.Errorf("%q, %v", reasons, rerun.Err)
	}
	site.wantEvents(t, "new page", "click Show", "click Show")
}

func TestAHealCannotTurnAWriteIntoAnOptionalStep(t *testing.T) {
	site := &fakeSite{remedy: action.Remedy{Skip: true}}
	rerun := site.start(t, site.env(t), `page.act("click Order", write=True)`, "Order")
	for ctx, step := range rerun.RunWithHealing(t.Context(), time.Second) {
		_, err := step.Heal(ctx, "the task")
		wantError(t, err, "would take a write for the closing of a notice")
	}
	wantError(t, rerun.Err, "there is no such button")
}

func record(t *testing.T, site *fakeSite) *Recorder {
	recorder, err := Record(t.Context(), site.env(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(recorder.Close)
	recorder.live.site.newPage = site.newPage
	return recorder
}

func TestAnAgentsCodeHasAStandInAndThePageGetsTheSecret(t *testing.T) {
	site := shop()
	recorder := record(t, site)
	key := pycode.Function("secret", pycode.String("key"))
	if err := runAct(t, recorder, "Open", pycode.Keyword{Name: "v", Value: key}); err != nil {
		t.Fatal(err)
	}
	site.wantEvents(t, "new page", "click Opensesame")

	if _, err := recorder.Run(t.Context(), Piece{Code: []pycode.Statement{pycode.Assign{Name: "loud", Value: pycode.Method(key, "upper")}}}); err != nil {
		t.Fatal(err)
	}
	variables, err := recorder.Variables(t.Context())
	if err != nil || len(variables) != 1 || strings.Contains(variables[0].Value.(string), "SESAME") {
		t.Errorf("%v, %v", variables, err)
	}
}

func TestATraceHasNeitherFailedPiecesNorUnusedReads(t *testing.T) {
	recorder := record(t, shop())
	wantError(t, runAct(t, recorder, "Nothing"), "there is no such button")
	for _, piece := range []Piece{
		{Code: []pycode.Statement{pycode.Assign{Name: "first", Value: pycode.Int(1)}}, Defines: "first"},
		{Code: []pycode.Statement{pycode.Assign{Name: "unused", Value: pycode.Name("first")}}, Defines: "unused"},
		{Code: []pycode.Statement{pycode.Assign{Name: "used", Value: pycode.String("unused")}}, Defines: "used"},
		{Code: []pycode.Statement{pycode.Assign{Name: "result", Value: pycode.Name("used")}}},
	} {
		if _, err := recorder.Run(t.Context(), piece); err != nil {
			t.Fatal(err)
		}
	}
	trace, err := recorder.Trace(t.Context())
	if err != nil || len(trace.Steps) != 0 || len(trace.Pieces) != 2 || trace.Pieces[0].Source != "used = \"unused\"\n" {
		t.Errorf("%+v, %v", trace, err)
	}
}
